// A figure's options: its attributes, or else the `# figure:` comment of its scenario, which is all a fence can carry.

import { seconds } from "./scenario";
import { CONTROLS, DEFAULT_PARTS, PARTS, words } from "./vocabulary";

export const OPTION_NAMES = [
  "controls", "show", "autoplay", "loop", "start", "end", "speed", "theme", "partition", "app",
] as const;
const THEMES = ["auto", "light", "dark"];

/** Options as they were written. */
export type Written = Partial<Record<string, string>>;

export interface Options {
  controls: string[];
  show: string[];
  autoplay: boolean;
  loop: boolean;
  start?: number;
  end?: number;
  speed: number;
  partition?: string;
  /** Where "Open in isrlab" leads; empty for no such link. */
  app: string;
}

export function writtenOptions(element: HTMLElement, scenario: string): Written {
  const written: Written = {};
  const comment = /^[^\S\n]*#[^\S\n]*figure:(.*)/im.exec(scenario)?.[1] ?? "";
  for (const [, name = "", quoted, bare] of comment.matchAll(/([^\s=]+)(?:\s*=\s*(?:"([^"]*)"|(\S*)))?/g)) {
    // Whoever wrote a linked scenario must not choose where the host page's link leads.
    if (name !== "app") written[name] = quoted ?? bare ?? "";
  }
  for (const name of OPTION_NAMES) written[name] = element.getAttribute(name) ?? written[name];
  return written;
}

/** Checks the options, and throws an error that names the one at fault. Needs the wasm. */
export function readOptions(written: Written): Options {
  for (const name of Object.keys(written)) oneOf("an option after # figure:", name, OPTION_NAMES);
  oneOf("theme", written.theme || "auto", THEMES);
  const [start, end] = ["start", "end"].map((name) => (written[name] ? seconds(written[name], name) : undefined));
  if (end !== undefined && end <= (start ?? 0)) throw new RangeError("end must come after start.");
  const speed = Number((written.speed || "1").replace(/[x×]$/, ""));
  if (!(speed >= 0.01 && speed <= 50)) throw new RangeError(`speed must be from 0.01 to 50, not "${written.speed}".`);
  // Frameworks write a false flag as "false".
  const flag = (name: string) => written[name] !== undefined && written[name] !== "false";
  return {
    controls: choose("controls", written.controls ?? "", CONTROLS),
    show: written.show ? choose("show", written.show, PARTS) : DEFAULT_PARTS,
    autoplay: flag("autoplay"),
    loop: flag("loop"),
    start,
    end,
    speed,
    partition: written.partition || undefined,
    app: appAddress(written.app),
  };
}

function choose(what: string, list: string, known: string[]) {
  const chosen = words(list).filter((word) => word !== "none");
  for (const word of chosen) oneOf(`each word of ${what}`, word, [...known, "all", "none"]);
  return chosen.includes("all") ? known : [...new Set(chosen)];
}

function oneOf(what: string, word: string, known: readonly string[]) {
  if (!known.includes(word)) throw new RangeError(`Expected ${what} to be one of ${known.join(", ")}; found "${word}".`);
}

function appAddress(written: string | undefined) {
  if (written === "none") return "";
  const url = written ? new URL(written, document.baseURI) : new URL("app.html", import.meta.url);
  if (written && !/^(https?|file):$/.test(url.protocol)) throw new RangeError("app must be the address of a page.");
  url.hash = "";
  return url.href;
}
