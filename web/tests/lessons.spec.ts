// The course, the myths and the glossary, as a learner meets them.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import { root } from "../build/paths.js";
import { expect, expectAccessible, screenshot, test } from "./harness";
import { button, clock, copyLink, count, load, seek, showText } from "./sandbox";

const file = (name: string) => readFileSync(join(root, "lessons", name), "utf8");
const names = (list: string) => [...file(list).matchAll(/^= (\S+)/gm)].map((match) => match[1]!);
const COURSE = names("course.txt");
const MYTHS = names("myths.txt").map((name) => `myths/${name}`);

const open = (page: Page, name: string, step = 1) => page.goto(`./?view=lessons&lesson=${name}&step=${step}`);
const words = (page: Page) => page.locator(".guide-text");
const next = (page: Page) => page.locator(".guide-next");
const position = (page: Page) => page.locator(".guide-count span");

for (const name of [...COURSE, ...MYTHS]) {
  test(`${name} plays to its end`, async ({ page }) => {
    // Steps then need no waiting for.
    await page.emulateMedia({ reducedMotion: "reduce" });
    await open(page, name);
    const notes = [...file(`${name}.isr`).matchAll(/^at \S+ (say|ask|because) (.*)/gm)];
    const place = await next(page).boundingBox();
    for (const [index, [, verb, line]] of notes.entries()) {
      const [text, ...answers] = line!.split(" | ");
      await expect(position(page)).toHaveText(`${index + 1} of ${notes.length + 1}`);
      await expect(words(page)).toHaveText(text!);
      if (verb === "because") await expect(page.locator(".outcome")).toContainText("Right");
      expect(await next(page).boundingBox()).toEqual(place);
      if (process.env.ISRLAB_EVERY_STEP) await screenshot(page, `lessons/${name}-${String(index + 1).padStart(2, "0")}`);
      await (verb === "ask" ? page.locator(".answer").nth(answers.findIndex((it) => it[0] === "*")) : next(page)).click();
    }
    await expect(page.getByText("Your turn")).toBeVisible();
    await expect(page.locator(".guide .setting")).toHaveCount(/^try /m.test(file(`${name}.isr`)) ? 1 : 0);
    if (process.env.ISRLAB_EVERY_STEP) await screenshot(page, `lessons/${name}-end`);
  });
}

test("the stage plays to the next step and stops, and a wait can be skipped", async ({ page }) => {
  await open(page, "acks", 2);
  await expect(next(page)).toHaveText("Next");
  await next(page).click();
  await expect(words(page)).toContainText("the leader's machine dies");
  await expect(clock(page)).toHaveText("0:09.0");
  await page.keyboard.press("1");
  await expect(words(page)).toHaveText("You said: The producer sends them again.");
  await button(page, "Skip").click();
  await expect(clock(page)).toHaveText("0:23.0");
  await expect(page.locator(".outcome")).toHaveText("Not quite. The answer: They are gone.");
});

test("a question hides the future", async ({ page }) => {
  const leads = page.locator(".timeline .s-span title", { hasText: /leader/i });
  await open(page, "acks", 3);
  await expect(page.locator(".answer")).toHaveCount(3);
  const before = await leads.count();
  await expect(page.locator(".timeline")).not.toContainText("lost");
  await open(page, "acks", 4);
  await expect(page.locator(".outcome")).toBeVisible();
  expect(await leads.count()).toBeGreaterThan(before);
  await expect(page.locator(".timeline")).toContainText("lost");
});

test("keys step, and a reload keeps the step", async ({ page }) => {
  await page.emulateMedia({ reducedMotion: "reduce" });
  await open(page, "acks");
  await expect(position(page)).toHaveText(/^1 of/);
  for (const [key, step] of Object.entries({ ArrowRight: 2, PageDown: 3, ArrowLeft: 2, PageUp: 1 })) {
    await expect(next(page)).not.toHaveText("Skip");
    await page.keyboard.press(key);
    await expect(position(page)).toHaveText(new RegExp(`^${step} of`));
  }
  await expect(next(page)).toHaveText("Next");
  await page.keyboard.press("PageDown");
  await expect(page).toHaveURL(/step=2/);
  await page.reload();
  await expect(position(page)).toHaveText(/^2 of/);
});

