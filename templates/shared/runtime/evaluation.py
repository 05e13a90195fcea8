"""Runs the evals: each is a request, and what its answer must be like."""

import asyncio
import re
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TextIO

from .job import Job, UsageError, final_answers
from .judging import Judge, ruling_on


@dataclass(frozen=True)
class Eval:
    input: str
    # Words that the answer must contain or, with a judge, what it must be like.
    expect: str
    judge: Judge | None = None

    def fault_in(self, answer: str, job: Job) -> str | None:
        if self.judge is None:
            return None if has_words(answer, self.expect) else "These words are missing."
        ruling = asyncio.run(ruling_on(answer, self.expect, job, self.judge))
        return None if ruling.passed else ruling.reason or "The judge failed it."


def has_words(answer: str, words: str) -> bool:
    """Whole words, so 4 is in neither 42 nor 4.5. Chinese and Japanese have no spaces."""
    letter = r"[^\W\u3040-\u9fff]"
    wanted = r"\s+".join(map(re.escape, words.casefold().split()))
    start = rf"(?!(?<={letter}){letter}|(?<=\d[.,])\d)"
    end = rf"(?!(?<={letter}){letter}|(?<=\d)[.,]\d)"
    return re.search(start + wanted + end, answer.casefold()) is not None


def run_evals(
    evals: Sequence[Eval],
    job_for: Callable[[str], Job],
    run: Callable[[Job], dict[str, str]],
    output: TextIO,
) -> bool:
    """Whether all pass. A run that fails is an eval that fails."""
    passed = 0
    for case in evals:
        job, answer = job_for(case.input), ""
        try:
            answer = "\n\n".join(final_answers(run(job)).values())
            fault = case.fault_in(answer, job)
        except UsageError:
            raise
        except Exception as error:  # noqa: BLE001 - the other evals still run
            fault = str(error) or type(error).__name__
        print("FAIL" if fault else "pass", textwrap.shorten(case.input, 70), file=output)
        if fault:
            about = f"Expected: {case.expect}\nAnswer: {answer}\n{fault}"
            print(textwrap.indent(about, "     "), file=output, flush=True)
        passed += not fault
    print(f"{passed} of {len(evals)} evals passed.", file=output)
    return passed == len(evals)
