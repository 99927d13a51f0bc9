// The engine's speed and memory: `isrlab run --json` natively, and `simulate` on the figure's wasm.

import { timed } from "./command.js";
import { library } from "./library.js";
import { BASE, BUSY, CROWD, DAY, HOUR, LARGE, outage, scenario } from "./scenarios.js";
import { median, repeat, row } from "./table.js";

export async function engine() {
  const [hour, large] = [await native(HOUR, 7), await native(LARGE, 3)];
  const [busy, day] = [await native(BUSY, 1), await native(DAY, 1)];
  const batched = await native({ ...BUSY, rate: BUSY.rate / 16, recordSize: 16_000 }, 1);
  const inWasm = await wasm(HOUR, 7);
  return [
    row("3 brokers, one partition, 10 records a second, one hour", HOUR.seconds / hour.seconds, "× real time", { least: 10_000 }),
    row("The same in wasm", inWasm / hour.seconds, "× the native time", { most: 2 }),
    row(
      "30 brokers, 3,000 partitions, 1,000 records a second, a broker killed, 10 minutes",
      LARGE.seconds / large.seconds,
      "× real time",
      { least: 100 },
    ),
    row("Its peak memory", large.megabytes, " MB", { most: 300 }),
    row("9 brokers, 600 partitions, 20,000 records a second of 1 KB, a broker killed, 20 minutes", busy.seconds, " s", { most: 40 }),
    row("That run's peak memory", busy.megabytes, " MB", { most: 500 }),
    row("The same bytes in records of 16 KB", batched.seconds, " s"),
    row("Peak memory for 24 hours at 100 records a second", day.megabytes, " MB", { most: 200 }),
  ];
}

export async function growth() {
  const base = await native(BASE, 5);
  const rows = [];
  for (const [name, key] of /** @type {const} */ ([["duration", "seconds"], ["rate", "rate"], ["partitions", "partitions"]])) {
    const grown = await native({ ...BASE, [key]: BASE[key] * 10 }, 3);
    rows.push(row(`Ten times the ${name}`, grown.seconds / base.seconds, "× the time", { most: 12 }));
  }
  const [few, many] = [await native(CROWD, 5), await native({ ...CROWD, producers: 1000 }, 3)];
  rows.push(row("Ten times the producers, 100 to 1,000", many.seconds / few.seconds, "× the time", { most: 12 }));
  const [short, long] = [await queued(300), await queued(3000)];
  rows.push(row("With `on-error=queue`, ten times the outage, 5 to 50 minutes", long / short, "× the time", { most: 12 }));
  for (const hours of [1, 10]) {
    const idle = await native({ ...BASE, rate: 0, seconds: hours * 3600 }, 1);
    rows.push(row(`Peak memory with no records, ${hours} h`, idle.megabytes, " MB"));
  }
  return rows;
}

/**
 * The median CPU time and peak memory of the command.
 * @param {import("./scenarios.js").Size} size
 * @param {number} times
 */
async function native(size, times) {
  const runs = await repeat(times, () => {
    const run = timed(["run"], scenario(size), 0);
    checkWork(JSON.parse(run.stdout), size);
    return run;
  });
  return { seconds: median(runs.map((run) => run.seconds)), megabytes: median(runs.map((run) => run.megabytes)) };
}

/**
 * The median CPU seconds for an outage of this length.
 * @param {number} seconds
 */
async function queued(seconds) {
  const once = () => {
    const run = timed(["run"], outage(seconds), 0);
    if (!JSON.parse(run.stdout).producers.app.errors.DELIVERY_TIMEOUT) throw new Error("the application kept no record");
    return run.seconds;
  };
  return median(await repeat(5, once));
}

/**
 * The median CPU seconds of a run, once V8 has optimised the code.
 * @param {import("./scenarios.js").Size} size
 * @param {number} times
 */
async function wasm(size, times) {
  const { simulate } = await library();
  const once = async () => {
    const before = process.cpuUsage();
    checkWork(await simulate(scenario(size)), size);
    const { user, system } = process.cpuUsage(before);
    return (user + system) / 1e6;
  };
  await repeat(2, once);
  return median(await repeat(times, once));
}

/**
 * A run that replicated little would be quick, and prove nothing.
 * @param {import("../embed/js/api").Report} report
 * @param {import("./scenarios.js").Size} size
 */
function checkWork(report, { rate, seconds }) {
  const acked = report.producers.app?.acked ?? 0;
  if (acked < 0.99 * rate * seconds) throw new Error(`only ${acked} of ${rate * seconds} records were acknowledged`);
}
