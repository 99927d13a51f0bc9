// Finds a figure's scenario: in an attribute, a script child or its own text.

import { download, load } from "./runtime";
import { type Source, textOrLink, unlink } from "./scenario";

export const SOURCE_ATTRIBUTES = ["src", "link", "scene"];

let scenes: Promise<Record<string, string>> | undefined;

/** Resolves once the wasm is loaded too. `assigned` is the element's `scenario` property, if it was set. */
export async function findSource(element: HTMLElement, assigned: string | undefined): Promise<Source> {
  const given = SOURCE_ATTRIBUTES.filter((name) => assigned === undefined && element.hasAttribute(name));
  if (given.length > 1) throw new Error(`A figure takes one scenario, but this has both ${given.join(" and ")}.`);
  const [kind] = given;
  const value = kind ? element.getAttribute(kind)! : (assigned ?? ownText(element));
  const [text] = await Promise.all([kind === "src" ? file(value) : kind === "scene" ? scene(value) : value, load()]);
  if (!text.trim()) {
    throw new Error("This figure has no scenario. Write one inside it, or give it a src, link or scene attribute.");
  }
  return kind === "link" ? unlink(text) : textOrLink(text);
}

/** The element's text, without the indentation of the HTML round it, so that line 1 is its first line. */
export function ownText(element: HTMLElement): string {
  const script = element.querySelector('script[type="text/isrlab"]');
  const lines = (script?.textContent ?? element.textContent ?? "").replace(/^\s*\n/, "").trimEnd().split("\n");
  const indents = lines.filter((line) => line.trim()).map((line) => line.length - line.trimStart().length);
  const shared = indents.reduce((least, indent) => Math.min(least, indent), Infinity);
  return lines.map((line) => `${line.slice(shared)}\n`).join("");
}

async function file(path: string) {
  const url = new URL(path, document.baseURI);
  const text = await (await download(url)).text();
  // Single-page sites answer every unknown path with their front page.
  if (/^\s*<(!doctype|html)/i.test(text)) throw new Error(`${url} is a web page, not a scenario. Is the path right?`);
  return text;
}

async function scene(name: string) {
  scenes ??= download(new URL("scenes.json", import.meta.url)).then((response) => response.json());
  const all = await scenes.catch((error: unknown) => {
    scenes = undefined;
    throw error;
  });
  const found = [name, `lessons/${name}`, `myths/${name}`].find((key) => Object.hasOwn(all, key));
  if (!found) throw new Error(`No scene is called "${name}". There are ${Object.keys(all).join(", ")}.`);
  return all[found]!;
}
