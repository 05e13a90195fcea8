// What a command in a test script is for.
const among = (names) => new Set(names.split(/\s+/));

// Checks of style, packaging and coverage, and tools that need the network. None says whether the code works.
const GATES = among(`eslint xo standard semistandard ts-standard standardx neostandard jshint jslint jscs tslint oxlint oxfmt
  biome rome prettier dprint stylelint markdownlint markdownlint-cli2 remark cspell alex eclint editorconfig-checker
  commitlint lint-staged lockfile-lint npmPkgJsonLint sort-package-json publint attw knip depcheck dependency-check
  installed-check ls-engines license-checker size-limit bundlesize bundlewatch codecov coveralls snyk nsp aud audit-ci
  husky simple-git-hooks lefthook only-allow template-oss-check`);
const TYPE_CHECKS = among("tsd tstyche dtslint flow vue-tsc svelte-check type-coverage");
const COMPILERS = among("tsc tsgo babel swc esbuild rollup rolldown webpack tsup tsdown unbuild microbundle tshy bunchee pkgroll");
const RUNNERS = among("vitest jest mocha _mocha ava tap tape --test");

/** `gate`, `types`, `build`, or else `test`, for a program and its arguments. */
exports.kindOf = ([program, ...args]) => {
  const name = program.split("/").at(-1).replace(/@.*|\.[cm]?js$/, "");
  if (GATES.has(name) || (["npm", "pnpm", "yarn"].includes(name) && args.includes("audit"))) return "gate";
  if (["c8", "nyc", "istanbul"].includes(name) && ["report", "check-coverage"].includes(args[0])) return "gate";
  if (TYPE_CHECKS.has(name) || (/^ts(c|go)$/.test(name) && args.some((arg) => /^--noEmit$/i.test(arg)))) return "types";
  return COMPILERS.has(name) ? "build" : "test";
};

exports.namesRunner = (line) => line.split(/[\s;&|()'"]+/).some((word) => RUNNERS.has(word.split("/").at(-1).replace(/\.[cm]?js$/, "")));

exports.runsTestFile = (line) => /^(node|tsx|ts-node)\s(.*[\s/])?(tests?\/|\S*[._-](test|spec)\.)/.test(line);

/** What the name of a script says of the commands in it that are not known, if anything. */
exports.kindOfScript = (name) => {
  if (/^(pre|post)?(test[:-])?(lint|format|fmt|prettier)($|[:-])/.test(name)) return "gate";
  return /^(pre|post)?(build|compile|bundle|transpile)($|[:-])/.test(name) ? "build" : undefined;
};
