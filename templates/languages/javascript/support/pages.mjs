// Serves a project that is only a page, from the folder of the page that the argument names.
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { dirname, extname, join, posix } from "node:path";

const TYPES = { ".html": "text/html; charset=utf-8", ".js": "text/javascript", ".mjs": "text/javascript", ".css": "text/css", ".json": "application/json", ".svg": "image/svg+xml" };
const port = Number(process.env.PORT ?? 8000);

createServer(async (request, response) => {
  try {
    const path = posix.normalize(decodeURIComponent(new URL(request.url, "http://localhost").pathname).replaceAll("\\", "/")).replace(/\/$/, "/index.html");
    const body = await readFile(join(dirname(process.argv[2]), path));
    response.writeHead(200, { "content-type": TYPES[extname(path)] ?? "application/octet-stream" }).end(body);
  } catch {
    response.writeHead(404).end("Not found");
  }
}).listen(port, "127.0.0.1", () => console.log(`Serving ${process.argv[2]} on port ${port}.`));
