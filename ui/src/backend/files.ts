import type { TenonError } from "./types";

const MB = 1_000_000;

/** Shows the browser's file dialog. One that is dismissed gives no files. */
export function pickFiles(options: { multiple?: boolean; accept?: string }): Promise<File[]> {
  const input = Object.assign(document.createElement("input"), { type: "file", hidden: true, ...options });
  // An input outside the page may be collected before its dialog answers.
  document.body.append(input);
  return new Promise((resolve) => {
    input.onchange = input.oncancel = () => {
      input.remove();
      resolve([...(input.files ?? [])]);
    };
    input.click();
  });
}

/** Has the browser download an address, under the server's name for it unless one is given. */
export function save(href: string, download = "") {
  Object.assign(document.createElement("a"), { href, download }).click();
}

export function refusal(code: TenonError["code"], message: string, hint: string): TenonError {
  return { kind: "input", code, message, hint, findings: [] };
}

/** A file's bytes for a request. `hint` says what to do about one of more than `megabytes`. */
export async function base64Of(file: File, megabytes: number, hint: string): Promise<string> {
  if (file.size > megabytes * MB)
    throw refusal("over_limit", `${file.name} is over the limit of ${megabytes} MB.`, hint);
  const bytes = await file.arrayBuffer().catch(() => {
    throw refusal("unreadable_file", `Cannot read ${file.name}.`, "A browser takes files, not folders.");
  });
  const reader = new FileReader();
  await new Promise((resolve) => {
    reader.onloadend = resolve;
    reader.readAsDataURL(new Blob([bytes]));
  });
  return String(reader.result).split(",")[1] ?? "";
}
