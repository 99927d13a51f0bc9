// My cluster: pasting, the audit, changing assumptions, and opening what it finds.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import { listing } from "../bench/listing.js";
import { root } from "../build/paths.js";
import { expect, expectAccessible, isrlab, screenshot, test } from "./harness";
import { button, copyLink, count, seek, showText } from "./sandbox";

const DEGRADED = readFileSync(join(root, "crates/import/tests/describe/degraded.txt"), "utf8");
const HEALTHY = readFileSync(join(root, "crates/import/tests/describe/healthy.txt"), "utf8");

const box = (page: Page) => page.getByRole("textbox", { name: "Listings and configuration" });
const region = (page: Page, name: string) => page.getByRole("region", { name, exact: true });
const cells = (page: Page, name: string) => page.getByRole("row", { name: new RegExp(`^${name} `) }).getByRole("cell");

async function paste(page: Page, text: string) {
  await page.goto("./?view=cluster");
  await box(page).fill(text);
  await expect(region(page, "Summary")).toBeVisible();
}

async function example(page: Page) {
  await page.goto("./?view=cluster");
  await button(page, "Try an example").click();
  await page.getByRole("checkbox", { name: "Rack eu-a" }).check();
  await expect(page.getByRole("heading", { name: "Losing rack eu-a" })).toBeVisible();
}

test("the worker is not loaded until there is something to read", async ({ page }) => {
  const requests: string[] = [];
  page.on("request", (request) => requests.push(request.url()));
  await page.goto("./?view=cluster");
  await expect(box(page)).toBeVisible();
  expect(requests.filter((url) => url.includes("worker"))).toEqual([]);
  await box(page).fill(HEALTHY);
  await expect(region(page, "Summary")).toContainText("Only broker 1 is safe to restart right now.");
  expect(requests.filter((url) => url.includes("worker"))).not.toEqual([]);
});

test("its table is the command's audit", async ({ page }) => {
  await paste(page, HEALTHY);
  const { failures, safe_to_restart } = JSON.parse(isrlab(["audit", "-", "--json"], HEALTHY));
  expect(failures).toHaveLength(3);
  for (const { brokers, offline, under_min_isr, single_copy, new_leaders } of failures) {
    const counts = [offline, under_min_isr, single_copy, Object.keys(new_leaders)].map((list) => String(list.length));
    const verdict = safe_to_restart.includes(brokers[0]) ? "Safe" : "Not safe";
    await expect(cells(page, `Broker ${brokers[0]}`)).toHaveText([...counts, verdict]);
  }
});

test("a finding plays on its partition, and the paste is there on return", async ({ page }) => {
  await paste(page, HEALTHY);
  await page.getByRole("listitem").filter({ hasText: "Unclean election is on" }).getByRole("button").click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("clicks-0: Unclean election is on");
  await seek(page, 34);
  await expect(count(page, "lost")).toHaveText(/^[1-9]/);
  await page.goBack();
  await expect(box(page)).toHaveValue(HEALTHY);
  await expect(region(page, "Findings")).toContainText("Replication factor 1");
});

test("a verdict says what it rests on, and the weakest partition can be hunted", async ({ page }) => {
  await paste(page, "Topic: t Partition: 4 Leader: 1 Replicas: 1,2,3 Isr: 1,2,3\n");
  await expect(region(page, "Summary")).toContainText("rests on an assumed min.insync.replicas");
  await button(page, "Find a way to lose data").click();
  await expect(region(page, "Result")).toContainText("With min.insync.replicas=1", { timeout: 60_000 });
});

test("any set of brokers can be lost, and watched", async ({ page }) => {
  await paste(page, HEALTHY);
  for (const name of ["Broker 2", "Broker 3"]) await page.getByRole("checkbox", { name, exact: true }).check();
  const failures = region(page, "Failures");
  await expect(failures.getByRole("heading", { name: "Losing brokers 2 and 3" })).toBeVisible();
  const offline = failures.getByRole("listitem").filter({ hasText: "Offline" }).getByRole("button");
  await expect(offline).toHaveText(["scratch-0", "audit.log-0", "audit.log-1"]);
  await offline.last().click();
  await expect(await showText(page)).toHaveValue(/topic audit\.log replicas=3,2 [^]*at 5s kill 2,3/);
});

test("assumptions and racks can be changed, and a bad one is named and kept", async ({ page }) => {
  await paste(page, HEALTHY);
  const assumed = region(page, "Assumptions");
  await button(page, "3.6").click();
  await expect(assumed).toContainText("Kafka 3.6 is simulated: you chose it.");
  await button(page, "ZooKeeper").click();
  await expect(assumed).toContainText("simulated as KRaft");
  const inTurn = page.getByRole("textbox", { name: "Racks, given to the brokers in turn" });
  await inTurn.fill("east, west");
  await inTurn.press("Enter");
  await expect(cells(page, "Rack east").last()).toHaveText("Outage");
  await button(page, "On brokers").click();
  await expect(cells(page, "Rack east").last()).toHaveText("Quorum lost");

  await page.getByText("Each broker's rack").click();
  const rack = page.getByRole("textbox", { name: "Rack of broker 2" });
  await rack.fill("<b>west");
  await rack.press("Enter");
  await expect(assumed.getByRole("alert")).toContainText("A rack's name has");
  await expect(rack).toHaveValue("<b>west");
  await button(page, "Undo my changes").click();
  await expect(assumed).toContainText("Kafka 4.4 is simulated");
  await expect(rack).toHaveValue("");
  // The box follows the worker's answer, which check() does not wait for.
  const down = page.getByRole("checkbox", { name: "Broker 3 is down" });
  await down.click();
  await expect(down).toBeChecked();
  await expect(region(page, "Findings")).toContainText("Offline now");
});

