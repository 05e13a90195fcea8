import type { TenonError } from "./types";

const MB = 1_000_000;

/** Shows the browser's file dialog. One that is dismissed gives no files. */
export function pickFiles(options: { multiple?: boolean; accept?: string }): Promise<File[]> {
  const input = Object.assign(document.createElement("input"), { type: "file", ...options });
  return new Promise((resolve) => {
    input.onchange = input.oncancel = () => resolve([...(input.files ?? [])]);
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

async function bytesOf(file: File, megabytes: number, hint: string): Promise<ArrayBuffer> {
  if (file.size > megabytes * MB)
    throw refusal("over_limit", `${file.name} is over the limit of ${megabytes} MB.`, hint);
  return file.arrayBuffer().catch(() => {
    throw refusal("unreadable_file", `Cannot read ${file.name}.`, "A browser takes files, not folders.");
  });
}

/** An attachment's text, read as the engine reads a file: UTF-8, or whatever its byte-order mark says. */
export async function textOf(file: File): Promise<string> {
  const bytes = new Uint8Array(await bytesOf(file, 2, "Attach only the parts that matter."));
  const encoding = { "255,254": "utf-16le", "254,255": "utf-16be" }[bytes.subarray(0, 2).join()] ?? "utf-8";
  try {
    const text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
    if (!text.includes("\0")) return text.replaceAll("\r\n", "\n");
  } catch {
    // Refused below, like text with a NUL in it.
  }
  const message = `${file.name} is not text in UTF-8, or in UTF-16 with a byte-order mark.`;
  throw refusal("not_text", message, "Save it as UTF-8 and try again.");
}

/** A ZIP that fits in a request once it is encoded. */
export async function base64Of(file: File): Promise<string> {
  const bytes = await bytesOf(file, 95, "Import it in Tenon's window, or with `tenon import`.");
  const reader = new FileReader();
  await new Promise((resolve) => {
    reader.onloadend = resolve;
    reader.readAsDataURL(new Blob([bytes]));
  });
  return String(reader.result).split(",")[1] ?? "";
}
