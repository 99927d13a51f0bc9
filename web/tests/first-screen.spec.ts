// What a newcomer meets: the essentials, the still while the page loads, presenting, and the manual.

import type { Page } from "@playwright/test";
import { expect, expectAccessible, screenshot, test } from "./harness";
import { button, clock, seek, stage, title } from "./sandbox";

test.use({ newcomer: true });

const slider = (page: Page) => page.getByRole("slider", { name: "replica.lag.time.max.ms" });
const toggle = (page: Page) => page.getByRole("switch", { name: "unclean.leader.election.enable" });

test("the page opens on the essentials, and one remembered switch shows everything", async ({ page }) => {
  await page.goto("./");
  await expect(stage(page)).toBeVisible();
  await expect(page.getByText("Watch Kafka copy each record")).toBeInViewport();
  for (const control of [button(page, "Start here"), slider(page), toggle(page)]) await expect(control).toBeInViewport();
  const more = [button(page, "Scenario"), button(page, "Add"), page.getByRole("group", { name: "acks" })];
  for (const control of more) await expect(control).toHaveCount(0);
  await expect(page.locator(".stage .s-controller")).toHaveCount(0);
  await expectAccessible(page);

  await button(page, "Everything").click();
  await expect(button(page, "Everything")).toBeFocused();
  await page.reload();
  for (const control of more) await expect(control).toBeVisible();
  await expect(page.locator(".stage .s-controller").first()).toBeVisible();
  await button(page, "Essentials").click();
  await page.reload();
  await expect(button(page, "Start here")).toBeVisible();
});

test("the two settings change how the run ends, and Undo appears once there is something to undo", async ({ page }) => {
  await page.goto("./");
  await expect(page.locator(".ending")).toContainText("Nothing lost");
  await expect(button(page, "Undo")).toHaveCount(0);
  await toggle(page).click();
  await expect(page.locator(".ending")).toContainText(/\d+ acknowledged records lost/);
  await button(page, "Undo").click();
  await expect(page.locator(".ending")).toContainText("Nothing lost");
});

test("Start here opens the first lesson, and Back returns", async ({ page }) => {
  await page.goto("./");
  await button(page, "Start here").click();
  await expect(title(page)).toContainText("1. ");
  await page.goBack();
  await expect(button(page, "Start here")).toBeVisible();
});

test("Why opens among the essentials, and can be closed", async ({ page }) => {
  await page.goto("./");
  await seek(page, 25);
  await button(page, "Why?").click();
  await expect(page.getByRole("heading", { name: "Because" })).toBeInViewport();
  await button(page, "Close the details").click();
  await expect(page.getByRole("region", { name: "Details" })).toHaveCount(0);
  await button(page, "Why?").click();
  await page.keyboard.press("Escape");
  await expect(page.getByRole("region", { name: "Details" })).toHaveCount(0);
});

test("Embed starts from the essentials, and a still from the moment on screen", async ({ page }) => {
  await page.goto("./");
  await seek(page, 25);
  await button(page, "Embed").click();
  await expect(page.getByLabel("Text to paste")).toHaveValue(/<isr-lab[^>]* draw="essentials"/);
  await button(page, "SVG").click();
  const preview = page.locator(".embed-preview isr-lab");
  await expect(preview.locator(".clock b")).toHaveText("0:25.0");
  await expect(preview.getByRole("button", { name: "Play", exact: true })).toBeVisible();
  await page.getByLabel("draw").selectOption("the sequence diagram");
  await expect(page.getByRole("img", { name: "The sequence diagram" })).toBeVisible();
});

