// `cargo xtask bench`: measures the built site and the release command, and prints the tables of docs/performance.md.
// Arguments choose among the tables; with none, it prints all.

import { cpus, totalmem } from "node:os";
import { cluster } from "./cluster.js";
import { engine, growth } from "./engine.js";
import { incident } from "./incident.js";
import { loading } from "./loading.js";
import { longRun } from "./long-run.js";
import { playing } from "./playing.js";

/** @type {Record<string, () => Promise<import("./table.js").Row[]>>} */
const TABLES = { loading, playing, "long-run": longRun, engine, growth, cluster, incident };

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(TABLES);
const unknown = chosen.find((name) => !Object.hasOwn(TABLES, name));
if (unknown) {
  console.error(`No table is called ${unknown}; there are ${Object.keys(TABLES).join(", ")}.`);
  process.exit(2);
}

console.log(`${cpus().length} cores of ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GiB, Node ${process.version}`);
for (const [name, measure] of Object.entries(TABLES).filter(([name]) => chosen.includes(name))) {
  const rows = await measure();
  console.log(`\n### ${name}\n\n| What | Measured | Aim |\n|---|---|---|`);
  for (const row of rows) console.log(`| ${row.join(" | ")} |`);
}
