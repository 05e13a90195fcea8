import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import {
  bracketMatching,
  HighlightStyle,
  StreamLanguage,
  type StreamParser,
  syntaxHighlighting,
} from "@codemirror/language";
import { search, searchKeymap } from "@codemirror/search";
import type { Extension } from "@codemirror/state";
import { EditorView, highlightSpecialChars, keymap, lineNumbers } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import "./editor.css";

const colours = HighlightStyle.define([
  { tag: [tags.keyword, tags.modifier, tags.tagName], class: "code-keyword" },
  { tag: [tags.string, tags.regexp, tags.monospace], class: "code-string" },
  { tag: [tags.number, tags.bool, tags.null, tags.atom, tags.escape], class: "code-number" },
  {
    tag: [
      tags.function(tags.variableName),
      tags.function(tags.propertyName),
      tags.definition(tags.propertyName),
      tags.link,
      tags.heading,
    ],
    class: "code-name",
  },
  { tag: [tags.typeName, tags.className, tags.namespace, tags.attributeName], class: "code-type" },
  { tag: [tags.comment, tags.meta], class: "code-comment" },
]);

export function basics(label: string): Extension {
  return [
    lineNumbers(),
    highlightSpecialChars(),
    history(),
    bracketMatching(),
    search({ top: true }),
    syntaxHighlighting(colours),
    // Tab is left to move the focus, so that the keyboard can always leave the editor.
    keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap]),
    EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
  ];
}

const legacy = (parser: StreamParser<unknown>) => StreamLanguage.define(parser);
const script = (typescript: boolean) => async () =>
  (await import("@codemirror/lang-javascript")).javascript({ typescript, jsx: true });

const LANGUAGES: [RegExp, () => Promise<Extension>][] = [
  [/\.pyi?$/, async () => (await import("@codemirror/lang-python")).python()],
  [/\.[cm]?jsx?$/, script(false)],
  [/\.[cm]?tsx?$/, script(true)],
  [/\.json$/, async () => (await import("@codemirror/lang-json")).json()],
  [/\.ya?ml$/, async () => (await import("@codemirror/lang-yaml")).yaml()],
  [/\.md$/, async () => (await import("@codemirror/lang-markdown")).markdown()],
  [/\.rs$/, async () => (await import("@codemirror/lang-rust")).rust()],
  [/\.go$/, async () => (await import("@codemirror/lang-go")).go()],
  [/\.java$/, async () => (await import("@codemirror/lang-java")).java()],
  [/\.html?$/, async () => (await import("@codemirror/lang-html")).html()],
  [/\.css$/, async () => (await import("@codemirror/lang-css")).css()],
  [/\.cs$/, async () => legacy((await import("@codemirror/legacy-modes/mode/clike")).csharp)],
  [/\.(xml|csproj|svg)$/, async () => legacy((await import("@codemirror/legacy-modes/mode/xml")).xml)],
  [
    /(\.toml|(cargo|uv)\.lock)$/,
    async () => legacy((await import("@codemirror/legacy-modes/mode/toml")).toml),
  ],
  [/\.(sh|env\.example)$/, async () => legacy((await import("@codemirror/legacy-modes/mode/shell")).shell)],
  [/dockerfile$/, async () => legacy((await import("@codemirror/legacy-modes/mode/dockerfile")).dockerFile)],
];

/** A longer text is shown plain, since parsing it would hold up typing. */
const MOST_HIGHLIGHTED = 500_000;

/** The highlighting for a file of this many characters, loaded when it is first needed. */
export async function languageOf(path: string, length: number): Promise<Extension> {
  if (length > MOST_HIGHLIGHTED) return [];
  return LANGUAGES.find(([name]) => name.test(path.toLowerCase()))?.[1]() ?? [];
}
