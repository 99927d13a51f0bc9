// Finishes the page that Trunk has built: one script, the wasm's modules beside it, and the still for while it loads.

import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { build, transformSync } from "esbuild";
import { compiled, dist, filesIn, root } from "./paths.js";
import { splitModules } from "./split.js";

/** The widths at which web/app/styles/sandbox.css has the stage drawn. */
const WIDTHS = { wide: 960, medium: 680, narrow: 348 };
/** Where the stage lies in an SVG file. */
const MARGIN = { side: 4, top: 2, bottom: 10 };

/**
 * @param {boolean} minify
 * @param {boolean} withStills Whether the figure's library, which draws them, has just been built.
 */
export async function buildPage(minify, withStills) {
  const folder = compiled("app");
  const files = filesIn(folder);
  const script = files.find((name) => /^isrlab-app.*\.js$/.test(name)) ?? "";
  // With the hash of the main wasm in their names, no cache can pair it with the modules of another build.
  const siteName = (/** @type {string} */ name) => (name.startsWith("isrlab-app") ? name : script.replace(/js$/, name));
  for (const name of files.filter((name) => name.endsWith(".wasm"))) cpSync(join(folder, name), join(dist, siteName(name)));
  await build({
    entryPoints: [join(folder, script)],
    outfile: join(dist, script),
    bundle: true,
    format: "esm",
    target: "es2022",
    minify,
    // wasm-bindgen names the loader once for each of its functions.
    logOverride: { "duplicate-object-key": "silent" },
    plugins: [splitModules(siteName)],
  });
  const written = readFileSync(join(folder, "index.html"), "utf8");
  const html = minify ? withLeanStyles(written) : written;
  const stills = withStills ? await openingStills() : "";
  writeFileSync(join(dist, "index.html"), html.replace(/<div id="?still"?><\/div>/, () => stills));
}

/** @param {string} html */
const withLeanStyles = (html) =>
  html.replace(/(?<=<style>).*?(?=<\/style>)/gs, (css) => transformSync(css, { loader: "css", minify: true }).code);

/** The opening scene's first frame at each width. */
async function openingStills() {
  const library = join(dist, "isrlab/isrlab.js");
  /** @type {import("../embed/js/api")} */
  const { svg } = await import(pathToFileURL(library).href);
  const scenario = readFileSync(join(root, "scenes/opening.isr"), "utf8") + "draw essentials\n";
  const stills = Object.entries(WIDTHS).map(async ([size, width]) => {
    const file = await svg(scenario, { at: 0, width: width + 2 * MARGIN.side, show: ["stage"] });
    // The page has the scene's styles already, so the inner picture is enough.
    const [, whole, shapes] = /<svg class="scene" width="\d+" height="(\d+)">(.*)<\/svg><\/svg>/s.exec(file) ?? [];
    if (!shapes) throw new Error("the opening scene's picture has no inner svg");
    const height = Number(whole) - MARGIN.top - MARGIN.bottom;
    const area = [MARGIN.side, MARGIN.top, width, height].join(" ");
    const picture = `<svg class="scene" viewBox="${area}" aria-hidden="true">${shapes}</svg>`;
    return `<style>.still.${size}{--drawn-height:${height}}</style><div class="zoomed still ${size}">${picture}</div>`;
  });
  return (await Promise.all(stills)).join("");
}
