// A headless Chromium on the built site, compressed as a static host would send it.

import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { chromium } from "@playwright/test";
import { CHROMIUM_FLAGS, findChromium } from "../build/browsers.js";
import { dist, root } from "../build/paths.js";
import { serve } from "../build/server.js";

/** @typedef {import("@playwright/test").Page} Page */

/**
 * @typedef {object} Bench
 * @property {string} page The address of the page.
 * @property {string} figure The address of an article with the opening scene as a figure.
 * @property {<T>(use: (page: Page) => Promise<T>) => Promise<T>} withTab Lends a tab with an empty cache.
 */

/**
 * @template T
 * @param {(bench: Bench) => Promise<T>} use
 */
export async function withBrowser(use) {
  const folder = mkdtempSync(join(tmpdir(), "isrlab-bench-"));
  cpSync(dist, folder, { recursive: true });
  writeFileSync(
    join(folder, "article.html"),
    `<!doctype html><meta charset="utf-8"><script type="module" src="isrlab/isrlab.js"></script>
    <main style="width: 700px"><h1>An article</h1><isr-lab autoplay controls="replica.lag.time.max.ms">
    ${readFileSync(join(root, "scenes/opening.isr"), "utf8")}</isr-lab><div style="height: 5000px"></div></main>`,
  );
  const server = await serve(folder, { gzip: true });
  const browser = await chromium.launch({ executablePath: findChromium(), args: CHROMIUM_FLAGS });
  /** @type {Bench["withTab"]} */
  const withTab = async (use) => {
    const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
    return use(page).finally(() => page.close());
  };
  try {
    return await use({ page: server.url, figure: `${server.url}article.html`, withTab });
  } finally {
    await browser.close();
    server.close();
    rmSync(folder, { recursive: true });
  }
}

/** @typedef {{name: string, ts: number, tts: number, tdur?: number, args: {data?: {message?: string}, beginData?: {partialLayout?: boolean}}}} TraceEvent */

/**
 * What Chromium did meanwhile. `tts` and `tdur` are microseconds of the thread's CPU time.
 * @param {Page} page
 * @param {() => Promise<unknown>} meanwhile
 * @returns {Promise<TraceEvent[]>}
 */
export async function trace(page, meanwhile) {
  const browser = /** @type {import("@playwright/test").Browser} */ (page.context().browser());
  await browser.startTracing(page, { categories: ["devtools.timeline", "v8.execute"] });
  await meanwhile();
  /** @type {TraceEvent[]} */
  const events = JSON.parse(String(await browser.stopTracing())).traceEvents;
  return events.sort((a, b) => a.ts - b.ts);
}

/**
 * In milliseconds of the page's thread's CPU time.
 * @param {Page} page
 * @param {() => Promise<unknown>} meanwhile
 */
export async function longestTask(page, meanwhile) {
  const events = await trace(page, async () => {
    await page.evaluate(() => console.timeStamp("begin"));
    await meanwhile();
  });
  const thread = events.find((event) => event.name === "TimeStamp" && event.args.data?.message === "begin");
  const own = events.filter((event) => Reflect.get(event, "tid") === Reflect.get(thread ?? {}, "tid"));
  return own.reduce((most, event) => Math.max(most, event.tdur ?? 0), 0) / 1000;
}
