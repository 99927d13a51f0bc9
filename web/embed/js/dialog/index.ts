// dialog.js: the inside of the page's Embed dialog, as <isrlab-embedder scenario="…" at-ms="…">.
// The page loads it when the dialog first opens. It uses the page's own classes for buttons.

import { link, svg } from "../isrlab.js";
import { h, styleSheet } from "../dom";
import css from "./dialog.css";
import { optionsForm } from "./form";
import * as snippets from "./snippets";
import { zip } from "./zip";

/** The width of a usual column of text, at which a frame's height is measured. */
const COLUMN = 700;

/** Where other sites can load the figure from. The offline file has no such address. */
const hosted = /^https?:.*\/(dialog\.js|app\.html)([?#]|$)/.test(import.meta.url);
const address = (file: string) => (hosted ? new URL(file, import.meta.url).href : `isrlab/${file}`);

interface Format {
  name: string;
  advice: string;
  /** The text to copy. */
  text?: (choice: snippets.Choice, fragment: string) => string;
  downloads?: [label: string, make: (choice: snippets.Choice) => Promise<File>][];
}

class Embedder extends HTMLElement {
  readonly #preview = document.createElement("isr-lab");
  readonly #output = h("div", { className: "embed-output" });
  readonly #status = h("p", { className: "muted", role: "status" });
  readonly #formats = this.#listFormats();
  #format = this.#formats[0]!;
  #options: snippets.Choice["options"] = [];

  connectedCallback() {
    const preview = this.#preview;
    preview.setAttribute("app", "none");
    preview.scenario = this.getAttribute("scenario") ?? "";
    preview.addEventListener("ready", () => void this.#show());
    const form = optionsForm(Number(this.getAttribute("at-ms")) / 1000, (options) => {
      for (const [name] of this.#options) if (!options.some(([kept]) => kept === name)) preview.removeAttribute(name);
      for (const [name, value] of options) preview.setAttribute(name, value);
      const chosen = new Map(options);
      if (chosen.get("start") !== new Map(this.#options).get("start")) preview.seek(chosen.get("start") ?? 0);
      if (chosen.has("autoplay")) preview.play();
      else preview.pause();
      this.#options = options;
      void this.#show();
    });
    const side = h("div", { className: "embed-side" }, this.#tabs(), this.#output, this.#status, form);
    this.replaceChildren(side, h("div", { className: "embed-preview" }, preview));
  }

  #tabs() {
    const buttons = this.#formats.map((format) => {
      const onclick = () => {
        this.#format = format;
        for (const other of buttons) other.ariaPressed = String(other === button);
        void this.#show();
      };
      const button = h("button", { type: "button", ariaPressed: String(format === this.#format), onclick }, format.name);
      return button;
    });
    return h("div", { className: "segmented", role: "group", ariaLabel: "Form of embedding" }, ...buttons);
  }

  #choice(): snippets.Choice {
    return { scenario: this.#preview.scenario, options: this.#options };
  }

  #show() {
    return this.#attempt(async () => {
      const fragment = await link(this.#preview.scenario);
      const { advice, text, downloads = [] } = this.#format;
      const buttons = downloads.map(([label, make]) => this.#button(label, () => this.#save(make)));
      const parts: Node[] = [h("p", {}, advice)];
      if (text) {
        const value = text(this.#choice(), fragment);
        const box = h("textarea", { value, readOnly: true, wrap: "off", className: "mono", ariaLabel: "Text to paste" });
        parts.push(box);
        buttons.push(this.#button("Copy", () => this.#copy(box)));
      }
      this.#output.replaceChildren(...parts, h("div", { className: "row" }, ...buttons));
      return "";
    });
  }

  #button(label: string, act: () => Promise<string>) {
    return h("button", { type: "button", className: "btn primary", onclick: () => this.#attempt(act) }, label);
  }

  /** Shows what `act` has to say, or why it failed. */
  async #attempt(act: () => Promise<string>) {
    this.#status.textContent = await act().catch((error: Error) => error.message);
  }

  async #copy(box: HTMLTextAreaElement) {
    box.select();
    try {
      await navigator.clipboard.writeText(box.value);
      return "Copied.";
    } catch {
      return "The browser would not copy it. It is selected: press Ctrl-C.";
    }
  }

  async #save(make: (choice: snippets.Choice) => Promise<File>) {
    this.#status.textContent = "Working…";
    await new Promise((resolve) => setTimeout(resolve, 30));
    const file = await make(this.#choice());
    const href = URL.createObjectURL(file);
    h("a", { href, download: file.name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
    return `Saved ${file.name} (${Math.ceil(file.size / 1000)} kB).`;
  }

  #frameHeight() {
    return Math.ceil(this.#preview.getBoundingClientRect().height) + 24;
  }

  #listFormats(): Format[] {
    const hosting = hosted ? "" : " It needs the isrlab folder from the zip beside your page.";
    const picture = async ({ scenario, options }: snippets.Choice, at?: number) => {
      const { start, speed, theme } = Object.fromEntries(options);
      const time = at === undefined ? { start, speed: speed ? Number(speed) : undefined } : { at };
      const text = await svg(scenario, { ...time, width: COLUMN, theme: theme as "light" | "dark" | undefined });
      return new File([text], at === undefined ? "isrlab-animated.svg" : "isrlab.svg", { type: "image/svg+xml" });
    };
    const archive = async (choice: snippets.Choice) => {
      const bytes = await zip(snippets.examplePage(choice));
      return new File([bytes as BlobPart], "isrlab.zip", { type: "application/zip" });
    };
    return [
      {
        name: "Element",
        advice: `Paste this into any HTML or Markdown page.${hosting}`,
        text: (choice) => snippets.element(choice, address("isrlab.js")),
      },
      {
        name: "Iframe",
        advice: `For a wiki that allows frames but no scripts.${hosting}`,
        text: (choice, fragment) => snippets.iframe(choice, address("frame.html"), fragment, this.#frameHeight()),
      },
      {
        name: "Fence",
        advice: `For MkDocs, mdBook and the like. Add the script ${address("fences.js")} to the site once.${hosting}`,
        text: snippets.fence,
      },
      {
        name: "SVG",
        advice: "For a README, or anywhere that scripts cannot run. The still is the moment in the preview.",
        downloads: [
          ["Download animation", (choice) => picture(choice)],
          ["Download still", (choice) => picture(choice, this.#preview.currentTime)],
        ],
      },
      {
        name: "Zip",
        advice: "All that the figure needs, with a page that shows it, to host on your own site.",
        downloads: [["Download zip", archive]],
      },
    ];
  }
}

document.adoptedStyleSheets.push(styleSheet(css));
customElements.define("isrlab-embedder", Embedder);
