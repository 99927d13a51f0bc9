// What the page does for someone who writes a lesson or a report: warnings, tables, and the time of day.

import type { Page } from "@playwright/test";
import { expect, isrlab, screenshot, test } from "./harness";
import { button, load } from "./sandbox";

const warnings = (page: Page) => page.locator(".editor-problems .warn");

test("the editor warns of a question with no because, a try with no control, and a false expect below again", async ({ page }) => {
  const lesson = (lines: Record<string, string>) =>
    `duration 9s\ntopic t\n${lines.try}\nat 1s ask Who leads? | *Broker 1 | Broker 2\n${lines.because}\n` +
    `again replicas=2,3\nat 1s expect t-0 leader=2\nagain replicas=3,1\nat 1s expect t-0 leader=${lines.leader}`;
  await page.goto("./");
  await load(page, lesson({ try: "try acks Go on.", because: "", leader: "1" }));
  await expect(warnings(page)).toHaveText([
    /^4:1 this question has no because/,
    /^3:1 the reader gets no control for acks; this scenario has one for replica\.lag/,
    /^9:1 .*leader=1.*found leader=3/,
  ]);
  await screenshot(page, "editor-lesson-warnings");
  await load(page, lesson({ try: "try kafka Go on.", because: "at 2s because It is first.", leader: "3" }));
  await expect(warnings(page)).toHaveCount(0);
});

test("a table copies as Markdown, cell for cell", async ({ page, context }) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.goto("./?view=compare");
  const holder = page.locator(".copyable", { hasText: "Records lost" }).first();
  await expect(holder.getByRole("row", { name: "Records lost" })).not.toContainText("–");
  await holder.getByRole("button", { name: "Copy as Markdown" }).click();
  await expect(holder.getByRole("button", { name: "Copied" })).toBeVisible();
  const rows = await holder.locator("tr").evaluateAll((rows) => rows.map((row) => [...row.children].map((it) => it.textContent)));
  const [heading, ...body] = rows.map((cells) => `| ${cells.join(" | ")} |`);
  const legend = "A: unclean.leader.election.enable=false. B: unclean.leader.election.enable=true.";
  const copied = await page.evaluate(() => navigator.clipboard.readText());
  expect(copied.split("\n")).toEqual([heading, "|---|---|---|---|", ...body, "", legend, ""]);
});

test("a clock line puts the time of day on the axis, the clock and the story", async ({ page }) => {
  const text = "clock 2026-03-05 23:59:48,500\nduration 40s\ntopic orders replicas=1,2,3\nproducer app\nat 15s kill 1\n";
  await page.goto(`./${isrlab(["link", "-", "--at", "15s"], text).trim()}`);
  await expect(page.locator(".clock").first()).toHaveText("00:00:03.5 · 0:15.0 / 0:40");
  await expect(page.locator(".timeline .s-ticks text")).toContainText(["23:59:50", "00:00:00", "00:00:25"]);
  await expect(page.locator(".caption-time")).toHaveText("00:00:03.5");
  await button(page, "Events").click();
  await expect(page.locator(".entries time").first()).toHaveText("23:59:48.5");
  await screenshot(page, "wall-clock");
  await button(page, "Sequence").click();
  await page.locator(".sequence").getByLabel("From").fill("00:00:03");
  await page.keyboard.press("Enter");
  await expect(page.locator(".sequence-body .scene")).toHaveAccessibleName(/from 00:00:03\.0 to 00:00:08\.5/);
  expect(isrlab(["run", "-"], text)).toMatch(/^00:00:03\.5 {2}Broker 1/m);
  expect(isrlab(["run", "-"], text)).not.toMatch(/(?<![:\d])0:\d\d\.\d/);
});
