"""A task that is done once for each item of a list in an earlier typed answer."""

import asyncio
import json
import logging
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Any

from .journal import WaitingError, raise_first

logger = logging.getLogger(__name__)

ITEMS_AT_ONCE = 8


@dataclass(frozen=True)
class ForEach:
    task: str
    # The property that holds the list, with dots for one further in.
    field: str
    max_items: int
    # Whether each item's answer is JSON, so that together they are a list.
    is_typed: bool = False

    def split(self, answers: Mapping[str, str]) -> tuple[list[Any], dict[str, str]]:
        """The items, and the earlier answers without them."""
        others = dict(answers)
        # A task that was skipped has no items.
        whole = {"": json.loads(others.pop(self.task, "null"))}
        *parents, name = f".{self.field}".split(".") if self.field else [""]
        holder = whole
        for parent in parents:
            holder = holder.get(parent) or {}
        items = holder.pop(name, None) or []
        if rest := whole.get(""):
            others[self.task] = json.dumps(rest, ensure_ascii=False)
        return items, others

    async def answer(
        self,
        answers: Mapping[str, str],
        work: Callable[[int, str, Mapping[str, str]], Awaitable[str]],
    ) -> str:
        """`work` takes an item's number, its text and the earlier answers."""
        items, others = self.split(answers)
        slots = asyncio.Semaphore(ITEMS_AT_ONCE)
        waiting: dict[int, WaitingError] = {}

        async def one(number: int, item: Any) -> str:
            text = item if isinstance(item, str) else json.dumps(item, ensure_ascii=False)
            try:
                async with slots:
                    return await work(number, text, others)
            except WaitingError as error:
                # The other items go on, so that none is cut short in a tool's call.
                waiting[number] = error
                return ""

        try:
            async with asyncio.TaskGroup() as group:
                taken = enumerate(items[: self.max_items], 1)
                running = [group.create_task(one(*entry)) for entry in taken]
        except ExceptionGroup as failures:
            raise failures.exceptions[0] from None
        raise_first(error for _, error in sorted(waiting.items()))
        return self.joined([task.result() for task in running], len(items))

    def joined(self, results: list[str], total: int) -> str:
        notes = []
        if total > len(results):
            notes = [f"Only the first {len(results)} of {total} items were worked on."]
            logger.warning("%s Raise `max` for more.", *notes)
        if self.is_typed:
            return "[" + ",\n".join(results) + "]"
        parts = [f"### Item {n}\n\n{text}" for n, text in enumerate(results, 1)]
        return "\n\n".join(parts + notes) or "The list has no items."
