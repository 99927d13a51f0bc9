// Reading large logs, natively and on the page.

import { closeSync, mkdtempSync, openSync, readFileSync, rmSync, writeSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { filesIn, root } from "../build/paths.js";
import { longestTask, withBrowser } from "./browser.js";
import { timed } from "./command.js";
import { row } from "./table.js";

const EXAMPLE = join(root, "crates/incident/example");

export async function incident() {
  const folder = mkdtempSync(join(tmpdir(), "isrlab-"));
  try {
    const [large, small] = [join(folder, "large.log"), join(folder, "small.log")];
    write(large, 1e9);
    write(small, 2e8);
    const native = timed(["incident", large], "", 0);
    const page = await withBrowser((bench) => dropped(bench, small));
    return [
      row("1 GB of logs, natively", native.seconds, " s", { most: 10 }),
      row("Its peak memory", native.megabytes, " MB", { most: 300 }),
      row("200 MB on the page, from choosing the file to the timeline", page.seconds, " s"),
      row("The longest task of the page's thread meanwhile", page.longest, " ms", { most: 200 }),
    ];
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/**
 * The example's real logs over and over, each time a day later, so that no line is taken for an overlap.
 * @param {string} path
 * @param {number} bytes
 */
function write(path, bytes) {
  const logs = filesIn(EXAMPLE).filter((name) => name.endsWith(".gz"));
  const text = logs.map((name) => String(gunzipSync(readFileSync(join(EXAMPLE, name))))).join("");
  const file = openSync(path, "w");
  for (let day = 0; day * text.length < bytes; day++) {
    const date = new Date(Date.UTC(2020, 0, 1 + day)).toISOString().slice(0, 10);
    writeSync(file, text.replaceAll(text.slice(0, 11), `[${date}`));
  }
  closeSync(file);
}

/**
 * Wall time, with the worker's download and start; and the longest task, in CPU time.
 * @param {import("./browser.js").Bench} bench
 * @param {string} path
 */
const dropped = (bench, path) =>
  bench.withTab(async (page) => {
    await page.goto(`${bench.page}?view=incident`);
    await page.locator("#incident-text").waitFor();
    let seconds = NaN;
    const longest = await longestTask(page, async () => {
      const start = performance.now();
      await page.locator(".incident input[type=file]").setInputFiles(path);
      await page.locator(".logged").waitFor({ timeout: 300_000 });
      seconds = (performance.now() - start) / 1000;
    });
    return { seconds, longest };
  });
