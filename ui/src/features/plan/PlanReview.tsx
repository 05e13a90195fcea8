import type { Plan } from "../../backend/types";
import { AnalysisEditor } from "./AnalysisEditor";
import { SpecEditor } from "./SpecEditor";

export type Review = {
  draft: string;
  verb: string;
  onBuild: (plan: Plan) => Promise<unknown>;
  /** Ends the run that waits for this plan. */
  onCancel?: () => void;
};

export default function PlanReview({ plan, ...review }: Review & { plan: Plan }) {
  return plan.kind === "agents" ? (
    <SpecEditor key={review.draft} original={plan.spec} {...review} />
  ) : (
    <AnalysisEditor key={review.draft} original={plan.analysis} {...review} />
  );
}
