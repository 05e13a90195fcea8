// Runs the test line that a project or its user gave, and adds the report of each runner that it starts.
import { readdirSync } from "node:fs";
import { buildNeeded } from "./builds.mjs";
import { clearReports, runReported } from "./reports.mjs";
import { here } from "./workspace.mjs";

await buildNeeded([here]);
const { status } = await runReported({ folder: here, line: process.argv.at(-1), env: {}, script: "test" }, { keepsGates: true });
if (readdirSync(process.env.TENON_OUT).some((name) => /^(?!step-).*\.(xml|tap|events)$/.test(name))) clearReports();
process.exitCode = status;
