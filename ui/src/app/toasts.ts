import { create } from "zustand";
import { asError } from "../backend";
import { refreshQueries } from "../backend/queryClient";
import type { Tone } from "../components/Joint";
import { nextStep } from "../components/nextStep";

export type Toast = {
  title: string;
  /** Each is a line under the title. */
  details?: string[];
  tone?: Tone;
  actions?: Record<string, () => void>;
};

export const useToasts = create<{ id: number; toast: Toast }[]>(() => []);
let made = 0;

export function toast(toast: Toast): number {
  useToasts.setState((shown) => [...shown.slice(-2), { id: ++made, toast }], true);
  return made;
}

export function dismiss(id: number) {
  useToasts.setState((shown) => shown.filter((one) => one.id !== id), true);
}

/** Runs an action that has no place of its own on screen for an error. */
export function attempt(action: Promise<unknown>, actions?: Toast["actions"]) {
  void action
    .catch((thrown) => {
      const error = asError(thrown);
      toast({
        title: error.message,
        details: [...error.findings.map((finding) => finding.message), nextStep(error)],
        tone: "bad",
        actions,
      });
    })
    .finally(refreshQueries);
}
