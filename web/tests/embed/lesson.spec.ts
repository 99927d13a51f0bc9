// Whole lessons, comparisons and minimal figures in another site's page.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Locator } from "@playwright/test";
import { root } from "../../build/paths.js";
import type { IsrLabElement } from "../../embed/js/api";
import { expectAccessible, isrlab, screenshot } from "../harness";
import { CUT, drawn, expect, height, lab, seek, test, time } from "./host";

const UNCLEAN = readFileSync(join(root, "lessons/unclean-election.isr"), "utf8");
const SAID = `${CUT}at 2s say All is well.\nat 12s say Broker 3 is out.\nat 12s highlight 3\n`;

const words = (figure: Locator) => figure.locator(".guide-text:visible");
const position = (figure: Locator) => figure.locator(".guide-count span");
const button = (figure: Locator, name: string) => figure.getByRole("button", { name, exact: true });
const lost = (figure: Locator) => figure.locator("[data-count=lost] dd");

for (const [width, theme] of [[700, "light"], [340, "dark"]] as const) {
  test(`at ${width} px a lesson plays every step of every run, and never changes its height`, async ({ open, page }) => {
    await page.emulateMedia({ reducedMotion: "reduce" });
    await page.setViewportSize({ width: width + 16, height: 1600 });
    const figure = await open(lab(`scene="lessons/unclean-election" theme="${theme}"`, ""));
    const notes = [...UNCLEAN.matchAll(/^at \S+ (say|ask|because) (.*)/gm)];
    await drawn(figure);
    const tall = await height(figure);
    for (const [index, [, verb, line]] of notes.entries()) {
      const [text, ...answers] = line!.split(" | ");
      await expect(position(figure)).toHaveText(`${index + 1} of ${notes.length + 1}`);
      await expect(words(figure)).toHaveText(text!);
      await expect(figure.locator(".caption")).toHaveCount(0);
      await expect(figure.locator(".run-label:visible")).toContainText(index < 4 ? "Run 1 of 2" : "Run 2 of 2");
      expect(await figure.locator(".stage .lit").count()).toBeGreaterThan(0);
      if (verb === "because") await expect(figure.locator(".outcome:visible")).toContainText("Right");
      expect(await height(figure)).toBe(tall);
      await screenshot(figure, `figure-lesson-${width}-${index + 1}`);
      if (index === notes.length - 1) await expect(lost(figure)).toHaveText(/^[1-9]/);
      const right = figure.locator(".answer:visible").nth(answers.findIndex((it) => it[0] === "*"));
      await (verb === "ask" ? right : button(figure, "Next")).click();
    }
    await expect(words(figure)).toContainText("Flip the switch");
    await expect(lost(figure)).toHaveText("0");
    await figure.getByRole("switch").click();
    await expect(lost(figure)).toHaveText(/^[1-9]/);
    await screenshot(figure, `figure-lesson-${width}-turn`);
    await expectAccessible(page);
    expect(await figure.locator("figure").evaluate((it) => it.scrollWidth - it.clientWidth)).toBe(0);
    await button(figure, "Reset").click();
    await expect(lost(figure)).toHaveText("0");
    await button(figure, "Start again").click();
    await expect(position(figure)).toHaveText(/^1 of/);
  });
}

test("a lesson plays to its next step, tells its host, and takes keys only with the focus", async ({ open, page }) => {
  const figure = await open(lab('id="a"', SAID) + lab('id="b"', SAID));
  await expect(words(figure)).toHaveText("All is well.");
  await page.keyboard.press("ArrowRight");
  const told = await figure.evaluateHandle((it: IsrLabElement) => {
    const told: unknown[] = [];
    it.addEventListener("step", ({ detail }) => told.push(detail));
    it.addEventListener("caption", ({ detail }) => told.push(detail.headline));
    it.addEventListener("ended", () => told.push("ended"));
    return told;
  });
  await button(figure, "Next").press("ArrowRight");
  await expect(button(figure, "Skip")).toBeVisible();
  await expect(words(figure)).toHaveText("Broker 3 is out.");
  expect(await time(figure)).toBe(12);
  expect(await told.jsonValue()).toEqual([{ step: 2, count: 3 }, "Broker 3 is out."]);
  await page.keyboard.press("ArrowLeft");
  await expect(words(figure)).toHaveText("All is well.");
  await expect(position(page.locator("#b"))).toHaveText("1 of 3");
});

test("an answer keeps the keyboard in the lesson, and Open in isrlab keeps the step", async ({ open, page }) => {
  await page.emulateMedia({ reducedMotion: "reduce" });
  const figure = await open(lab('scene="lessons/unclean-election" step="2"', ""));
  await figure.getByRole("button", { name: "Yes, it is the only one running" }).press("Enter");
  await expect(figure.locator(".outcome:visible")).toContainText("Not quite");
  await expect(button(figure, "Next")).toBeFocused();
  await page.goto((await figure.getByRole("link", { name: "Open in isrlab" }).getAttribute("href"))!);
  await expect(page.locator(".guide-count span")).toHaveText("3 of 8");
});

