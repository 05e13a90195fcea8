// Stands at a page's API_PROXY_TARGET, and notes each request that the page passes on to its server.
import { once } from "node:events";
import { createServer, request as send } from "node:http";

/**
 * Passes requests on to `server`. With none, it leaves them unanswered, so that the page sees a slow server and no error.
 * Each of `calls` has `method`, `path`, the time when it `began` and, once answered, `status`.
 */
export async function watchCalls(server) {
  const calls = new Set();
  const proxy = createServer((request, response) => {
    const { method, url: path, headers } = request;
    const call = { method, path, began: Date.now() };
    calls.add(call);
    // The page may give up on a request, which is no fault of the server.
    response.on("close", () => call.status ?? calls.delete(call));
    if (!server) return;
    const onward = send(server, { method, path, headers, agent: false }, (answer) => {
      call.status = answer.statusCode;
      answer.on("error", () => response.destroy()).pipe(response.writeHead(answer.statusCode, answer.headers));
    });
    onward.on("error", () => {
      call.status ??= 502;
      if (!response.headersSent) response.writeHead(502);
      response.end();
    });
    request.pipe(onward);
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  return { calls, target: `http://127.0.0.1:${proxy.address().port}` };
}
