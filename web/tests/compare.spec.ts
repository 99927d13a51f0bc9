// One scenario under two sets of settings, and across the values of one.

import type { Page } from "@playwright/test";
import { expect, expectAccessible, isrlab, screenshot, test } from "./harness";
import { button, clock, copyLink, fragment, open, showText } from "./sandbox";

const ALONE = `title The leader is alone, then dies
duration 70s
topic orders replicas=1,2,3 unclean.leader.election.enable=true
producer app
at 5s stop 2,3
at 15s kill 1
at 30s start 2,3
at 50s start 1
`;
const CRASH = "duration 70s\ntopic orders replicas=1,2,3\nproducer app\nat 5s kill 1\n";

const compare = (page: Page, text: string) => page.goto(`./?view=compare${fragment(text)}`);
const outcome = (page: Page, name: string) => page.locator(".outcomes").getByRole("row", { name }).getByRole("cell");
const side = (page: Page, name: string) => page.getByRole("region", { name: `Side ${name}`, exact: true });
const pick = (page: Page, key: string, value: string) => page.getByRole("group", { name: key }).getByText(value, { exact: true }).click();
const swept = (page: Page) => expect(page.locator(".sweep")).toHaveAttribute("aria-busy", "false", { timeout: 90_000 });
const column = (page: Page, index: number) => page.locator(`.sweep tbody tr > :nth-child(${index})`).allTextContents();

test("the first choice replaces the suggestion, and both sides state what differs", async ({ page }) => {
  await page.goto("./?view=compare");
  await expect(page.getByText("a suggestion, until you choose")).toBeVisible();
  await expect(side(page, "A").getByRole("heading")).toContainText("unclean.leader.election.enable=false");
  await pick(page, "min.insync.replicas", "1");
  await expect(button(page, /^Remove /)).toHaveText(["min.insync.replicas=1"]);
  await expect(outcome(page, "Records lost")).toHaveText(["0", "0", "same"]);
  await expect(side(page, "A").getByRole("heading")).toHaveText("Amin.insync.replicas=2");
  await expect(side(page, "B").getByRole("heading")).toHaveText("Bmin.insync.replicas=1");
  await button(page, /^Remove /).click();
  await page.reload();
  await expect(side(page, "B").getByRole("heading")).toHaveText("Bthe same as A");
});

test("a comparison fits in a link, which the command reads too, and copies as Markdown", async ({ page, freshPage }) => {
  await page.goto(`./?view=compare${isrlab(["link", "-", "--at", "20s"], ALONE).trim()}`);
  await pick(page, "min.insync.replicas", "2");
  const link = await copyLink(page);
  const other = await freshPage();
  // The first release's links to a comparison need no query.
  await other.goto(link.replace("?view=compare", ""));
  await expect(outcome(other, "Records lost")).toHaveText(["10", "0", "−10"]);
  await expect(clock(other)).toHaveText("0:20.0");
  expect(isrlab(["compare", link])).toMatch(/Records lost +10 +0 +−10/);
  await page.getByRole("region", { name: "Outcomes" }).getByText("Copy as Markdown").click();
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toContain("| Records lost | 10 | 0 | −10 |");
});

test("a message about side B quotes what was typed as code", async ({ page }) => {
  await compare(page, CRASH);
  await page.getByLabel("Its value on side B").fill("soon");
  await button(page, "Set").click();
  await expect(side(page, "B").locator("code").last()).toHaveText("soon");
  await expect(page.locator(".compare")).not.toContainText("`");
});

test("a side that cannot run shows no figures, and its controls stay", async ({ page }) => {
  await compare(page, ALONE.replace("producer app", "producer app enable.idempotence=true"));
  await pick(page, "acks", "1");
  await expect(side(page, "B")).toContainText(/Side B cannot run: .*idempotence/);
  await expect(side(page, "B").locator(".scene")).toHaveCount(0);
  await expect(outcome(page, "Records lost")).toHaveText(["10", "–", "–"]);
  await expect(page.locator(".plots g.side-B")).toHaveCount(0);
  await screenshot(page, "compare-refused");
  await pick(page, "acks", "all");
  await expect(outcome(page, "Records lost")).toHaveText(["10", "10", "same"]);
});

