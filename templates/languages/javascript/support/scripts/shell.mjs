// Reads as much of the shell's language as it takes to tell a script's commands apart.

const TOKEN = /[ \t]*(?:(&&|;|\n)|((?:[^\s'"\\`;&|()<>]|\\.|'[^']*'|"(?:[^"\\`]|\\.)*")+)|(\d?[<>]&\d|>>?|<|\|(?!\|)))/gy;
// After one of these, a command depends on those before it.
const STATEFUL = new Set("cd pushd export set unset source . trap exit eval exec if for while until case { ! umask ulimit".split(" "));

export const isAssignment = (word) => /^[A-Za-z_]\w*=/.test(word.text);

function unquote(raw) {
  const piece = /\\(.)|'([^']*)'|"((?:[^"\\]|\\.)*)"/g;
  return raw.replace(piece, (_, escaped, single, double) => escaped ?? single ?? double.replace(/\\(["\\$`])/g, "$1"));
}

/**
 * The commands that `line` runs one after another. Each `mayFail` if a `;` comes later, and has `words`: `raw` as
 * written, and `text` as a program gets it. Pipes and redirections are words with `isOperator`. Undefined if the line
 * does more, and so must be run whole.
 */
export function commandsOf(line) {
  const [commands, text] = [[{ words: [] }], line.trim().replace(/;$/, "")];
  let end = 0;
  for (const { 0: token, 1: separator, 2: word, 3: operator, index } of text.matchAll(TOKEN)) {
    end = index + token.length;
    if (separator && separator !== "&&" && commands.at(-1).words.length > 0) for (const command of commands) command.mayFail = true;
    if (separator) commands.push({ words: [] });
    else commands.at(-1).words.push({ raw: word ?? operator, text: operator ?? unquote(word), isOperator: !word, isGlued: !/^[ \t]/.test(token) });
  }
  const found = commands.filter(({ words }) => words.length > 0);
  const isPlain = ({ words }) => !STATEFUL.has(words[0].text) && !words.every(isAssignment) && !words.some(({ raw }) => /^#|\$\?/.test(raw));
  return end === text.length && found.every(isPlain) ? found : undefined;
}

/** A command as a line again. `2>` must stay in one piece. */
export const lineOf = (words) => words.map((word, index) => (index === 0 || (word.isOperator && word.isGlued) ? "" : " ") + word.raw).join("");

export function quoted(text) {
  if (/^[\w@%+=:,./-]+$/.test(text)) return text;
  return process.platform === "win32" ? `"${text}"` : `'${text.replaceAll("'", "'\\''")}'`;
}

export const wordOf = (text) => ({ raw: quoted(text), text });
