// Globs as npm's workspaces and Node's test runner write them.
const PARTS = { "**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]", "{": "(?:", "}": ")", ",": "|" };

exports.matches = (glob, path) => {
  const pattern = glob.replace(/^\.\/|\/$/g, "").replace(/\*\*\/?|[^\w/-]/g, (part) => PARTS[part] ?? `\\${part}`);
  return new RegExp(`^(?:${pattern})$`).test(path);
};
