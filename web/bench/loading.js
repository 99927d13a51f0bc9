// What a first visit costs: bytes, and the time to the first frame in which the run has moved.

import { withBrowser } from "./browser.js";
import { median, repeat, row } from "./table.js";

const LINE = { offline: false, latency: 40, downloadThroughput: 10e6 / 8, uploadThroughput: 10e6 / 8 };

export const loading = () =>
  withBrowser(async ({ page, figure, withTab }) => {
    const rows = [];
    for (const [name, url, budget] of /** @type {const} */ ([["Page", page, 400], ["Figure", figure, 250]])) {
      // The server compresses each file on its first request.
      await withTab((tab) => visit(tab, url));
      const visits = await repeat(5, () => withTab((tab) => visit(tab, url)));
      const usual = (/** @type {"bytes" | "painted" | "moving"} */ key) => median(visits.map((it) => it[key]));
      rows.push(
        row(`${name}: loaded before the first moving frame, gzipped`, usual("bytes") / 1000, " kB", { most: budget }),
        row(`${name}: first moving frame`, usual("moving"), " ms", { most: 1000 }),
      );
      if (url === page) rows.push(row("Page: first paint, with its title", usual("painted"), " ms"));
    }
    return rows;
  });

/**
 * @param {import("./browser.js").Page} tab
 * @param {string} url
 * @returns {Promise<{bytes: number, painted: number, moving: number}>}
 */
async function visit(tab, url) {
  const session = await tab.context().newCDPSession(tab);
  await session.send("Network.enable");
  await session.send("Network.emulateNetworkConditions", LINE);
  await tab.addInitScript(watchStart);
  await tab.goto(url, { waitUntil: "commit" });
  return tab.evaluate("window.started");
}

/** Runs in the page, before its own scripts. */
function watchStart() {
  const started = new Promise((resolve) => {
    /** @type {string | undefined} */
    let first;
    const look = () => {
      // The drawn playhead, since the slider behind it moves only once a second.
      const root = document.querySelector("isr-lab")?.shadowRoot ?? document;
      const place = root.querySelector(".playhead circle")?.getAttribute("cx") ?? undefined;
      first ??= place;
      if (place === first) return void requestAnimationFrame(look);
      const files = /** @type {PerformanceResourceTiming[]} */ (
        ["navigation", "resource"].flatMap((type) => performance.getEntriesByType(type))
      );
      resolve({
        bytes: files.reduce((sum, file) => sum + file.encodedBodySize, 0),
        painted: performance.getEntriesByName("first-contentful-paint")[0]?.startTime,
        moving: performance.now(),
      });
    };
    requestAnimationFrame(look);
  });
  Object.assign(window, { started });
}
