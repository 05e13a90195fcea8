import { useDraft } from "../../app/drafts";
import { openProject } from "../../app/navigation";
import { call } from "../../backend";
import type { Project, Question } from "../../backend/types";
import { useAction } from "../../backend/useAction";
import { Button } from "../../components/Button";
import { Problem, Section } from "../../components/States";

/** The answer that leaves a call's result open. */
const ANY = "any";
const NONE: Record<string, string> = {};

/** What the drafts disagreed on. Questions may be answered one at a time, or all in one go. */
export function Questions({ project: { id, questions, run } }: { project: Project }) {
  const [typed, setTyped] = useDraft(`answers:${id}`, NONE);
  const answers = questions
    .map((question) => ({ question: question.id, answer: typed[question.id]?.trim() ?? "" }))
    .filter(({ answer }) => answer !== "");
  const send = useAction(async () => {
    await call("answer_questions", { id, answers });
    setTyped(NONE);
    openProject(id, { tab: "activity" });
  });
  const busy = send.busy || run?.state === "running";
  return (
    <Section title={questions.length > 1 ? "Questions for you" : "A question for you"}>
      <form className="stack" onSubmit={send.onSubmit}>
        <ul className="card rows">
          {questions.map((question) => (
            <Asked
              key={question.id}
              question={question}
              answer={typed[question.id] ?? ""}
              onChange={(answer) => setTyped({ ...typed, [question.id]: answer })}
            />
          ))}
        </ul>
        {send.error && <Problem error={send.error} />}
        <div className="row">
          <Button look="primary" type="submit" disabled={busy || answers.length === 0}>
            Answer and go on
          </Button>
          <span className="soft small">
            An answer binds the code and its tests, like an example of yours.
          </span>
        </div>
      </form>
    </Section>
  );
}

type AskedProps = { question: Question; answer: string; onChange: (answer: string) => void };

function Asked({ question: { id, call, options }, answer, onChange }: AskedProps) {
  const choice = (value: string) => ({ "aria-pressed": answer === value, onClick: () => onChange(value) });
  return (
    <li>
      <fieldset className="stack question">
        <legend>
          What should <code>{call}</code> give?
        </legend>
        <div className="row wrap">
          {options.map((option, index) => (
            <Button key={option} {...choice(option)}>
              <code>{option}</code>
              {index === 0 && <span className="soft small">as it does now</span>}
            </Button>
          ))}
          <Button {...choice(ANY)}>It does not matter</Button>
          <input
            className="input mono grow"
            aria-label={`Your answer to ${id}`}
            placeholder="Or another result"
            value={answer}
            onChange={(event) => onChange(event.target.value)}
          />
        </div>
      </fieldset>
    </li>
  );
}
