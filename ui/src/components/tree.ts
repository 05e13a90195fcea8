export type TreeRow = { path: string; name: string; depth: number; folder: boolean };

type Folder = Map<string, Folder>;

const byName = new Intl.Collator("en", { numeric: true }).compare;

/** Every folder and file in the order shown: folders first, and hidden ones last among them. */
export function treeRows(paths: readonly string[]): TreeRow[] {
  const root: Folder = new Map();
  for (const path of paths) {
    let folder = root;
    for (const name of path.split("/")) {
      const inner = folder.get(name) ?? new Map();
      folder.set(name, inner);
      folder = inner;
    }
  }
  const rank = ([name, inner]: [string, Folder]) => (inner.size > 0 ? 0 : 2) + (name.startsWith(".") ? 1 : 0);
  const walk = (folder: Folder, prefix: string, depth: number): TreeRow[] =>
    [...folder]
      .sort((a, b) => rank(a) - rank(b) || byName(a[0], b[0]))
      .flatMap(([name, inner]) => [
        { path: prefix + name, name, depth, folder: inner.size > 0 },
        ...walk(inner, `${prefix}${name}/`, depth + 1),
      ]);
  return walk(root, "", 0);
}

export function visibleRows(rows: TreeRow[], closed: readonly string[]): TreeRow[] {
  return rows.filter((row) => !closed.some((folder) => row.path.startsWith(`${folder}/`)));
}

/** The file to show before the user picks one: the first of the product's code, if there is any. */
export function firstFile(rows: TreeRow[]): string | undefined {
  const files = rows.filter((row) => !row.folder);
  const readable = files.filter((row) => !/^_/.test(row.name) && !/(^|\/)\./.test(row.path));
  const source = readable.find(
    (row) => !/^(tests?|docs?)\/|\.(toml|json|md|txt|lock|mod|xml)$/.test(row.path),
  );
  return (source ?? readable[0] ?? files[0])?.path;
}
