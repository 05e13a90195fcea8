import type { Reply } from "../../backend/host";
import { bytes, money } from "../../components/format";

export function describeModel({ context_tokens, size_bytes, price }: Reply<"list_models">[number]): string {
  const cost = !price
    ? "price unknown"
    : price.input + price.output === 0
      ? "free"
      : `${money(price.input)} in, ${money(price.output)} out per million tokens`;
  return [
    size_bytes && bytes(size_bytes),
    context_tokens && `${Math.round(context_tokens / 1000)}k context`,
    cost,
  ]
    .filter(Boolean)
    .join(" · ");
}