test("the reader's change reruns the lesson, and no caption of the author's outlives it", async ({ page }) => {
  await open(page, "acks", 99);
  await expect(count(page, "lost")).toHaveText("5");
  await button(page, "all").click();
  await expect(count(page, "lost")).toHaveText("0");
  await button(page, "Break it further in the sandbox").click();
  await expect(await showText(page)).toHaveValue(/acks=all/);
  await expect(await showText(page)).not.toHaveValue(/ say /);
});

test("progress is kept, and Back returns to the course", async ({ page }) => {
  await page.goto("./?view=lessons");
  await expect(page.locator(".tile")).toHaveCount(COURSE.length);
  await page.getByRole("link", { name: /^Start/ }).click();
  await expect(page.getByRole("heading", { level: 1 })).toContainText("1. Leader");
  await page.goBack();
  await expect(page.locator(".tile")).toHaveCount(COURSE.length);
  await open(page, COURSE[0]!, 99);
  await button(page, "Next lesson").click();
  await expect(page.getByRole("heading", { level: 1 })).toContainText("2. The high watermark");
  await page.goto("./?view=lessons");
  await expect(page.getByText(`1 of ${COURSE.length} finished`)).toBeVisible();
  await expect(page.getByRole("link", { name: "Continue: The high watermark" })).toBeVisible();
  await button(page, "Reset").click();
  await expect(page.getByRole("link", { name: /^Start/ })).toBeVisible();
});

test("a term in the sandbox leads to its meaning and its lesson", async ({ page }) => {
  await page.goto("./");
  await seek(page, 12);
  await page.locator(".caption .term", { hasText: "ISR" }).first().click();
  await expect(page.getByRole("dialog")).toContainText("keeping up with the leader");
  await button(page, "See it in a lesson").click();
  await expect(page.getByRole("heading", { level: 1 })).toContainText("The ISR shrinks and expands");
});

test("looking up a term leaves the lesson as it was", async ({ page }) => {
  await open(page, "acks", 3);
  await page.locator(".answer").nth(1).click();
  await page.locator(".outcome").waitFor();
  await next(page).click();
  await page.locator(".guide .term").click();
  await page.keyboard.press("Escape");
  await button(page, "Back").click();
  await expect(page.locator(".outcome")).toContainText("Right");
});

test("the counts tell the errors that were retried from those that the application saw", async ({ page }) => {
  for (const [step, seen] of [[3, "NotEnoughReplicas"], [7, "none: all retried"]] as const) {
    await open(page, "not-enough-replicas", step);
    await expect(page.locator(".reading b")).toHaveText(seen);
  }
});

test("one's own scenario plays and travels as a lesson, and its markup stays text", async ({ page, freshPage }) => {
  await page.goto("./");
  await load(page, "title <i>Mine</i>\ntopic t\nat 0s say <b>ISR</b>\nat 0.1s say No.\nat 0.1s expect t-0 leader=3");
  await button(page, "Lessons").click();
  await page.getByRole("link", { name: "Play it as a lesson" }).click();
  const other = await freshPage();
  await other.goto(await copyLink(page));
  await expect(other.getByRole("heading", { level: 1 })).toHaveText("<i>Mine</i>");
  await expect(words(other)).toHaveText("<b>ISR</b>");
  await next(other).click();
  await expect(other.locator(".guide-body")).toContainText("line 4 is left out");
});

test("an unknown lesson and a failed fetch say so", async ({ page, guard }) => {
  await open(page, "constructor");
  await expect(page.getByRole("alert")).toHaveText("There is no lesson called “constructor”.");
  guard.allowError(/Failed to load resource/);
  await page.route("**/lessons/all.json", (route) => route.fulfill({ status: 404 }), { times: 1 });
  await open(page, "acks");
  await button(page, "Try again").click();
  await expect(position(page)).toHaveText(/^1 of/);
});

for (const [look, width, colorScheme] of [
  ["desktop", 1440, "light"],
  ["phone", 360, "dark"],
] as const) {
  test(`lists and lessons are accessible and fit a ${look}`, async ({ page }) => {
    await page.setViewportSize({ width, height: width > 400 ? 900 : 740 });
    await page.emulateMedia({ colorScheme });
    const places = { course: "", myths: "myths", glossary: "glossary", ask: "acks&step=3", turn: "acks&step=99" };
    for (const [name, place] of Object.entries(places)) {
      await page.goto(`./?view=lessons&lesson=${place}`);
      await expect(page.locator(".tile, .myth, .terms dt, .guide-text").first()).toBeVisible();
      await screenshot(page, `lessons-${look}-${name}`);
      await expectAccessible(page);
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(width);
    }
  });
}
