// Starts the project's server, and loads one of its pages in a headless browser. Prints what is wrong with it.
// The arguments are the language, the page's path and the command that starts the server.
// If API_PROXY_TARGET names a server for the page to call, its calls are listed in $TENON_OUT/calls.json.
import { spawn } from "node:child_process";
import { existsSync, mkdtempSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { watchCalls } from "./api-calls.mjs";

// Says that no browser could be used, which is no fault of the page.
const NO_BROWSER = 69;
const BROWSERS = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "microsoft-edge"];
// A page has settled once it has loaded, and made no request for this long.
const QUIET_MS = 700;
const LONGEST_MS = 20_000;
const SHOWS_SOMETHING = `document.body?.innerText.trim() !== "" ||
  [...document.querySelectorAll("img, svg, canvas, video, input, button, select, textarea")].some((part) => part.checkVisibility())`;

const [path, program, ...args] = process.argv.slice(3);
const origin = `http://localhost:${process.env.PORT}`;
const children = [];
const api = process.env.API_PROXY_TARGET;
const { calls, target } = await watchCalls(api);

function end(status, ...lines) {
  for (const line of lines) console.error(line);
  for (const child of children) child.kill("SIGKILL");
  process.exit(status);
}

async function startServer() {
  const server = spawn(program, args, { stdio: ["ignore", 2, 2], env: { ...process.env, API_PROXY_TARGET: target } });
  children.push(server.on("exit", (status) => end(1, `The server ended with status ${status}.`)));
  const listens = () =>
    new Promise((resolve) => {
      const socket = connect({ host: "localhost", port: process.env.PORT, autoSelectFamily: true });
      socket.on("connect", () => resolve(socket.destroy())).on("error", () => resolve(false));
    });
  while (!(await listens())) await sleep(100);
}

/** Starts a browser, and gives a function that calls its DevTools protocol. Its events go to `hear`. */
function startBrowser(hear) {
  const places = process.env.PATH.split(delimiter).flatMap((folder) => BROWSERS.map((name) => join(folder, name)));
  const found = places.find(existsSync) ?? end(NO_BROWSER, "No Chromium, Chrome or Edge is installed.");
  const quiet = ["--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync"];
  const options = ["--headless", "--disable-gpu", "--remote-debugging-pipe", `--user-data-dir=${mkdtempSync(join(tmpdir(), "page"))}`];
  // Its own sandbox cannot start inside another, and would guard nothing that the server cannot reach anyway.
  const browser = spawn(found, [...quiet, ...options, "--no-sandbox"], { stdio: ["ignore", "ignore", "pipe", "pipe", "pipe"] });
  let [complaints, received, last] = ["", "", 0];
  browser.stderr.on("data", (text) => (complaints += text));
  const broken = (cause) => end(NO_BROWSER, `The browser did not run: ${cause}`, complaints.slice(-1000));
  children.push(browser.on("error", broken).on("exit", (status, signal) => broken(signal ?? `status ${status}`)));

  const waiting = new Map();
  browser.stdio[3].on("error", () => {});
  browser.stdio[4].setEncoding("utf8").on("data", (text) => {
    const messages = (received + text).split("\0");
    received = messages.pop();
    for (const message of messages.map((json) => JSON.parse(json))) (waiting.get(message.id) ?? hear)(message);
  });
  return (method, params, sessionId) =>
    new Promise((resolve) => {
      waiting.set(++last, (message) => resolve(message.result ?? {}));
      browser.stdio[3].write(`${JSON.stringify({ id: last, method, params, sessionId })}\0`);
    });
}

const [faults, requests] = [new Set(), new Set()];
let [loaded, busyAt] = [false, Date.now()];

const wasPassedOn = (url) => [...calls].some((call) => origin + call.path === url);
const isLocal = (url) => /^\w+:\/\/(localhost|127\.0\.0\.1|\[::1\])[:/]/.test(url);

function hear({ method, params }) {
  if (method === "Page.loadEventFired") loaded = true;
  if (method === "Network.requestWillBeSent") requests.add(params.requestId);
  if (method === "Network.loadingFinished" || method === "Network.loadingFailed") requests.delete(params.requestId);
  if (method?.startsWith("Network.")) busyAt = Date.now();
  if (api && method === "Network.responseReceived" && ["Fetch", "XHR"].includes(params.type)) {
    // Vite answers any path that it does not pass on with the page itself.
    const { url, mimeType } = params.response;
    if (mimeType === "text/html" && url.startsWith(`${origin}/`) && !wasPassedOn(url)) {
      faults.add(`The page's request for ${url.replace(origin, "")} was not passed on to the server, as those under /api/ must be.`);
    }
  }
  if (method === "Runtime.exceptionThrown") {
    faults.add(`Uncaught ${params.exceptionDetails.exception?.description ?? params.exceptionDetails.text}`);
  }
  if (method === "Runtime.consoleAPICalled" && params.type === "error") {
    faults.add(`console.error: ${params.args.map((value) => value.description ?? value.value).join(" ")}`);
  }
  if (method === "Log.entryAdded" && params.entry.level === "error") {
    const { text, url = "", source } = params.entry;
    // Tenon judges the server's answers from the list of calls.
    if (source === "network" && wasPassedOn(url)) return;
    const isElsewhere = source === "network" && !url.startsWith(`${origin}/`);
    if (isElsewhere && api && isLocal(url)) faults.add(`The page asks for ${url}. It must give only a path under /api/, with no host.`);
    // Another site is out of reach because checks have no network. The browser asks for an icon by itself.
    else if (isElsewhere) faults.add(`The network is unreachable for ${url}`);
    else if (url !== `${origin}/favicon.ico`) faults.add(`${text} (${url.replace(origin, "")})`);
  }
}

const call = startBrowser(hear);
const { targetId } = await call("Target.createTarget", { url: "about:blank" });
const { sessionId } = await call("Target.attachToTarget", { targetId, flatten: true });
for (const domain of ["Runtime", "Log", "Network", "Page"]) await call(`${domain}.enable`, {}, sessionId);
await startServer();

loaded = false;
await call("Page.navigate", { url: origin + path }, sessionId);
const began = Date.now();
// With no server, the page's calls stay open, and it may show nothing until they are answered.
const heldOpen = () => (api ? 0 : calls.size);
const isSettled = () => loaded && requests.size <= heldOpen() && Date.now() - busyAt > QUIET_MS;
while (!isSettled() && Date.now() - began < LONGEST_MS) await sleep(50);

const { result } = await call("Runtime.evaluate", { expression: SHOWS_SOMETHING }, sessionId);
if (result?.value !== true && heldOpen() === 0) faults.add("The page is blank.");
// A page that keeps asking has a call under way at any moment.
const isDecided = (call) => call.status || Date.now() - call.began > LONGEST_MS / 2;
if (api) writeFileSync(join(process.env.TENON_OUT, "calls.json"), JSON.stringify([...calls].filter(isDecided)));
end(faults.size > 0 ? 1 : 0, ...[...faults].slice(0, 8).map((fault) => fault.slice(0, 600)));
