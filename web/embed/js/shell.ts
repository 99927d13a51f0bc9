// A figure's shadow root: its styles, its theme, and the room that it holds until it is drawn.

import sceneCss from "../../../crates/scene/scene.css";
import uiCss from "../../ui/ui.css";
import figureCss from "../figure.css";
import { h, quoting, styleSheet } from "./dom";

/** The keys that a figure's controls use. mdBook, for one, turns the page on an arrow key. */
const OWN_KEYS = /^(Arrow.*| |Home|End|PageUp|PageDown)$/;

let sheet: CSSStyleSheet | undefined;

export class Shell {
  /** Holds the figure, or the error that stands in for it. */
  readonly frame = h("div", { className: "isrlab frame" });
  /** Inherits the page's text colour, from which the theme follows. */
  readonly #probe = h("span", { className: "probe" });
  #theme: string | undefined;

  constructor(host: HTMLElement) {
    const root = host.attachShadow({ mode: "open" });
    root.adoptedStyleSheets = [(sheet ??= styleSheet(sceneCss + uiCss + figureCss))];
    root.append(this.#probe, this.frame);
    // The probe's colour has a transition, so any way of switching the page's theme ends up here.
    this.#probe.addEventListener("transitionend", () => this.setTheme(this.#theme));
    root.addEventListener("keydown", (event) => {
      const { key, altKey, ctrlKey, metaKey } = event as KeyboardEvent;
      if (OWN_KEYS.test(key) && !altKey && !ctrlKey && !metaKey) event.stopPropagation();
    });
  }

  setTheme(theme: string | undefined) {
    this.#theme = theme;
    this.frame.dataset.theme = theme === "light" || theme === "dark" ? theme : this.#pageTheme();
  }

  /** Holds a height open while there is nothing to draw; 0 lets go. */
  reserve(height: number) {
    this.frame.style.minHeight = height ? `${height}px` : "";
    this.frame.classList.toggle("waiting", height > 0);
  }

  /** Says why the reader's last change was not made; an empty reason takes the note away. */
  refuse(reason: string) {
    this.frame.querySelector(":scope > .refusal")?.remove();
    if (!reason) return;
    this.frame.append(h("p", { className: "refusal note warn", role: "alert" }, "Not changed: ", ...quoting(reason)));
  }

  #pageTheme() {
    const computed = getComputedStyle(this.#probe);
    // Mixing gives "color(srgb R G B)", whatever notation the page used.
    this.#probe.style.outlineColor = `color-mix(in srgb, ${computed.color}, ${computed.color})`;
    const [red = 0, green = 0, blue = 0] = computed.outlineColor.match(/[\d.]+/g)?.map(Number) ?? [];
    return 0.3 * red + 0.6 * green + 0.1 * blue > 0.55 ? "dark" : "light";
  }
}
