import type { TenonError } from "../backend/types";

const IN_SETTINGS = "in Settings, under Models";
const RESUME = "Resume its run first, or let it finish.";

/** The window's own way to do what some hints say with a command or an option. */
const HERE: Record<string, string> = {
  address_changed: `Check the address ${IN_SETTINGS}, and enter it again yourself.`,
  bad_backup: "Choose a file that “Back up” wrote.",
  bad_glob: "Write it like src/**/*.py.",
  bad_key: `Replace the key ${IN_SETTINGS}. One in the provider's environment variable is used first.`,
  bad_url: "Give the address alone, and put the key in its own field.",
  context_overflow: `Use a model with a larger context, or set the context ${IN_SETTINGS}.`,
  invalid_spec: "Correct the plan and try again.",
  key_for_other_host: `Save the key again ${IN_SETTINGS}, to use it with this address.`,
  library_damaged: "Restore a backup in Settings, under This computer.",
  needs_display: "Switch on “Your screen” to run it outside the sandbox.",
  needs_model: "Choose a model, or make the kind Agents.",
  no_file: "Open it from the list of files.",
  no_files: RESUME,
  no_key: `Add one ${IN_SETTINGS}.`,
  no_model: `Add one ${IN_SETTINGS}.`,
  no_models: `Download one ${IN_SETTINGS}.`,
  no_tools: `Turn them on in the server, or turn them off ${IN_SETTINGS}.`,
  no_url: `Give it an address ${IN_SETTINGS}.`,
  no_version: RESUME,
  nothing_to_resume: "Describe a change, or check it again.",
  out_of_budget: "Finished work is kept. Resume to go on, with a larger budget if you like.",
  project_in_trash: "Put it back to open it.",
  run_active: "Wait for it to end, or cancel it under Activity.",
  timed_out: `Try again, or allow more time ${IN_SETTINGS}.`,
  unknown_connection: `Use one of the providers ${IN_SETTINGS}, written as provider/model.`,
  unknown_model: `Pick or download one ${IN_SETTINGS}.`,
  unsupported: "Change the description, or choose another framework.",
  unusable_plan: "Resume to ask again, with another model if you like.",
};

export const namesCommand = (hint: string) => /`tenon |[ (]--[a-z]/.test(hint);

/** What to do about an error, in the window. */
export function nextStep({ code, hint }: TenonError): string {
  return (namesCommand(hint) && HERE[code]) || hint;
}

/** An error on one line, for a field or a list. */
export const explain = (error: TenonError) => `${error.message} ${nextStep(error)}`;
