"""Runs that wait for a person, saved so that they outlast the server."""

import json
import secrets
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

from .job import Job, UsageError
from .journal import Question
from .state import database

PAUSED_TABLES = "CREATE TABLE IF NOT EXISTS runs (id PRIMARY KEY, job, thread, questions)"


class NoSuchRunError(Exception):
    def __init__(self) -> None:
        super().__init__("No run of this id is waiting. It may have gone on already.")


def save_paused(job: Job, thread: str | None, questions: Sequence[Question]) -> str:
    """Gives the id under which it goes on."""
    run_id = secrets.token_hex(16)
    asked = [asdict(question) for question in questions]
    with database("runs", PAUSED_TABLES) as runs:
        row = [run_id, json.dumps(job.saved()), thread, json.dumps(asked)]
        runs.execute("INSERT INTO runs VALUES (?, ?, ?, ?)", row)
    return run_id


def paused_runs() -> list[dict[str, Any]]:
    with database("runs", PAUSED_TABLES) as runs:
        rows = runs.execute("SELECT id, questions FROM runs ORDER BY rowid").fetchall()
    return [{"run": run_id, "questions": json.loads(asked)} for run_id, asked in rows]


def take_paused(run_id: str, decisions: Mapping[str, bool]) -> tuple[Job, str | None]:
    """The job and its thread. Only one caller gets it, so nothing is done twice."""
    with database("runs", PAUSED_TABLES) as runs:
        runs.execute("BEGIN IMMEDIATE")
        query = "SELECT job, thread, questions FROM runs WHERE id = ?"
        row = runs.execute(query, [run_id]).fetchone()
        if row is None:
            raise NoSuchRunError
        saved, thread, asked = row
        known = [question["id"] for question in json.loads(asked)]
        if not decisions or decisions.keys() - known:
            raise UsageError(f"Decide one or more of the questions {', '.join(known)}.")
        runs.execute("DELETE FROM runs WHERE id = ?", [run_id])
    return Job.restored(json.loads(saved), decisions), thread
