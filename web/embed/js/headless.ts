// The functions that need no page.

import type * as api from "./api";
import { load, wasm } from "./runtime";
import { about, seconds, textOrLink } from "./scenario";

export const simulate: typeof api.simulate = async (scenario, { set = {}, seed } = {}) => {
  await load();
  const { text } = textOrLink(scenario);
  const overrides = Object.entries(seed === undefined ? set : { ...set, seed }).map((pair) => pair.join("="));
  return JSON.parse(about(text, () => wasm.report(text, overrides)));
};

export const svg: typeof api.svg = async (scenario, options = {}) => {
  await load();
  const { text } = textOrLink(scenario);
  const [at, start, end] = (["at", "start", "end"] as const).map((name) => optionalTime(options[name], name));
  return about(text, () => wasm.svg(text, { ...options, at, start, end }));
};

export const link: typeof api.link = async (scenario, at) => {
  await load();
  const { text } = textOrLink(scenario);
  about(text, () => wasm.validate(text));
  return wasm.link(text, optionalTime(at, "at"));
};

const optionalTime = (time: api.Time | undefined, what: string) =>
  time === undefined ? undefined : seconds(time, what);
