// fences.js: turns the ```isrlab blocks of a page into figures. It loads isrlab.js only where one is needed.
// It is a classic script, which every site generator can add.

/** How generators mark a fenced block: CommonMark, mdBook and Hugo; MkDocs; Jekyll and Prism; Sphinx. */
const FENCES = [
  "pre:has(> code.language-isrlab)",
  "pre.isrlab",
  "pre.language-isrlab",
  ".language-isrlab pre",
  ".highlight-isrlab pre",
].join();
/** The box round a block, with its copy button and background. */
const WRAPPERS = "div.language-isrlab, div.highlight-isrlab, div.highlight";

const script = document.querySelector<HTMLScriptElement>('script[src*="fences.js"]');
const library = new URL("isrlab.js", ((document.currentScript as HTMLScriptElement | null) ?? script)?.src).href;
let loading: Promise<unknown> | undefined;

async function convert() {
  if (!document.querySelector(`${FENCES}, isr-lab`)) return;
  // If the library cannot be loaded, the blocks stay as they are, and can still be read.
  await (loading ??= import(library));
  for (const block of document.querySelectorAll(FENCES)) {
    const figure = document.createElement("isr-lab");
    figure.textContent = textOf(block);
    (block.closest(WRAPPERS) ?? block).replaceWith(figure);
  }
}

/** Some highlighters end lines with elements. */
function textOf(block: Element) {
  const code = (block.querySelector("code") ?? block).cloneNode(true) as Element;
  for (const lineBreak of code.querySelectorAll("br")) lineBreak.replaceWith("\n");
  return code.textContent;
}

function watch() {
  // Instant navigation swaps the page's content without a load event.
  new MutationObserver((changes) => {
    if (changes.some(({ addedNodes }) => [...addedNodes].some((node) => node instanceof Element))) void convert();
  }).observe(document.documentElement, { childList: true, subtree: true });
  void convert();
}

if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", watch);
else watch();

export {};
