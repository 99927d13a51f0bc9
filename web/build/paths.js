// The folders of the build, and how to list them.

import { readdirSync, statSync } from "node:fs";
import { join, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("../..", import.meta.url));
export const dist = join(root, "dist");
export const target = resolve(root, process.env.CARGO_TARGET_DIR ?? "target");

/**
 * Where `cargo xtask build` leaves a part's wasm and its bindings.
 * @param {string} part
 */
export const compiled = (part) => join(target, "web", part);

/**
 * The files below a folder, sorted, as relative URLs.
 * @param {string} folder
 */
export function filesIn(folder) {
  return readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((name) => statSync(join(folder, name)).isFile())
    .map((name) => name.split(sep).join("/"))
    .sort();
}
