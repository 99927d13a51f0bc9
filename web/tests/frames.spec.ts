// What a frame makes the browser do. The time that this takes is measured in web/bench.

import { trace } from "../bench/browser.js";
import { expect, test } from "./harness";
import { button, clock, open } from "./sandbox";

test.use({ newcomer: true });

test("playing under one caption does not lay out the whole page for each tick of the clock", async ({ page }) => {
  await open(page, 4);
  await button(page, "Play").click();
  await expect(clock(page)).not.toHaveText("0:04.0");
  const events = await trace(page, () => page.waitForFunction(() => document.querySelector(".clock b")!.textContent! >= "0:07"));
  const layouts = events.filter(({ name }) => name === "Layout");
  expect(layouts.length).toBeGreaterThan(10);
  expect(layouts.filter(({ args }) => !args.beginData?.partialLayout).length).toBeLessThan(5);
});
