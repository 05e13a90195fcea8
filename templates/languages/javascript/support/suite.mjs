// Runs one file of node:test tests in this process.
import { resolve } from "node:path";
import { beforeEach } from "node:test";
import { pathToFileURL } from "node:url";
import { describe, emit } from "./events.mjs";

const path = process.env.TENON_TEST_FILE;
process.argv = [process.argv[0], resolve(process.argv[2])];
process.execArgv = process.execArgv.filter((option) => !option.startsWith("--test-reporter"));

// The reporter hears of a test only once it is over, which a test that hangs never is.
beforeEach((test) => emit("start", { name: `${path}::${test.fullName}`, path }));
try {
  await import(pathToFileURL(process.argv[1]));
} catch (cause) {
  console.error(`${path} cannot be loaded.\n${describe(cause)}`);
  emit("load_error");
  process.exit(cause instanceof SyntaxError ? 2 : 1);
}
