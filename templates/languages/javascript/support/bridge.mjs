// Runs a page's command so that it can call a server in another sandbox. The arguments are a port and that command.
//
// Nothing can connect out of a sandbox, so Tenon connects in, to that port, and waits. When the page calls
// API_PROXY_TARGET, its connection is joined to a waiting one, which Tenon then joins to the server.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { constants } from "node:os";

const [port, program, ...args] = process.argv.slice(2);
const [fromPage, fromTenon] = [[], []];

function join() {
  while (fromPage.length > 0 && fromTenon.length > 0) {
    const [page, tenon] = [fromPage.shift(), fromTenon.shift()];
    // This byte tells Tenon that the connection is taken.
    tenon.write("!");
    page.pipe(tenon).pipe(page);
    page.on("error", () => tenon.destroy());
    tenon.on("error", () => page.destroy());
  }
}

async function listen(port, waiting) {
  const server = createServer({ noDelay: true }, (socket) => {
    socket.on("error", () => {});
    socket.on("close", () => waiting.includes(socket) && waiting.splice(waiting.indexOf(socket), 1));
    waiting.push(socket);
    join();
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  return `http://127.0.0.1:${server.address().port}`;
}

await listen(Number(port), fromTenon);
const env = { ...process.env, API_PROXY_TARGET: await listen(0, fromPage) };
const [status, signal] = await once(spawn(program, args, { stdio: "inherit", env }), "exit");
process.exit(status ?? 128 + constants.signals[signal]);
