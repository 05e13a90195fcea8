import type { ErrorAction, TenonError } from "../backend/types";

const IN_SETTINGS = "in Settings, under Models";

/** The window's words for each action. An error's `hint` has the command line's. */
const WORDS: Record<ErrorAction, string> = {
  add_key: `Add one ${IN_SETTINGS}.`,
  add_model: `Add one ${IN_SETTINGS}.`,
  allow_display: "Switch on “Your screen” to run it outside the sandbox.",
  allow_more_time: `Try again, or allow more time ${IN_SETTINGS}.`,
  change_request: "Change the description, or choose another framework.",
  choose_backup: "Choose a file that “Back up” wrote.",
  choose_connection: `Use one of the providers ${IN_SETTINGS}, written as provider/model.`,
  choose_file: "Open it from the list of files.",
  choose_folder: "Choose one of the folders that the project lists, or import this one.",
  choose_kind: "Leave those choices out, or change the kind.",
  choose_model: `Pick or download one ${IN_SETTINGS}.`,
  choose_model_or_agents: "Choose a model, or make the kind Agents.",
  choose_project: "Pick one in the library.",
  choose_sandbox: "Check the network and try again, or choose another sandbox in Settings.",
  choose_version: "Pick one under Versions.",
  clear_program_data: "Move some of them out of that folder, and try again.",
  confirm_address: `Check the address ${IN_SETTINGS}, and enter it again yourself.`,
  correct_plan: "Correct the plan and try again.",
  download_model: `Download one ${IN_SETTINGS}.`,
  empty_trash: "Empty the trash, and try again.",
  enter_key_separately: "Give the address alone, and put the key in its own field.",
  export_zip: "Rename those files, or export a ZIP, which keeps any such name.",
  free_space: "Free some space, as emptying the trash does, and try again.",
  name_language: 'Add a file .tenon/project.toml that names it, with a line such as language = "python".',
  raise_budget: "Finished work is kept. Resume to go on, with a larger budget if you like.",
  raise_context: `Use a model with a larger context, or set the context ${IN_SETTINGS}.`,
  refine: "Describe a change instead.",
  refine_or_verify: "Describe a change, or check it again.",
  replace_key: `Replace the key ${IN_SETTINGS}. One in the provider's environment variable is used first.`,
  restore_backup: "Restore a backup in Settings, under This computer.",
  restore_from_trash: "Put it back to open it.",
  restore_or_refine: "Restore a version that has it, or describe a change.",
  resume: "Resume its run first, or let it finish.",
  resume_with_other_model: "Resume to ask again, with another model if you like.",
  save_key_again: `Save the key again ${IN_SETTINGS}, to use it with this address.`,
  see_doctor: "Settings shows what is missing or broken, under This computer.",
  set_address: `Give it an address ${IN_SETTINGS}.`,
  set_project: `Give it a project ${IN_SETTINGS}.`,
  turn_off_tools: `Turn them on in the server, or turn them off ${IN_SETTINGS}.`,
  use_vision_model: `Use a model that takes images, or describe them in words. If this one takes them, say so ${IN_SETTINGS}.`,
  wait_or_cancel: "Wait for it to end, or cancel it under Activity.",
};

/** What to do about an error, in the window. */
export function nextStep<Hint>({ action, hint }: { action?: ErrorAction; hint: Hint }): string | Hint {
  return action ? WORDS[action] : hint;
}

/** An error on one line, for a field or a list. */
export const explain = (error: TenonError) => `${error.message} ${nextStep(error)}`;