test("with a typo in the text, neither side shows figures", async ({ page }) => {
  await open(page);
  await (await showText(page)).fill("topik");
  await button(page, "Compare").click();
  await expect(page.getByRole("alert")).toContainText("Line 1 of the scenario");
  await expect(page.locator(".outcomes")).toHaveCount(0);
  await button(page, "Show the text").click();
  await expect(await showText(page)).toHaveValue("topik");
});

test("any modelled setting can be compared and swept, as the command does", async ({ page, freshPage }) => {
  await compare(page, CRASH);
  await page.getByRole("combobox", { name: "Any other setting" }).selectOption("broker.session.timeout.ms");
  const value = page.getByRole("combobox", { name: "Its value on side B" });
  await expect(value).toHaveValue("9s");
  await value.fill("3000");
  await value.press("Enter");
  await expect(side(page, "B").getByRole("heading")).toHaveText("Bbroker.session.timeout.ms=3s");
  await expect(outcome(page, "Time without writes").last()).toHaveClass("good");

  await page.getByRole("combobox", { name: "Setting to sweep" }).selectOption("broker.session.timeout.ms");
  await page.getByRole("textbox", { name: "Values to sweep" }).pressSequentially("3s 9s, soon, 30s\n");
  const other = await freshPage();
  await other.goto(await copyLink(page));
  await swept(other);
  await expect(other.locator(".sweep")).toContainText("An upright line marks A's own, 9s, and B's own, 3s.");
  await expect(other.locator(".sweep")).toContainText(/1 run left out.*soon/);
  const table = isrlab(["compare", "-", "--sweep", "broker.session.timeout.ms=3s,9s,soon,30s"], CRASH);
  expect(await column(other, 2)).toEqual(table.trim().split("\n").slice(1).map((line) => line.split(/ {2,}/)[1]));
});

test("a longer lag limit is a longer wait, and a short one costs ISR shrinks", async ({ page }) => {
  await compare(page, "duration 120s\ntopic orders replicas=1,2,3\nproducer app\nat 2s pause 2\nat 4s resume 2\nat 10s cut 1 3");
  await swept(page);
  await expect(page.locator(".plots b")).toContainText(["ISR shrinks", "Elections"]);
  const [waits, shrinks] = [(await column(page, 2)).map(parseFloat), (await column(page, 8)).map(parseFloat)];
  expect(waits).toHaveLength(15);
  expect(waits[9]! >= 10 && waits[9]! <= 18 && waits[14]! >= 60 && waits[14]! <= 93, String(waits)).toBe(true);
  expect(shrinks[0]).toBeGreaterThan(shrinks[9]!);
  await page.getByText("As a table").click();
  await expect(page.locator(".sweep").getByText("Copy as Markdown")).toBeVisible();
});

test("a choice changes the topic on the stage alone", async ({ page }) => {
  await page.goto(`./?view=compare&partition=b-0${fragment("duration 5s\ntopic a\ntopic b\nproducer p topic=a\nproducer q topic=b")}`);
  await pick(page, "acks", "1");
  await expect(button(page, /^Remove /)).toHaveText(["q:acks=1"]);
});

for (const [look, width, height, colorScheme] of [
  ["laptop", 1366, 650, "light"],
  ["laptop", 1366, 650, "dark"],
  ["phone", 360, 640, "dark"],
] as const) {
  test(`it fits a ${look}, ${colorScheme}`, async ({ page }) => {
    await page.setViewportSize({ width, height });
    await page.emulateMedia({ colorScheme });
    await page.goto(`./?view=compare${isrlab(["link", "scenes/opening.isr", "--at", "30s"]).trim()}`);
    await swept(page);
    await screenshot(page, `compare-${look}-${colorScheme}-fold`);
    await screenshot(page.locator("#app"), `compare-${look}-${colorScheme}`);
    for (const part of look === "laptop" ? await page.locator(".compare-side .stage, .outcomes").all() : []) {
      await expect(part).toBeInViewport({ ratio: 0.75 });
    }
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
    await expectAccessible(page);
  });
}
