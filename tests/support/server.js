// A static server on loopback that is as plain as a real host: a sub-folder and no special headers.

import { once } from "node:events";
import { readFile, readdir } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";

/** Answers in its own way, or not at all. @typedef {(response: import("node:http").ServerResponse) => unknown} Handler */
/** @typedef {string | Uint8Array | Handler | {status?: number, headers?: Record<string, string>, body?: string}} Extra */
/** @typedef {Awaited<ReturnType<typeof serve>>} Site */

export const DIST = join(import.meta.dirname, "../../dist");
const BASE = "/some/folder/";

/** @type {Record<string, string>} */
const TYPES = {
  ".css": "text/css",
  ".html": "text/html",
  ".js": "text/javascript",
  ".png": "image/png",
  ".svg": "image/svg+xml",
};

/** @param {string} root */
export async function serve(root = DIST) {
  const server = createServer(async (request, response) => {
    const path = decodeURIComponent(new URL(request.url ?? "", site.url).pathname);
    const name = path.startsWith(BASE) ? path.slice(BASE.length) || "index.html" : path;
    site.requests.push(name);
    const onDisk = path.startsWith(BASE) && !name.split("/").includes("..");
    const given = site.outage ?? site.extra.get(name);
    const found = given ?? (onDisk ? await readFile(join(site.root, name)).catch(() => null) : null);
    if (found === null) {
      response.writeHead(404).end("Not found");
    } else if (typeof found === "function") {
      found(response);
    } else if (typeof found === "string" || found instanceof Uint8Array) {
      response.writeHead(200, { "Content-Type": TYPES[extname(name)] ?? "application/octet-stream" }).end(found);
    } else {
      response.writeHead(found.status ?? 200, found.headers).end(found.body);
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());

  const site = {
    /** The viewer's address, ending in "/". */
    url: `http://127.0.0.1:${port}${BASE}`,
    /** The folder being served; change it to publish another release. */
    root,
    /** More files or responses, by path below `url`. @type {Map<string, Extra>} */
    extra: new Map(),
    /** While set, the answer to every request. @type {Extra | null} */
    outage: null,
    /** Every path asked for, below `url`. @type {string[]} */
    requests: [],
    /** The paths in the folder being served. */
    files: () => readdir(root, { recursive: true }),
    async stop() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
    },
  };
  return site;
}
