"""Conversations, each under the name of its thread."""

from collections.abc import Iterable

from .state import database
from .turn import ChatMessage

# Older turns are kept, but no longer shown to the model.
HISTORY_CHARACTERS = 40_000

CHAT_TABLES = """
CREATE TABLE IF NOT EXISTS turns (id INTEGER PRIMARY KEY, thread, request, answer);
CREATE INDEX IF NOT EXISTS turns_by_thread ON turns (thread, id);
"""


def recent_history(latest_first: Iterable[tuple[str, str]]) -> list[ChatMessage]:
    """The latest requests and answers that fit, and the last whatever its length."""
    history: list[ChatMessage] = []
    room = HISTORY_CHARACTERS
    for request, answer in latest_first:
        room -= len(request) + len(answer)
        if history and room < 0:
            break
        history.append({"role": "assistant", "content": answer})
        # Providers refuse a message with no text.
        history.append({"role": "user", "content": request.strip() or "(none)"})
    return history[::-1]


def history_of(thread: str) -> list[ChatMessage]:
    query = "SELECT request, answer FROM turns WHERE thread = ? ORDER BY id DESC"
    with database("chat", CHAT_TABLES) as chat:
        return recent_history(chat.execute(query, [thread]))


def remember_turn(thread: str, request: str, answer: str) -> None:
    statement = "INSERT INTO turns (thread, request, answer) VALUES (?, ?, ?)"
    with database("chat", CHAT_TABLES) as chat:
        chat.execute(statement, [thread, request, answer])
