// A static file server, for `cargo xtask serve`, the browser tests and the benchmarks.

import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join, sep } from "node:path";
import { gzipSync } from "node:zlib";

/** @type {Record<string, string>} */
const TYPES = {
  ".css": "text/css; charset=utf-8",
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".json": "application/json",
  ".png": "image/png",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
  ".woff2": "font/woff2",
};

/**
 * @typedef {object} Options
 * @property {number} [port] Any free one by default.
 * @property {string} [prefix] The path that the folder is served under, with a slash at both ends.
 * @property {boolean} [gzip] Compresses each file once, as a static host does.
 * @property {(path: string) => Record<string, string>} [headers] Added to a file's response.
 */

/**
 * Serves a folder on the loopback address.
 * @param {string} folder
 * @param {Options} [options]
 * @returns {Promise<{url: string, close: () => void}>}
 */
export function serve(folder, { port = 0, prefix = "/", gzip = false, headers = () => ({}) } = {}) {
  /** @type {Map<string, Buffer>} */
  const compressed = new Map();

  /** @param {string} url */
  async function load(url) {
    const path = decodeURIComponent(new URL(url, "http://localhost").pathname).replace(/\/$/, "/index.html");
    const file = join(folder, path.slice(prefix.length));
    if (!path.startsWith(prefix) || !file.startsWith(join(folder, sep))) throw new Error("outside the folder");
    if (!gzip) return { path, body: await readFile(file) };
    const body = compressed.get(file) ?? gzipSync(await readFile(file), { level: 9 });
    compressed.set(file, body);
    return { path, body };
  }

  const server = createServer((request, response) => {
    load(request.url ?? "/").then(
      ({ path, body }) => {
        response.writeHead(200, {
          "content-type": TYPES[extname(path)] ?? "text/plain; charset=utf-8",
          "cache-control": "no-cache",
          // As on GitHub Pages: other sites may load the figure from here.
          "access-control-allow-origin": "*",
          ...(gzip && { "content-encoding": "gzip" }),
          ...headers(path),
        });
        response.end(body);
      },
      // Browsers ask for an icon unbidden; its absence is no error.
      () => response.writeHead(request.url === "/favicon.ico" ? 204 : 404).end(),
    );
  });

  return new Promise((resolve, reject) => {
    server.once("error", reject).listen(port, "127.0.0.1", () => {
      const address = /** @type {import("node:net").AddressInfo} */ (server.address());
      resolve({ url: `http://127.0.0.1:${address.port}${prefix}`, close: () => server.close().closeAllConnections() });
    });
  });
}
