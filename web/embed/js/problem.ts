// What a figure shows in place of a picture when something is wrong.

import type { Diagnostic } from "./api";
import { h, quoting } from "./dom";
import { ScenarioError } from "./scenario";

const MOST_DIAGNOSTICS = 5;

/** The scenario is kept in view: it still tells a reader what the figure was about. */
export function problem(error: Error, scenario: string): HTMLElement {
  const box = h("div", { className: "problem", role: "alert" });
  if (error instanceof ScenarioError) {
    const lines = error.scenario.split("\n");
    const more = error.diagnostics.length - MOST_DIAGNOSTICS;
    box.append(
      h("strong", {}, "This scenario cannot run"),
      ...error.diagnostics.slice(0, MOST_DIAGNOSTICS).flatMap((diagnostic) => explain(diagnostic, lines)),
      more > 0 ? h("p", {}, `And ${more} more.`) : "",
    );
  } else {
    box.append(h("strong", {}, "This figure cannot be shown"), h("p", {}, ...quoting(error.message)));
  }
  if (scenario.trim()) box.append(h("details", {}, h("summary", {}, "The scenario"), h("pre", {}, scenario)));
  return box;
}

function explain({ line, column, message }: Diagnostic, lines: string[]) {
  const characters = [...(lines[line - 1] ?? "")];
  const [, word = "", rest = ""] = /(\S*)(.*)/.exec(characters.slice(column - 1).join("")) ?? [];
  const quote = h("pre", {}, characters.slice(0, column - 1).join(""), h("mark", {}, word), rest);
  return [h("p", {}, `Line ${line}, column ${column}: `, ...quoting(message)), characters.length ? quote : ""];
}
