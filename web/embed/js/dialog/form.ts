// The Embed dialog's form, in which an author chooses a figure's attributes.

import { h } from "../dom";
import { CONTROLS, DEFAULT_PARTS, PARTS } from "../vocabulary";
import type { Choice } from "./snippets";

/** Calls `onchange` now and after each change. `at` is the page's playhead, in seconds. */
export function optionsForm(at: number, onchange: (options: Choice["options"]) => void): HTMLFormElement {
  const now = `${Math.floor(at * 10) / 10}s`;
  const form = h(
    "form",
    { className: "embed-form", onchange: () => onchange(read(form)) },
    group("Controls for the reader", ...CONTROLS.map((key) => box("controls", key, key === CONTROLS[0]))),
    group("Parts", ...PARTS.map((part) => box("show", part, DEFAULT_PARTS.includes(part)))),
    group(
      "Playback",
      box("autoplay", "", true, "autoplay"),
      box("loop", "", false, "loop"),
      now === "0s" ? "" : box("start", now, false, `start at ${now}`),
      menu("speed", ["0.25", "0.5", "1", "2", "5", "10"], "1"),
      menu("theme", ["auto", "light", "dark"], "auto"),
    ),
  );
  onchange(read(form));
  return form;
}

const group = (title: string, ...fields: (Node | string)[]) => h("fieldset", {}, h("legend", {}, title), ...fields);

const box = (name: string, value: string, checked: boolean, label = value) =>
  h("label", {}, h("input", { type: "checkbox", name, value, checked }), label);

function menu(name: string, values: string[], usual: string) {
  const options = values.map((value) => new Option(value, value, value === usual, value === usual));
  return h("label", {}, name, h("select", { name }, ...options));
}

/** The attributes that differ from a figure's defaults. */
function read(form: HTMLFormElement): Choice["options"] {
  const data = new FormData(form);
  const defaults: Record<string, string> = { show: DEFAULT_PARTS.join(" "), speed: "1", theme: "auto" };
  if (!data.has("show")) data.set("show", "none");
  return [...new Set(data.keys())]
    .map((name): [string, string] => [name, data.getAll(name).join(" ")])
    .filter(([name, value]) => value !== defaults[name]);
}
