// What is downloaded before the first frame. These need a release build.

import { gzipSync } from "node:zlib";
import type { Page } from "@playwright/test";
import { expect, test } from "./harness";
import { button, clock, stage, title } from "./sandbox";

/** In kB, gzipped. Lower them when a size falls; docs/performance.md has the aims. */
const MOST = { page: 574, figure: 522 };

test.use({ newcomer: true });

async function kilobytesToOpen(page: Page, address: string) {
  const bodies: Promise<Buffer>[] = [];
  page.on("response", (response) => bodies.push(response.body()));
  await page.goto(address);
  await expect(stage(page)).toBeVisible();
  const sizes = (await Promise.all(bodies)).map((body) => gzipSync(body, { level: 9 }).length);
  return sizes.reduce((sum, size) => sum + size) / 1000;
}

test("the page's first download has not grown", async ({ page }) => {
  expect(await kilobytesToOpen(page, "./")).toBeLessThanOrEqual(MOST.page);
});

test("a figure's first download has not grown", async ({ page }) => {
  const body = '<script type="module" src="isrlab/isrlab.js"></script><isr-lab>topic orders replicas=1,2,3</isr-lab>';
  await page.route("**/article.html", (route) => route.fulfill({ contentType: "text/html", body }));
  expect(await kilobytesToOpen(page, "article.html")).toBeLessThanOrEqual(MOST.figure);
});

test("a view that cannot be loaded says so, and can be tried again", async ({ page, guard }) => {
  guard.allowError(/Failed to (load|fetch)/);
  await page.goto("./");
  await expect(stage(page)).toBeVisible();
  await page.route("**/*.wasm", (route) => route.abort());
  await button(page, "Start here").click();
  await expect(page.getByRole("alert")).toContainText("could not be loaded");
  await page.unroute("**/*.wasm");
  await button(page, "Try again").click();
  await expect(title(page)).toContainText("1. ");
});

test("a menu that cannot be loaded says so, and the run plays on", async ({ page, guard }) => {
  guard.allowError(/Failed to (load|fetch)/);
  await page.goto("./");
  await expect(stage(page)).toBeVisible();
  await page.route("**/*.wasm", (route) => route.abort());
  await button(page, "Scenes").click();
  await expect(page.getByRole("alert")).toBeInViewport({ ratio: 1 });
  await expect(clock(page)).not.toHaveText(await clock(page).innerText());
  await page.unroute("**/*.wasm");
  await button(page, "Try again").click();
  await expect(page.getByRole("dialog", { name: "Scenes" })).toBeVisible();
});
