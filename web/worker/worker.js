// The page's Web Worker. It answers each request in turn, with `{kind, value}`; the page cancels one by ending it.

import init, { Hunter, Session } from "#worker-wasm";

/**
 * @typedef {{kind: "audit", text?: string, files?: File[], choices: string, picked: number[]}
 *   | {kind: "pick", picked: number[]}
 *   | {kind: "open" | "open-hunt" | "save", key: string}
 *   | {kind: "hunt", text: string, faults: number, kinds: string}} Request
 */

/** As the importer's own limit. A larger file is refused before it is loaded. */
const MOST_BYTES = 256 * 2 ** 20;
const PROGRESS_MS = 100;

/** @type {Session | undefined} */
let session;
/** @type {Promise<unknown> | undefined} */
let loaded;
let queue = Promise.resolve();

/**
 * @param {string} kind
 * @param {unknown} value
 */
const reply = (kind, value) => postMessage({ kind, value });

addEventListener("message", (/** @type {MessageEvent<Request>} */ { data }) => {
  loaded ??= init({ module_or_path: fetch("worker.wasm").then((response) => response.arrayBuffer()) });
  queue = queue
    .then(() => loaded)
    .then(() => answer(data))
    .catch((error) => reply("failed", error instanceof Error ? error.message : String(error)));
});

/** @param {Request} request */
async function answer(request) {
  if (request.kind === "hunt") return hunt(new Hunter(request.text, request.faults, request.kinds));
  if (request.kind === "audit" && request.files) await read(request.text ?? "", request.files);
  if (!session) return reply(request.kind, null);
  if (!("picked" in request)) return reply(request.kind, session.scenario(request.key));
  const audit = request.kind === "audit" ? JSON.parse(session.audit(request.choices)) : {};
  reply(request.kind, { ...audit, outage: JSON.parse(session.pick(Uint32Array.from(request.picked))) });
}

/**
 * @param {string} text
 * @param {File[]} files
 */
async function read(text, files) {
  session?.free();
  session = undefined;
  if (files.reduce((sum, file) => sum + file.size, 0) > MOST_BYTES) {
    throw new Error(`The files are over the limit of ${MOST_BYTES / 2 ** 20} MB in all.`);
  }
  const next = new Session();
  for (const file of files) {
    const bytes = await file.arrayBuffer().catch(() => {
      throw new Error(`${file.name} cannot be read. It may be a folder, or have changed since it was added.`);
    });
    next.add(file.name, new Uint8Array(bytes));
  }
  // Last, so that what is typed overrides the files.
  next.add("", new TextEncoder().encode(text));
  next.read();
  session = next;
}

/** @param {Hunter} hunter */
function hunt(hunter) {
  let told = performance.now();
  while (!hunter.advance()) {
    if (performance.now() - told < PROGRESS_MS) continue;
    told = performance.now();
    reply("progress", JSON.parse(hunter.progress()));
  }
  reply("hunt", JSON.parse(hunter.finish()));
}