for (const [width, height] of [[1366, 650], [1920, 1000], [800, 1100], [360, 640]] as const) {
  test(`at ${width}×${height} the stage is there before the wasm, and does not jump when that comes`, async ({ page }) => {
    await page.setViewportSize({ width, height });
    await page.emulateMedia({ reducedMotion: "reduce" });
    let release = () => {};
    const held = new Promise<void>((resolve) => (release = resolve));
    await page.route("**/*.wasm", (route) => held.then(() => route.continue()));
    await page.goto("./", { waitUntil: "commit" });
    const boxes = () =>
      page.locator(".stage-card .s-broker:visible").evaluateAll((brokers) =>
        brokers.flatMap((broker) => {
          const { x, y, width, height } = broker.getBoundingClientRect();
          return [x, y, width, height];
        }),
      );
    await expect.poll(async () => (await boxes()).length).toBe(12);
    const before = await boxes();
    await screenshot(page, `loading-${width}`);
    release();
    await expect(button(page, "Play")).toBeVisible();
    const after = await boxes();
    expect(Math.max(...after.map((value, index) => Math.abs(value - before[index]!)))).toBeLessThan(3);
  });
}

test("a link to another scenario is not preceded by the opening scene's picture", async ({ page }) => {
  await page.route("**/*.wasm", () => {});
  await page.goto("./?view=lessons", { waitUntil: "commit" });
  await expect(page.locator("#loading")).toBeVisible();
  await expect(page.locator(".still:visible")).toHaveCount(0);
});

test("no frame between the still and the live stage is without brokers", async ({ page }) => {
  await page.addInitScript(() => {
    const seen: boolean[] = [];
    const look = () => {
      const hasBrokers = document.querySelector(".s-broker") !== null;
      if (hasBrokers !== (seen.at(-1) ?? false)) seen.push(hasBrokers);
      requestAnimationFrame(look);
    };
    look();
    Object.assign(window, { seen });
  });
  await page.goto("./");
  await expect(button(page, "Pause")).toBeVisible();
  expect(await page.evaluate("seen")).toEqual([true]);
});

test("presenting shows the stage and its caption alone and large, until Escape", async ({ page }) => {
  await page.goto("./");
  await seek(page, 25);
  const width = async () => (await stage(page).boundingBox())!.width;
  const usual = await width();
  await button(page, "Present").click();
  await expect.poll(width).toBeGreaterThan(usual * 1.25);
  await expect(page.locator(".caption")).toBeInViewport({ ratio: 1 });
  for (const part of [".top", ".side", ".timeline", ".introduction"]) await expect(page.locator(part)).toBeHidden();
  await page.keyboard.press("ArrowRight");
  await expect(clock(page)).not.toHaveText("0:25.0");
  await page.reload();
  await expect(button(page, "Stop presenting")).toBeAttached();
  await page.keyboard.press("Escape");
  await expect(page.locator(".side")).toBeVisible();
});

test("the keys are listed, and closing the list gives the focus back", async ({ page }) => {
  await page.goto("./");
  await button(page, "Keys").press("Enter");
  await expect(page.getByRole("dialog", { name: "Keys" })).toContainText("Play or pause");
  await page.keyboard.press("Escape");
  await expect(button(page, "Keys")).toBeFocused();
});

test("the manual is in the site, and each of its links and pictures leads somewhere", async ({ page: lab, request }) => {
  await lab.goto("./");
  const [page] = await Promise.all([lab.context().waitForEvent("page"), lab.getByRole("link", { name: "Manual" }).click()]);
  await expect(page.getByRole("navigation", { name: "Manual" })).toBeVisible();
  const pages = await page.locator("nav a").evaluateAll((links: HTMLAnchorElement[]) => links.map((link) => link.href));
  expect(pages.length).toBeGreaterThan(10);
  const targets = new Set<string>();
  for (const address of pages) {
    await page.goto(address);
    const found = await page.locator("main :is(a, img)").evaluateAll((all) =>
      all.map((it) => (it as HTMLAnchorElement).href ?? (it as HTMLImageElement).src),
    );
    found.filter((url) => url.startsWith(new URL(address).origin)).forEach((url) => targets.add(url));
  }
  await expectAccessible(page);
  for (const target of targets) {
    const [response, anchor] = [await request.get(target), new URL(target).hash.slice(1)];
    expect(response.ok(), target).toBe(true);
    if (anchor) expect((await response.text()).includes(`id="${anchor}"`), target).toBe(true);
  }
  await page.getByRole("link", { name: "Open the lab" }).click();
  await expect(stage(page)).toBeVisible();
});
