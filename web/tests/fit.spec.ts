// The page on a short laptop screen and on a small phone, and the keyboard's focus.

import type { Locator, Page } from "@playwright/test";
import { expect, screenshot, test } from "./harness";
import { button, chip, open, stage } from "./sandbox";

const box = async (part: Locator) => (await part.boundingBox())!;
const lastBroker = (page: Page) => page.locator(".stage .s-broker").last();

test("every view's name is whole on a tablet", async ({ page }) => {
  await open(page);
  for (const width of [701, 768, 860, 861, 1000, 1024]) {
    await page.setViewportSize({ width, height: 900 });
    expect(await page.locator(".top nav").evaluate((nav) => nav.scrollWidth - nav.clientWidth), `${width} px`).toBe(0);
  }
});

test.describe("at 1366×650", () => {
  test.use({ viewport: { width: 1366, height: 650 } });

  for (const detail of ["Essentials", "Everything"]) {
    test(`${detail} fits without scrolling`, async ({ page }) => {
      await open(page, 12);
      await button(page, detail).click();
      await screenshot(page, `laptop-${detail}`);
      expect(await page.evaluate(() => document.documentElement.scrollHeight)).toBe(650);
      await expect(page.locator(".timeline")).toBeInViewport({ ratio: 1 });
      if (detail === "Everything") await expect(button(page, "Scenario")).toBeInViewport({ ratio: 0.99 });
      const heights = await page.locator(".stage text").evaluateAll((texts: SVGTextElement[]) =>
        texts.map((text) => parseFloat(getComputedStyle(text).fontSize) * text.currentCSSZoom),
      );
      expect(Math.min(...heights)).toBeGreaterThanOrEqual(14);
    });
  }

  test("the time axis stays in sight beside an open panel", async ({ page }) => {
    await open(page, 12);
    await button(page, "Everything").click();
    await button(page, "Events").click();
    const tops = await Promise.all(["Play", "Everything"].map(async (name) => (await button(page, name).boundingBox())!.y));
    expect(Math.abs(tops[0]! - tops[1]!)).toBeLessThan(10);
    await expect(page.locator(".timeline")).toBeInViewport({ ratio: 1 });
  });

  test("both of Compare's stages and captions are above the fold", async ({ page }) => {
    await page.goto("./?view=compare");
    await expect(stage(page)).toHaveCount(2);
    for (const side of await stage(page).all()) await expect(side.locator(".s-broker").first()).toBeInViewport({ ratio: 1 });
    while (!(await button(page, "Replay").isVisible())) {
      await button(page, "Next event").click();
      for (const caption of await page.locator(".caption-text").all()) await expect(caption).toBeInViewport({ ratio: 1 });
    }
  });
});

test.describe("at 360×640", () => {
  test.use({ viewport: { width: 360, height: 640 }, hasTouch: true, isMobile: true });

  for (const detail of ["Essentials", "Everything"]) {
    test(`with ${detail}, the slider shares a screen with the timeline, and no caption covers a broker`, async ({ page }) => {
      await open(page, 12);
      await button(page, detail).tap();
      await page.evaluate(() => scrollTo(0, 0));
      await screenshot(page, `phone-${detail}`);
      const [broker, caption] = [await box(lastBroker(page)), await box(page.locator(".caption"))];
      expect(caption.y).toBeGreaterThanOrEqual(broker.y + broker.height);
      const slider = await box(page.getByRole("slider", { name: "replica.lag.time.max.ms" }));
      expect(slider.y + slider.height - (await box(page.locator(".timeline"))).y).toBeLessThan(640 - 50);
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
    });

    test(`with ${detail}, a tapped message is explained below the whole stage`, async ({ page }) => {
      await open(page, 3.1);
      await button(page, detail).tap();
      await page.getByRole("button", { name: /^From broker 2 to broker 1/ }).tap();
      await expect(page.locator(".message-meaning")).toBeInViewport({ ratio: 1 });
      await expect(stage(page)).toBeInViewport({ ratio: 0.99 });
      const [broker, panel] = [await box(lastBroker(page)), await box(page.locator(".panel"))];
      expect(panel.y).toBeGreaterThanOrEqual(broker.y + broker.height);
      await button(page, "Close the details").tap();
      await expect(page.locator(".message")).toHaveCount(0);
    });
  }

  test("a lesson's panel never covers a broker", async ({ page }) => {
    await page.emulateMedia({ reducedMotion: "reduce" });
    await page.goto("./?view=lessons&lesson=shrink-and-expand");
    while (!(await page.getByText("Your turn").isVisible())) {
      await page.locator(".guide-next").tap();
      await expect(async () => {
        const [broker, panel] = [await box(lastBroker(page)), await box(page.locator(".lesson-side"))];
        expect(panel.y).toBeGreaterThanOrEqual(broker.y + broker.height);
      }).toPass({ timeout: 5_000 });
    }
  });

  test("a double tap on Break opens its menu and adds no fault", async ({ page }) => {
    await open(page, 2);
    const flags = await page.locator(".s-step").count();
    const { x, y, width, height } = await box(page.getByRole("button", { name: /^Break broker 3/i }));
    await page.touchscreen.tap(x + width / 2, y + height / 2);
    await page.touchscreen.tap(x + width / 2, y + height / 2);
    await expect(page.getByRole("dialog")).toBeVisible();
    await expect(page.locator(".s-step")).toHaveCount(flags);
    await page.getByRole("dialog").getByText("Kill", { exact: true }).tap();
    await expect(page.locator(".s-step")).toHaveCount(flags + 1);
  });
});

test("the focus survives cancelling a menu, adding, moving and removing a fault, and undoing all that", async ({ page }) => {
  await open(page, 2);
  const breaker = page.getByRole("button", { name: /broker 2/i }).and(page.locator(".s-button"));
  await breaker.press("Enter");
  await page.keyboard.press("Escape");
  await expect(breaker).toBeFocused();
  await breaker.press("Enter");
  await page.getByRole("dialog").getByRole("button", { name: /^Kill/ }).press("Enter");
  await expect(breaker).toBeFocused();

  await chip(page, "kill 2").focus();
  for (let presses = 0; presses < 3; presses++) await page.keyboard.press("ArrowRight");
  await expect(chip(page, "kill 2")).toBeFocused();
  await page.keyboard.press("Delete");
  await expect(page.locator(".timeline :focus")).toHaveCount(1);

  await button(page, "Undo").focus();
  while (await button(page, "Undo").isEnabled()) await page.keyboard.press("Enter");
  await expect(page.locator(".toolbar :focus")).toHaveCount(1);
});

test("the focus survives answering a question", async ({ page }) => {
  await page.goto("./?view=lessons&lesson=shrink-and-expand");
  while (!(await page.locator(".answer").first().isVisible())) await page.locator(".guide-next").press("Enter");
  await page.locator(".answer").first().press("Enter");
  await expect(page.locator(".guide-next")).toBeFocused();
});