test("a degraded cluster opens degraded, and its link holds no secret", async ({ page }) => {
  await paste(page, `${DEGRADED}\nacks=1\nssl.key.password=hunter2\n`);
  await expect(region(page, "What was read")).toContainText("Ignored: 1 line");
  await button(page, "Open in the sandbox").click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("My cluster");
  await expect(page.locator(".clock")).toBeVisible();
  const scenario = isrlab(["unlink", await copyLink(page)]);
  expect(scenario).toBe(isrlab(["import", "-"], `${DEGRADED}\nacks=1\n`));
  expect(scenario).toContain("down 2,3");
  expect(await page.evaluate(() => JSON.stringify([{ ...localStorage }, { ...sessionStorage }]))).not.toContain("hunter2");
});

test("what is cut off or not understood is named, and stays in the box", async ({ page }) => {
  await paste(page, `${HEALTHY}\tTopic: late\tPartition: 0\tLeader: 1\tReplicas: 1,`);
  await page.getByRole("list", { name: "Warnings" }).getByRole("button", { name: "Line 13" }).click();
  const selected = await box(page).evaluate((area: HTMLTextAreaElement) => area.value.slice(area.selectionStart, area.selectionEnd));
  expect(selected).toContain("Topic: late");
  await box(page).fill("<img src=x onerror=alert(1)>");
  await expect(page.getByRole("alert")).toContainText("Nothing here describes a Kafka cluster");
  await expect(box(page)).toHaveValue("<img src=x onerror=alert(1)>");
  await expect(region(page, "Summary")).toHaveCount(0);
});

test("files can be chosen or dropped, in any encoding, and removed", async ({ page }) => {
  await page.goto("./?view=cluster");
  const buffer = Buffer.from(`\ufeff${HEALTHY.replaceAll("\n", "\r\n")}`, "utf16le");
  await page.getByLabel("Add files").setInputFiles({ name: "topics.txt", mimeType: "text/plain", buffer });
  await expect(region(page, "Summary")).toContainText("3 brokers, 4 topics, 8 partitions");
  const dataTransfer = await page.evaluateHandle(() => {
    const transfer = new DataTransfer();
    transfer.items.add(new File(["acks=0\n"], "producer.properties"));
    return transfer;
  });
  await box(page).dispatchEvent("drop", { dataTransfer });
  await expect(region(page, "Findings")).toContainText("acks below all");
  await button(page, "Remove producer.properties").click();
  await expect(region(page, "Findings")).not.toContainText("acks below all");
});

test("a listing of 50,000 partitions is pasted past the box, audited and saved", async ({ page }) => {
  await page.goto("./?view=cluster");
  await box(page).evaluate((area, text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", text);
    area.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
  }, listing(100, 50_000));
  await expect(region(page, "Summary")).toContainText("100 brokers, 1,000 topics, 50,000 partitions", { timeout: 100_000 });
  await expect(box(page)).toHaveValue("");
  await screenshot(page, "cluster-large");
  const download = page.waitForEvent("download");
  await button(page, "Save as a scenario").click();
  expect(readFileSync(await (await download).path(), "utf8").match(/^topic /gm)).toHaveLength(1_000);
});

test("a worker that cannot be loaded is reported, and can be tried again", async ({ page, guard }) => {
  guard.allowError(/worker/);
  await page.route("**/worker/worker.js", (route) => route.abort(), { times: 1 });
  await page.goto("./?view=cluster");
  await box(page).fill(HEALTHY);
  await expect(page.getByRole("alert")).toContainText("could not be loaded");
  await button(page, "Try again").click();
  await expect(region(page, "Summary")).toBeVisible();
});

for (const colorScheme of ["light", "dark"] as const) {
  test(`axe-core finds nothing in the ${colorScheme} theme`, async ({ page }) => {
    await page.emulateMedia({ colorScheme });
    await page.goto("./?view=cluster");
    await expect(box(page)).toBeVisible();
    await expectAccessible(page);
    await screenshot(page, `cluster-empty-${colorScheme}`);
    await example(page);
    await box(page).press("Control+End");
    await box(page).pressSequentially("retries=x");
    await expect(page.getByRole("list", { name: "Warnings" })).toBeVisible();
    await page.getByText("Each broker's rack").click();
    await expectAccessible(page);
    await screenshot(page.locator("#app"), `cluster-${colorScheme}`);
  });
}

test.describe("on a phone", () => {
  test.use({ viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true });

  test("it fits", async ({ page }) => {
    await example(page);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
    await expectAccessible(page);
    await screenshot(page.locator("#app"), "cluster-phone");
  });
});
