// Builds elements without parsing HTML, so that users' text stays text.

/** An element with these properties and children. */
export function h<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  properties: Partial<HTMLElementTagNameMap[K]> = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[K] {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** A message, with the words that it quotes between backticks as code. */
export const quoting = (message: string) =>
  message.split(/`([^`]*)`/).map((part, index) => (index % 2 ? h("code", {}, part) : part));

/** A style sheet that needs no style element, which a Content Security Policy may forbid. */
export function styleSheet(css: string) {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(css);
  return sheet;
}
