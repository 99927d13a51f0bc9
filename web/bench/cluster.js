// Importing and auditing a large listing, natively and on the page, and the hunts whose answers are known.

import { trace, withBrowser } from "./browser.js";
import { timed } from "./command.js";
import { listing } from "./listing.js";
import { median, repeat, row } from "./table.js";

const TOPIC = "topic orders replicas=1,2,3 min.insync.replicas";
/** @type {[name: string, header: string][]} */
const HUNTS = [
  ["acks=1", `${TOPIC}=2\nproducer app acks=1`],
  ["acks=all with min ISR 1", `${TOPIC}=1\nproducer app`],
  ["unclean election", `${TOPIC}=2 unclean.leader.election.enable=true\nproducer app`],
  ["the last replica standing on 3.9", `kafka 3.9\n${TOPIC}=2\nproducer app`],
];

export async function cluster() {
  const [small, large] = [listing(100, 50_000), listing(1_000, 500_000)];
  const [base, grown] = [await native(["audit"], small, 0, 5), await native(["audit"], large, 0, 3)];
  const [page, grownPage] = await withBrowser(async (bench) => [await pasted(bench, small, 3), await pasted(bench, large, 1)]);
  const rows = [
    row("Import and audit of 100 brokers and 50,000 partitions, natively", base, " s", { most: 2 }),
    row("Ten times the brokers and partitions", grown / base, "× the time", { most: 12 }),
    row("The first on the page, from the paste to the verdict", page?.seconds ?? NaN, " s", { most: 2 }),
    row("The longest task of the page's thread meanwhile", page?.longest ?? NaN, " ms"),
    row("Ten times that on the page", (grownPage?.seconds ?? NaN) / (page?.seconds ?? NaN), "× the time", { most: 12 }),
  ];
  for (const [name, header] of HUNTS) {
    rows.push(row(`Hunt for ${name}`, await native(["hunt"], header, 1, 3), " s", { most: 5 }));
  }
  const recommended = `${TOPIC}=2\nproducer app`;
  rows.push(row("Hunt on min ISR 2 and 4.4: no loss with one fault", await native(["hunt", "--faults=1"], recommended, 0, 3), " s"));
  rows.push(row("The same, until it finds a loss with three", await native(["hunt"], recommended, 1, 3), " s"));
  return rows;
}

/**
 * The median CPU seconds of the command, which must end with this status.
 * @param {string[]} words
 * @param {string} input
 * @param {number} status
 * @param {number} times
 */
async function native(words, input, status, times) {
  return median(await repeat(times, () => timed(words, input, status).seconds));
}

/**
 * Wall time in a fresh tab, so with the worker's download and start; and the longest task, in CPU time.
 * @param {import("./browser.js").Bench} bench
 * @param {string} text
 * @param {number} times
 */
async function pasted(bench, text, times) {
  const once = () =>
    bench.withTab(async (page) => {
      await page.goto(`${bench.page}?view=cluster`);
      await page.locator("#cluster-text").waitFor();
      const clipboard = await page.evaluateHandle(() => new DataTransfer());
      const whole = await page.evaluateHandle(() => /** @type {string[]} */ ([]));
      // In pieces, since one message to the browser holds only so much.
      for (let at = 0; at < text.length; at += 1 << 22) {
        await whole.evaluate((pieces, piece) => pieces.push(piece), text.slice(at, at + (1 << 22)));
      }
      await clipboard.evaluate((data, pieces) => data.setData("text/plain", pieces.join("")), whole);
      let seconds = NaN;
      const events = await trace(page, async () => {
        seconds = await clipboard.evaluate(pasteAndWait);
      });
      const thread = events.find((event) => event.name === "TimeStamp" && event.args.data?.message === "paste");
      const own = events.filter((event) => Reflect.get(event, "tid") === Reflect.get(thread ?? {}, "tid"));
      return { seconds, longest: Math.max(...own.map((event) => event.tdur ?? 0)) / 1000 };
    });
  const runs = await repeat(times, once);
  return { seconds: median(runs.map((run) => run.seconds)), longest: median(runs.map((run) => run.longest)) };
}

/**
 * Runs in the page.
 * @param {DataTransfer} clipboardData
 */
async function pasteAndWait(clipboardData) {
  const frame = () => new Promise(requestAnimationFrame);
  await frame();
  const start = performance.now();
  console.timeStamp("paste");
  document.getElementById("cluster-text")?.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
  while (!document.querySelector(".cluster-verdict")) {
    if (document.querySelector(".cluster [role=alert]")) throw new Error("the page refused the listing");
    await frame();
  }
  await frame();
  return (performance.now() - start) / 1000;
}