test("captions make a lesson, unless the figure is set up or driven as a video", async ({ open, page }) => {
  await page.setViewportSize({ width: 716, height: 8000 });
  const kinds = [
    ["", SAID, 1],
    ["autoplay", UNCLEAN, 1],
    ['mode="lesson" controls="acks"', SAID, 1],
    ['mode="video"', UNCLEAN, 0],
    ["autoplay", SAID, 0],
    ['controls="acks"', SAID, 0],
    ['start="5s"', UNCLEAN, 0],
    ['show="stage"', UNCLEAN, 0],
  ] as const;
  const first = await open(kinds.map(([attributes, text]) => lab(attributes, text)).join(""));
  for (const [index, [attributes, , guides]] of kinds.entries()) {
    await drawn(page.locator("isr-lab").nth(index));
    await expect(page.locator("isr-lab").nth(index).locator(".guide"), attributes).toHaveCount(guides);
  }
  await seek(first, 20);
  await expect(first.locator(".clock")).toHaveText("0:20.0 / 0:30");
  await first.evaluate((it) => it.setAttribute("mode", "lesson"));
  await expect(position(first)).toHaveText("1 of 3");
});

test("a comparison plays both sides on one clock, and its controls change side B", async ({ open, page }) => {
  const text = readFileSync(join(root, "scenes/acks-1-loss.isr"), "utf8");
  const truth = JSON.parse(isrlab(["run", "-", "--json"], text)).producers.app.lost;
  expect(truth).toBeGreaterThan(0);
  const figure = await open(lab('compare="acks=all,min.insync.replicas=2" controls="acks" show="all"', text));
  await expect(figure.getByRole("region", { name: "Side A" })).toContainText("acks=1");
  await expect(figure.getByRole("row", { name: "Records lost" }).getByRole("cell")).toHaveText([`${truth}`, "0", `−${truth}`]);
  await expect(figure.getByRole("region", { name: "Side B" })).toContainText("acks=all");
  await seek(figure, 999);
  await expect(lost(figure)).toHaveText([String(truth), "0"]);
  await screenshot(figure, "figure-comparison");
  await expectAccessible(page);
  await figure.getByRole("group", { name: "acks" }).getByRole("button", { name: "1" }).click();
  await expect(lost(figure)).toHaveText([String(truth), String(truth)]);
  await button(figure, "Reset").click();
  await expect(lost(figure)).toHaveText([String(truth), "0"]);

  const href = (await figure.getByRole("link", { name: "Open in isrlab" }).getAttribute("href"))!;
  await expect((await open(lab(`link="${href}"`, ""))).getByRole("region", { name: "Side B" })).toContainText("acks=all");
  await page.goto(href);
  await expect(page.getByRole("region", { name: "Side B", exact: true })).toContainText("acks=all");
});

test("a bad mode, step or comparison is named", async ({ open, page }) => {
  const faults = {
    'mode="film"': "one of lesson, video",
    'step="0"': "step must be a whole number",
    'compare="acks"': "KEY=VALUE",
    'compare="ack=1"': "did you mean acks?",
    'compare="acks=1" mode="lesson"': "not both",
  };
  await open(Object.keys(faults).map((attributes) => lab(attributes, SAID)).join(""));
  await expect(page.getByRole("alert")).toContainText(Object.values(faults));
});

for (const [width, attributes] of [
  [700, 'show="replicas caption transport"'],
  [700, 'show="replicas transport" controls="replica.lag.time.max.ms"'],
  [340, 'show="replicas transport" controls="acks" theme="dark"'],
] as const) {
  test(`at ${width} px, ${attributes} is under 350 px tall`, async ({ open, page }) => {
    await page.setViewportSize({ width: width + 16, height: 640 });
    const figure = await open(lab(attributes));
    await drawn(figure);
    await seek(figure, 7);
    await expect(figure.locator(".s-broker")).toContainText(["Leader", "Follower", "Lagging"]);
    await expect(figure.locator(".s-watermark").last()).toContainText(/(High watermark|HW) 3/);
    await screenshot(figure, `figure-minimal-${width}-${attributes.length}`);
    expect(await height(figure)).toBeLessThan(350);
  });
}

test("Open in isrlab keeps the partition, and so does a figure made from that link", async ({ open, page }) => {
  const text = "brokers 1,2,3\ntopic orders partitions=3 replication.factor=2\nproducer app\n";
  const figure = await open(lab('partition="orders-2"', text));
  const href = (await figure.getByRole("link", { name: "Open in isrlab" }).getAttribute("href"))!;
  await expect((await open(lab(`link="${href}"`, ""))).locator(".s-header")).toContainText("orders-2");
  await page.goto(href);
  await expect(page.locator(".stage .s-header")).toContainText("orders-2");
});
