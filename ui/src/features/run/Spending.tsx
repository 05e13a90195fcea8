import type { Budget, Spend } from "../../backend/types";
import { count, money, sentence } from "../../components/format";
import { Meter } from "../../components/States";

export function Spending({ spend, budget }: { spend: Spend; budget: Budget }) {
  const tokens = (amount: number) => amount.toLocaleString("en");
  return (
    <details className="spending small">
      <summary>
        <span className="stack tight grow">
          <span>
            <strong>{spend.usd === null ? "Price unknown" : money(spend.usd)}</strong>{" "}
            {spend.usd !== null && <span className="soft">of {money(budget.usd)}</span>}
          </span>
          {spend.usd === null ? (
            <Meter label="Tokens used" value={spend.metered_tokens} max={budget.tokens} />
          ) : (
            <Meter label="Money spent" value={spend.known_usd} max={budget.usd} />
          )}
        </span>
        <span className="stack tight grow">
          <span>
            <strong>{spend.calls}</strong> <span className="soft">of {count(budget.calls, "call")}</span>
          </span>
          <Meter label="Calls made" value={spend.calls} max={budget.calls} />
        </span>
        <span className="soft tokens">
          {spend.estimated && "About "}
          {tokens(spend.input_tokens)} tokens in, {tokens(spend.output_tokens)} out
          {spend.metered_tokens > 0 && ` · at most ${tokens(budget.tokens)} in all`}
          {budget.minutes !== null && ` · at most ${count(budget.minutes, "minute")}`} ·{" "}
          <span className="link">by role</span>
        </span>
      </summary>
      <ul className="soft">
        {Object.entries(spend.roles).map(([role, cost]) => (
          <li key={role} className="row">
            <span className="grow">{sentence(role)}</span>
            {count(cost.calls, "call")} · {count(cost.input_tokens + cost.output_tokens, "token")} ·{" "}
            {money(cost.usd)}
          </li>
        ))}
      </ul>
    </details>
  );
}
