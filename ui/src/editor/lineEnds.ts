/**
 * Gives edited text, whose lines all end in "\n", the line ends of the original. Lines before and after
 * the edit keep their own, so that a file with mixed ends changes only where it was edited.
 */
export function restoreLineEnds(original: string, edited: string): string {
  if (!original.includes("\r")) return edited;
  const before: string[] = original.match(/[^\r\n]*(?:\r\n?|\n)|[^\r\n]+/g) ?? [];
  const after: string[] = edited.match(/[^\n]*\n|[^\n]+/g) ?? [];
  const same = (index: number) => before.at(index)?.replace(/\r\n?$/, "\n") === after.at(index);
  const shorter = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < shorter && same(head)) head++;
  while (tail < shorter - head && same(-1 - tail)) tail++;
  const end = /\r\n?|\n/.exec(original)?.[0] ?? "\n";
  const middle = after
    .slice(head, after.length - tail)
    .join("")
    .replaceAll("\n", end);
  return before.slice(0, head).join("") + middle + before.slice(before.length - tail).join("");
}
