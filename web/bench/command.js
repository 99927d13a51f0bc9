// Times the release build of the `isrlab` command.

import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { target } from "../build/paths.js";

// Node cannot ask for a child's usage. The shell gives its time to the millisecond, and time(1) its memory.
const SCRIPT = `TIMEFORMAT='cpu %3U %3S'; time /usr/bin/time ${process.platform === "darwin" ? "-l" : "-v"} "$0" "$@" - --json`;

/**
 * The output, CPU seconds and peak memory of `isrlab WORDS - --json`, which must end with this status.
 * @param {string[]} words
 * @param {string} input
 * @param {number} status
 */
export function timed(words, input, status) {
  const env = { ...process.env, LC_ALL: "C" };
  const options = /** @type {const} */ ({ input, encoding: "utf8", maxBuffer: 1 << 29, env });
  const run = spawnSync("bash", ["-c", SCRIPT, join(target, "release/isrlab"), ...words], options);
  if (run.status !== status) throw new Error(`isrlab ${words.join(" ")} exited with ${run.status}: ${run.error ?? run.stderr}`);
  const [, user, system] = /cpu (\S+) (\S+)/.exec(run.stderr) ?? [];
  const [, kibibytes, bytes] = /resident set size \(kbytes\): (\d+)|(\d+) +maximum resident/.exec(run.stderr) ?? [];
  const megabytes = Number(bytes ?? Number(kibibytes) * 1024) / 1e6;
  return { stdout: run.stdout, seconds: Number(user) + Number(system), megabytes };
}
