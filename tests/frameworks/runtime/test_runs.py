import asyncio
import io
import json
import threading

import pytest
from app import chat
from app.agents import HANDOFFS
from app.choices import Choices
from app.for_each import ForEach
from app.job import Job, UsageError, final_answers
from app.journal import Question, WaitingError
from app.paused import NoSuchRunError, save_paused, take_paused
from app.printing import Printer
from app.scheduling import Schedule
from app.steps import Repeat, Task, by_id
from app.terminal import run_asking
from app.turn import Pause, PendingCall, Transfer, UnusableAnswerError


class Agent:
    def __init__(self, answer):
        self.answer, self.prompts = answer, []

    def __call__(self, prompt, turn):
        self.prompts.append(prompt)
        return self.answer(prompt, turn) if callable(self.answer) else self.answer


def task(name, agent, *depends_on, **others):
    return Task(name, agent, f"Do {name}.", "Text.", depends_on, **others)


def runner(*tasks, **others):
    return lambda job: asyncio.run(Schedule(by_id(*tasks), **others).run(job))


def paying(prompt, turn):
    """Asks to pay whatever its prompt ends in."""
    if turn.resume:
        return f"{turn.resume.state}: {turn.resume.decisions['1']}"
    amount = prompt.split()[-1]
    return Pause([PendingCall("1", "pay", {"amount": amount})], amount)


def test_a_decision_is_shown_only_if_nothing_followed_from_it():
    assert list(final_answers({"review": "No.", "other": "Logged."})) == ["review", "other"]
    assert list(final_answers({"review": "Yes.", "last": "Paid."})) == ["last"]
    assert list(final_answers({"review": "No.", "aside": "Noted."})) == ["review"]


@pytest.mark.parametrize(
    ("answer", "field", "items", "rest"),
    [
        ('{"a": {"b": [1, "x"]}, "c": 2}', "a.b", [1, "x"], {"list": '{"a": {}, "c": 2}'}),
        ("[1]", "", [1], {}),
        ('{"a": null}', "a.b", [], {"list": '{"a": null}'}),
        (None, "a", [], {}),
    ],
)
def test_an_item_comes_with_the_rest_of_its_answer_but_not_the_other_items(answer, field, items, rest):
    assert ForEach("list", field, 9).split({"list": answer} if answer else {}) == (items, rest)


def test_items_beyond_the_most_are_owned_up_to():
    worker = Agent(lambda prompt, _: prompt.split()[-1].upper())
    run = runner(task("list", Agent('["a", "b", "c"]')), task("last", worker, "list", for_each=ForEach("list", "", 2)))
    assert run(Job())["last"] == "### Item 1\n\nA\n\n### Item 2\n\nB\n\nOnly the first 2 of 3 items were worked on."


def test_a_wait_holds_up_only_what_needs_it_and_each_item_has_its_own_decision():
    lister, payer, other = Agent('["5", "5", "7"]'), Agent(paying), Agent("Done.")
    run = runner(
        task("list", lister),
        task("last", payer, "list", for_each=ForEach("list", "", 9)),
        task("first", other),
        task("second", other, "first"),
        task("other", other, "second"),
    )
    job = Job()
    with pytest.raises(WaitingError) as waiting:
        run(job)
    assert len(other.prompts) == 3
    questions = waiting.value.questions

    decisions = dict(zip([question.id for question in questions], [True, False, True], strict=True))
    job, _ = take_paused(save_paused(job, None, questions), decisions)

    assert run(job)["last"].split("\n\n")[1::2] == ["5: True", "5: False", "7: True"]
    assert (len(lister.prompts), len(payer.prompts), len(other.prompts)) == (1, 6, 3)


def test_a_yes_in_one_round_is_no_yes_in_the_next(monkeypatch):
    writer = Agent(paying)
    repeat = Repeat("draft", "good", 2, ["draft", "review"])
    review = task("review", Agent("again"), "draft", checks=[Choices(["good", "again"])], repeat=repeat)
    monkeypatch.setattr("sys.stdin", io.StringIO("y\nn\n"))

    answers = run_asking(runner(task("draft", writer), review), Job())

    assert answers["draft"].endswith("False")
    assert "Text.: True" in writer.prompts[-1]


def test_a_question_shows_what_a_terminal_would_obey(monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", io.StringIO(""))
    run = runner(task("first", Agent("Pay 9\x1b[2K\r\u202e")), task("last", Agent(""), "first", needs_approval=True))
    with pytest.raises(WaitingError):
        run_asking(run, Job())
    assert r"Pay 9\x1b[2K\r\u202e" in capsys.readouterr().err


def test_a_paused_run_is_taken_once_and_a_wrong_decision_loses_nothing():
    question = Question("q", "May it?", "last")
    run_id, taken = save_paused(Job("Hello"), "hive", [question]), []
    for decisions in ({}, {"other": True}):
        with pytest.raises(UsageError, match="questions q"):
            take_paused(run_id, decisions)

    def take():
        try:
            taken.append(take_paused(run_id, {"q": True}))
        except NoSuchRunError:
            pass

    threads = [threading.Thread(target=take) for _ in range(8)]
    for step in (threading.Thread.start, threading.Thread.join):
        for thread in threads:
            step(thread)
    [(job, thread)] = taken
    assert (job.request, thread, job.journal.decided(question)) == ("Hello", "hive", [True])


def test_work_cannot_be_passed_round_for_ever(monkeypatch):
    ping, pong = Agent(Transfer("pong")), Agent(Transfer("ping"))
    monkeypatch.setitem(HANDOFFS, ping, [("pong", pong, "")])
    monkeypatch.setitem(HANDOFFS, pong, [("ping", ping, "")])
    with pytest.raises(UnusableAnswerError, match="The task last failed. It was passed on 10 times"):
        runner(task("last", ping))(Job())


def test_a_long_chat_shows_its_latest_turns(monkeypatch):
    monkeypatch.setattr(chat, "HISTORY_CHARACTERS", 9)
    for turn in ("1", "2", "3"):
        chat.remember_turn("a'; --", f"q{turn}", f"a{turn}")
    assert [message["content"] for message in chat.history_of("a'; --")] == ["q2", "a2", "q3", "a3"]
    chat.remember_turn("long", "q", json.dumps([0] * 99))
    assert len(chat.history_of("long")) == 2


def test_answers_written_side_by_side_are_not_mixed():
    printer = Printer(output := io.StringIO())
    for piece in [("other", "B"), ("last", "A"), ("other", "b"), ("last", "a")]:
        printer.piece(*piece)
    printer.finish({"last": "Aa", "other": "Bb"})
    assert output.getvalue() == "## other\n\nBb\n\n## last\n\nAa\n"
