"""Prints a run's answers, one of them as the model writes it."""

import threading
from collections.abc import Mapping
from typing import TextIO

from .job import as_text
from .project import FINAL_TASKS


class Printer:
    def __init__(self, output: TextIO) -> None:
        self.output = output
        # Tasks may write side by side. The first is streamed, and the rest follow it.
        self.streaming: str | None = None
        self.streamed = ""
        self.lock = threading.Lock()

    def piece(self, task: str, text: str) -> None:
        with self.lock:
            if self.streaming is None:
                self.streaming = task
                self.write(f"## {task}\n\n" if len(FINAL_TASKS) > 1 else "")
            if task == self.streaming:
                self.streamed += text
                self.write(text)

    def finish(self, answers: Mapping[str, str]) -> None:
        if self.streaming is None:
            self.write(as_text(answers) + "\n")
            return
        self.write("\n")
        for task, answer in answers.items():
            is_shown = self.streamed.strip().endswith(answer.strip())
            if task != self.streaming or not is_shown:
                self.write(f"\n## {task}\n\n{answer}\n")

    def write(self, text: str) -> None:
        print(text, end="", file=self.output, flush=True)
