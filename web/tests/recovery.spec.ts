// Beyond one cluster: the stage with a standby and a backup, what a run cost, and the Recovery view.

import { readFileSync } from "node:fs";
import type { Page } from "@playwright/test";
import { expect, expectAccessible, isrlab, test } from "./harness";
import { button, choose, clock, copyLink, count, fragment, open, seek, showText, stage } from "./sandbox";

const MIRRORED = `duration 40s
topic orders replicas=1,2,3
standby brokers=11,12,13
mirror mm
backup vault
producer app rate=1/s
consumer reader group.id=billing
`;
const LOST_REGION = `${MIRRORED}at 8s kill mm\nat 10s poweroff region:primary\nat 20s failover\n`;
const VIEW = "./?view=recovery&rate=5";

const finding = (page: Page, id: string) => page.locator(`[data-finding="${id}"] dd`);
const cell = (page: Page, name: string) => page.locator(`[data-cell="${name}"] button`);
const box = (page: Page, name: string) => stage(page).locator(".s-client", { hasText: name });
const chosen = (page: Page) => page.getByRole("region", { name: "The chosen run" });

test.beforeEach(({ page }) => page.emulateMedia({ reducedMotion: "reduce" }));

test("both clusters are on the stage, the application moves, and the counts are its own", async ({ page }) => {
  await page.goto(`./${fragment(LOST_REGION)}`);
  await seek(page, 9);
  await expect(stage(page)).toHaveAttribute("aria-label", /Standby, primary.orders-0.*MirrorMaker mm: down.*holds 9 records/);
  await expect(stage(page).locator(".s-record.warn text")).toHaveText(["r8"]);
  await expect(count(page, "acked")).toHaveText("9");
  const before = await box(page, "Producer app").boundingBox();
  await seek(page, 30);
  await expect(box(page, "Producer app")).toContainText("writes to B1");
  expect((await box(page, "Producer app").boundingBox())!.y).toBeGreaterThan(before!.y + 100);
  await expect(count(page, "lost")).toHaveText("2");
  await expect(finding(page, "point")).toContainText("2 acknowledged records");
  await expect(finding(page, "time")).toContainText("Writes stop for 10.");
  await expect(finding(page, "reads")).toContainText("8 records read twice");
  await expectAccessible(page);

  await button(page, "Replicas up close").click();
  await expect(stage(page).locator(".s-controller")).toBeVisible();
  await expect(page).toHaveURL(/close=1/);
  await expect(page.getByRole("combobox", { name: "Partition" }).locator("option")).toHaveText(["orders-0", "primary.orders-0"]);
});

test("the stage's buttons bring a disaster and the way back", async ({ page }) => {
  await page.goto(`./${fragment("duration 40s\ntopic orders replicas=1,2,3\nproducer app rate=1/s\n")}`);
  await choose(page, "Add", "A standby cluster");
  await choose(page, "Add", "A backup");
  await seek(page, 10);
  await choose(page, "Disasters and recovery: the primary", "Delete the topic");
  await expect(stage(page)).toContainText("orders-0 is gone");
  await seek(page, 12);
  await choose(page, "Break backup vault", "Restore all of it");
  await seek(page, 25);
  await choose(page, "Disasters and recovery: the primary", "Lose the region");
  await seek(page, 28);
  await choose(page, "Disasters and recovery: the standby", "Fail over");
  await expect(await showText(page)).toHaveValue(/delete-topic orders[^]*restore vault[^]*region:primary[^]*failover/);
  await expect(page.locator(".problem")).toHaveCount(0);
});

test("any run says what it cost when asked", async ({ page }) => {
  await open(page);
  await expect(finding(page, "point")).toHaveCount(0);
  await button(page, "Cost").click();
  await expect(finding(page, "time")).toContainText("Writes stop for");
});

test("a figure shows both clusters", async ({ page }) => {
  const body = `<script type="module" src="isrlab/isrlab.js"></script><isr-lab>${MIRRORED}</isr-lab>`;
  await page.route("**/article.html", (route) => route.fulfill({ contentType: "text/html", body }));
  await page.goto("article.html");
  await expect(stage(page)).toHaveAttribute("aria-label", /Primary, orders-0.*Standby.*MirrorMaker mm.*Backup vault/);
});

test("a cell is a run that can be watched, and Back and reload keep the table", async ({ page }) => {
  await page.goto(VIEW);
  await expect(page.getByText("backups here are a generic model")).toBeVisible();
  await cell(page, "backups deleted").click();
  await page.getByRole("combobox", { name: "The backup copies" }).selectOption("all the time");
  await expect(cell(page, "backups deleted")).toContainText("Nothing lost");
  await expect(chosen(page)).toContainText("restores the backup");
  const told = await finding(page, "time").innerText();
  expect(await copyLink(page)).toMatch(/\?view=recovery&design=backups&disaster=deleted&rate=5&every=0$/);

  await button(page, "Watch").click();
  await expect(clock(page)).toHaveText("1:37.0");
  await expect(box(page, "Backup vault")).toBeVisible();
  await expect(finding(page, "time")).toHaveText(told);
  for (const step of [() => page.goBack(), () => page.reload()]) {
    await step();
    await expect(cell(page, "backups deleted")).toHaveAttribute("aria-pressed", "true");
    await expect(page.getByRole("combobox", { name: "The backup copies" })).toHaveValue("all the time");
    await expect(finding(page, "time")).toHaveText(told);
  }
});

test("every cell gets its answer, and a saved scenario passes as a test", async ({ page }) => {
  test.slow();
  await page.goto(VIEW);
  await page.getByText("Make it a test in CI").click();
  await expect(page.getByRole("textbox", { name: "Expect lines" })).toHaveValue(/expect orders write_outage_ms<=6\d000/);
  const [download] = await Promise.all([page.waitForEvent("download"), button(page, "Save the scenario").click()]);
  const text = readFileSync(await download.path(), "utf8");
  expect(text).toContain("# The operator moves the clients to the standby.");
  expect(isrlab(["check", await download.path()])).toContain("3 expectations held");
  await expect(page.getByText("Running…")).toHaveCount(0, { timeout: 120_000 });
  await expect(cell(page, "zones region")).toContainText("Writes do not resume");
  await expect(cell(page, "mirror retention")).toContainText("10 GB lost");
  await expectAccessible(page);
});

test("a phone shows one design at a time, and a value that is not on offer is reported", async ({ page }) => {
  await page.setViewportSize({ width: 360, height: 640 });
  await page.goto(`${VIEW}&size=<b>7`);
  await expect(page.getByRole("alert")).toContainText("size=<b>7, which is not on offer");
  await page.getByRole("combobox", { name: "Design" }).selectOption("Three regions");
  await expect(page.locator("[data-cell]:visible")).toHaveCount(6);
  await cell(page, "regions zone").click();
  await expect(button(page, "Watch")).toBeInViewport();
  await expect(chosen(page).getByRole("heading")).toHaveText("Three regions: zone lost");
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
});
