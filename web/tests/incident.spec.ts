// The Incident view: logs in, and a timeline, findings, a replay and a link out.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import { root } from "../build/paths.js";
import { expect, expectAccessible, isrlab, screenshot, test } from "./harness";
import { button, copyLink } from "./sandbox";

const excerpt = (name: string) => readFileSync(join(root, "crates/incident/tests/excerpts", `${name}.log`), "utf8");
const KRAFT = excerpt("11-compose-4x-fenced-under-min-isr");
const box = (page: Page) => page.getByRole("textbox", { name: "Logs", exact: true });
const region = (page: Page, name: string) => page.getByRole("region", { name, exact: true });

async function example(page: Page) {
  await page.goto("./?view=incident");
  await button(page, "Try an example").click();
  await expect(region(page, "Findings")).toContainText("Broker 1 truncated offsets", { timeout: 30_000 });
}

async function saved(page: Page, label: string) {
  const download = page.waitForEvent("download");
  await button(page, label).click();
  return readFileSync(await (await download).path(), "utf8");
}

test("the example has findings, marks that lead to their lines, and a replay that agrees", async ({ page }) => {
  await example(page);
  await expect(region(page, "Replay")).toContainText("in the same order");
  await expect(page.locator(".logged")).toBeVisible();
  await screenshot(page, "incident");
  await page.getByRole("button", { name: "Broker 1 truncates orders-0" }).click();
  await expect(region(page, "Lines")).toContainText("Truncating to offset");
  await expect(region(page, "Lines")).toContainText(/broker-1\.log\.gz:\d+/);
  await expectAccessible(page);
  await button(page, "Zoom in").click();
  await expect(page.getByRole("button", { name: "Broker 3 is shutting down" })).toHaveCount(0);
  await expect(page.getByRole("button", { name: "Broker 1 truncates orders-0" })).toBeVisible();
  await button(page, "Reset").click();
  await expect(page.getByRole("button", { name: "Broker 3 is shutting down" }).first()).toBeVisible();
});

test("on a phone the lines open in sight", async ({ page }) => {
  await page.setViewportSize({ width: 360, height: 640 });
  await example(page);
  await button(page, "Show the lines").first().click();
  await expect(region(page, "Lines")).toBeInViewport({ ratio: 1 });
});

test("what if opens Compare, and Back finds the logs still there", async ({ page }) => {
  await example(page);
  await button(page, "acks=all").click();
  await expect(page).toHaveURL(/view=compare/);
  expect(isrlab(["unlink", await copyLink(page)])).toContain("stop 3  # logged");
  await page.goBack();
  await region(page, "Findings").getByRole("button", { name: "Show the lines" }).first().click();
  await expect(region(page, "Lines").locator("pre").first()).toBeVisible();
  await expect(page.locator(".logged")).toBeVisible();
});

test("a link opens the incident elsewhere, and it and the postmortem hold no line or address", async ({ page }) => {
  await example(page);
  const [findings, link] = [await region(page, "Findings").innerText(), await copyLink(page)];
  const [draft, picture] = [await saved(page, "Save a postmortem draft"), await saved(page, "Save timeline.svg")];
  expect(draft).toContain("](<timeline.svg>)");
  expect(picture).toMatch(/^<svg /);
  for (const text of [isrlab(["unlink", link]), draft, picture]) expect(text).not.toMatch(/10\.77\.|\/var\/lib|\.log\b/);
  expect(isrlab(["incident", link])).toContain("Broker 1 truncated offsets");
  await page.goto("about:blank");
  await page.goto(link);
  await expect(region(page, "Findings")).toHaveText(findings, { useInnerText: true, timeout: 30_000 });
  await region(page, "Findings").getByRole("button", { name: "Show the lines" }).first().click();
  await expect(region(page, "Lines")).toContainText("A link holds what the lines say");
});

test("text that is no log is refused and kept, and logs of ZooKeeper's time get no replay", async ({ page }) => {
  await page.goto("./?view=incident");
  await box(page).fill("Topic: orders");
  await expect(page.getByRole("alert")).toContainText("No line here is a Kafka log record");
  await expect(box(page)).toHaveValue("Topic: orders");
  await box(page).fill(excerpt("01-010-cached-zkversion").replaceAll("(kafka.cluster", "<img src=x> (kafka.cluster"));
  await expect(region(page, "Replay")).toContainText("a replay would be KRaft's");
  await button(page, "Show the lines").first().click();
  await expect(region(page, "Lines")).toContainText("<img src=x>");
  await button(page, "Clear").click();
  await expect(page).toHaveURL(/view=incident$/);
});

test("a long read can be cancelled, and its file stays", async ({ page }) => {
  await page.goto("./?view=incident");
  await box(page).evaluate((area, text) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File(Array(200).fill(new Blob([text.repeat(500)])), "huge.log"));
    area.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
  }, KRAFT);
  await expect(region(page, "Progress")).toContainText("Reading huge.log");
  await button(page, "Cancel").click();
  await expect(page.getByRole("alert")).toContainText("Cancelled");
  await expect(button(page, "Remove huge.log")).toBeVisible();
});

test("logs pasted into My cluster lead here", async ({ page }) => {
  await page.goto("./?view=cluster");
  await page.getByRole("textbox", { name: "Listings and configuration" }).fill(KRAFT);
  await button(page, "Open them as an incident").click();
  await expect(region(page, "Findings")).toContainText("ski-lifts-0 was below min.insync.replicas=2 for 33.3 s");
  await expect(box(page)).toHaveValue(KRAFT);
});

test("neither a verdict with a but nor logs that cannot show harm are green", async ({ page }) => {
  const recorded = (name: string) => readFileSync(join(root, "crates/incident/tests/recorded", `${name}.log`), "utf8");
  await page.goto("./?view=incident");
  await box(page).fill(recorded("freezes-controller"));
  await expect(region(page, "Findings").locator("li.warn")).toContainText("cannot rule them out");
  await box(page).fill(recorded("freezes-controller") + recorded("freezes-broker-3"));
  await expect(region(page, "Replay").locator(".note.warn")).toContainText("in the same order, but", { timeout: 30_000 });
});
