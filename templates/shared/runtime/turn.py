"""What passes between the project and its framework when an agent is asked something."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypedDict

# What the model is told in place of the result of a call that a person refused.
REFUSED_CALL = "A person refused this call, so it was not made. Do not try it again."

# The providers' words, in lower case, for why a model stopped.
FINISHED = {"stop", "end_turn", "stop_sequence", "completed", "eos", "eos_token"}
CALLING = {"tool_call", "tool_calls", "tool_use", "function_call"}
CUT_OFF = {"length", "max_tokens", "max_output_tokens", "time_limit", "incomplete"}


class UnusableAnswerError(Exception):
    """The model's answer is cut off, refused or empty, or stayed wrong."""


class ChatMessage(TypedDict):
    role: Literal["user", "assistant"]
    content: str


@dataclass(frozen=True)
class Colleague:
    """An agent to whom the work may be passed on."""

    id: str
    about: str
    # Makes the framework's agent.
    agent: Callable[[], Any]
    # Those to whom it may pass the work on in turn.
    colleagues: Callable[[], Sequence["Colleague"]]

    @property
    def tool_name(self) -> str:
        return f"transfer_to_{self.id}"

    @property
    def tool_description(self) -> str:
        return f"Pass the task on to this colleague, who then answers. {self.about}"

    @property
    def tool_schema(self) -> dict[str, Any]:
        note = {"type": "string", "description": "What the colleague should know."}
        return {"type": "object", "properties": {"note": note}}


@dataclass(frozen=True)
class Transfer:
    """The agent passed the work on."""

    to: str
    note: str = ""


@dataclass(frozen=True)
class PendingCall:
    id: str
    tool: str
    arguments: Mapping[str, Any]


@dataclass(frozen=True)
class Pause:
    """The agent stopped before calls that a person must agree to."""

    calls: Sequence[PendingCall]
    # All that the framework needs to go on from there, even in another process.
    state: str


@dataclass(frozen=True)
class Resume:
    state: str
    # Whether each call may be made, by its id.
    decisions: Mapping[str, bool]


@dataclass(frozen=True)
class Turn:
    """What comes with a prompt."""

    # The conversation so far, which goes before the prompt.
    history: Sequence[ChatMessage] = ()
    # An object's JSON Schema, for a model that can be held to one. The prompt describes
    # it as well and the answer is checked, so leaving it aside does no harm.
    schema: dict[str, Any] | None = None
    colleagues: Sequence[Colleague] = ()
    # If there is one, the answer is streamed, and this gets each piece.
    on_text: Callable[[str], None] | None = None
    # If there is one, the agent goes on from its pause instead of starting.
    resume: Resume | None = None


Outcome = str | Pause | Transfer


def require_finished(reason: str | None, refusal: str | None = None) -> None:
    """Fail unless the model stopped of its own accord. Some servers give no reason."""
    word = (reason or "stop").lower()
    if refusal:
        raise UnusableAnswerError(f"The model refused: {refusal}")
    if word in CUT_OFF:
        raise UnusableAnswerError(
            f"The model's answer was cut off ({word}). "
            "Ask for less, or raise the limit in model.py."
        )
    if word not in FINISHED | CALLING:
        raise UnusableAnswerError(f"The model gave no whole answer ({word}).")


def require_text(answer: str) -> str:
    if not answer.strip():
        raise UnusableAnswerError("The model's answer is empty.")
    return answer
