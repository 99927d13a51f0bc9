// Operating a whole cluster on the page: moves, procedures, outcomes, plans and long runs.

import type { Locator, Page } from "@playwright/test";
import { expect, test } from "./harness";
import { button, chip, choose, editor, fragment, seek, showText, stage } from "./sandbox";

async function visit(page: Page, text: string, query = "") {
  await page.addInitScript(() => localStorage.setItem("isrlab.1.detail", "everything"));
  await page.goto(`./${query}${fragment(text)}`);
}

const ONE = "duration 60s\ntopic orders replicas=1,2,3 size=20MB\nproducer app rate=2/s\n";
const MANY = `duration 20s
topic orders replicas=1,2,3/2,3,1/3,1,2/1,3,2 min.insync.replicas=2
topic audit replicas=1,2/2,3 min.insync.replicas=2
producer shop topic=orders rate=4/s
producer logger topic=audit partition=1 rate=2/s
`;
const LONG = "duration 2h\ntopic orders replicas=1,2,3\nproducer app rate=500/s\n";
const LARGE = "duration 100s\ntopic orders replicas=1,2,3\nproducer app rate=1100/s\nat 30s kill 1\n";

test("a click moves a replica, and the Move tab times it and slows it", async ({ page }) => {
  await visit(page, ONE);
  await seek(page, 5);
  await choose(page, "Break Broker 3", "Move its replica to a new broker 4");
  await expect(chip(page, "reassign orders-0 1,2,4")).toBeVisible();
  await choose(page, "Operate…", "Time a move, or paste a plan");
  await page.getByLabel("Throttle").fill("fast");
  await expect(page.locator(".moves")).toContainText("Throttle: expected");
  await page.getByLabel("Throttle").fill("1000000");
  await page.getByLabel("Finish within").fill("7 h 30 min");
  await button(page, "Scenario").click();
  await choose(page, "Operate…", "Time a move, or paste a plan");
  await expect(page.locator(".moves")).toContainText("To end within 7 h 30 min");
  await expect(page.locator(".moves")).toContainText("At a throttle of 1 MB/s it takes about 20 s");
  await button(page, "Play it with 1 MB/s").click();
  await seek(page, 12);
  await expect(stage(page)).toContainText("New replica");
  await expect(stage(page)).toContainText("of 20 MB · throttled to 1 MB/s");
  await button(page, "Shell").click();
  await expect(page.getByLabel("Topic listing")).toContainText("Adding Replicas: 4\tRemoving Replicas: 3");
  await seek(page, 50);
  await expect(stage(page)).toContainText("its replica was removed");
});

test("a pasted plan plays, and one that cannot is kept with the reason", async ({ page }) => {
  const plan = (topic: string) =>
    JSON.stringify({ version: 1, partitions: [0, 1, 2, 3].map((partition) => ({ topic, partition, replicas: [2, 3, 4] })) });
  await visit(page, MANY, "?tab=move");
  const box = page.getByLabel("Reassignment plan");
  await box.fill(plan("payments"));
  await button(page, "Execute it at the playhead").click();
  await expect(page.locator(".moves")).toContainText("The scenario has no partition payments-0");
  await expect(box).toHaveValue(plan("payments"));
  await box.fill(plan("orders"));
  await button(page, "Execute it at the playhead").click();
  await expect(page.locator(".moves")).toContainText("into 4 new replicas");
  await expect(page.getByText("The plan for 4 partitions starts")).toBeInViewport();
  await chip(page, "reassign 4 partitions").press("Delete");
  await expect(page.getByText("The plan for 4 partitions starts")).toHaveCount(0);
  await expect(await showText(page)).not.toHaveValue(/reassign/);
});

test("a rolling restart of many partitions leads with its worst, and the table sorts", async ({ page }) => {
  await visit(page, MANY);
  await choose(page, "Operate…", "Rolling restart");
  await expect(page.locator(".summary")).toContainText(/a write waits up to [\d.]+ s, on audit/);
  await expect(stage(page)).toHaveAttribute("aria-label", /^audit-1/);
  await button(page, "Outcomes").click();
  const topics = page.locator(".by-topic tbody th");
  await expect(topics).toHaveText(["audit", "orders"]);
  await button(page, "Elections").click();
  await expect(topics).toHaveText(["orders", "audit"]);
  await expect(page.locator(".s-unwell")).toContainText("below min ISR");
  await page.getByLabel("Partition", { exact: true }).selectOption("orders-0");
  await expect(page).toHaveURL(/partition=orders-0/);
  await page.reload();
  await button(page, "One partition").click();
  await expect(stage(page)).toHaveAttribute("aria-label", /^orders-0/);
});

test("a topic that nothing writes to is not passed off as unharmed", async ({ page }) => {
  const unwritten = MANY.replace(/producer logger.*\n/, "").replace("20s", "2m");
  await visit(page, `${unwritten}at 5s rolling-restart\n`, "?map=outcomes");
  await expect(page.locator(".summary")).toContainText("no write goes to audit");
  await expect(page.getByRole("row", { name: /^audit/ })).toContainText("no writes");
  await button(page, "Add a producer").click();
  await expect(page.locator(".summary")).toContainText(/a write waits up to [\d.]+ s, on audit/);
  await expect(page.locator(".by-topic")).not.toContainText("No write goes");
});

test("the Move tab takes a partition's size, and keeps one that it cannot read", async ({ page }) => {
  await visit(page, `brokers 1 2 3 4\n${ONE}at 5s reassign orders-0 1,2,4 throttle=1MB/s\n`);
  await choose(page, "Operate…", "Time a move, or paste a plan");
  const size = page.getByLabel("Each partition of orders holds");
  await size.fill("lots");
  await size.press("Enter");
  await expect(page.locator(".moves")).toContainText("expected a size such as 800GB");
  await expect(size).toHaveValue("lots");
  await size.fill("800 GB");
  await size.press("Enter");
  await expect(page.locator(".moves")).toContainText("copies 800 GB");
  await expect(await showText(page)).toHaveValue(/size=800GB/);
});

test("a restart that the run cuts short is not passed off as the answer", async ({ page }) => {
  await visit(page, `${MANY}at 5s rolling-restart\n`, "?map=outcomes");
  await expect(page.locator(".summary")).toContainText("has not finished");
  await expect(page.locator(".by-topic")).toContainText("Line 6: the run ends before this rolling restart does");
});

test("a repeating fault has one flag, which moves it whole, and its alerts are rules", async ({ page }) => {
  await visit(page, `${ONE}at 5s slow-leader 1 3s for 5s every 20s until 40s\n`, "?tab=metrics");
  await seek(page, 27);
  await expect(stage(page)).toContainText("B1 gets to a fetch after 3 s");
  await page.getByText("The alerts as Prometheus rules").click();
  await expect(page.getByLabel("Prometheus rules")).toContainText("alert: KafkaUnderReplicatedPartitions");
  await chip(page, "slow-leader 1 3s every 20s").press("ArrowRight");
  await showText(page);
  await expect(editor(page)).toHaveValue(/at 6s slow-leader 1 3s for 5s every 20s until 41s/);
});

test("a long run waits while its view is left, and can be cancelled", async ({ page }) => {
  await visit(page, LONG);
  const progress = page.getByRole("progressbar");
  await progress.waitFor();
  await page.getByRole("navigation").getByText("Lessons").click();
  await page.locator(".tile").first().waitFor();
  const timers = await page.evaluate(async () => {
    const [real, counted] = [window.setTimeout.bind(window), { slices: 0 }];
    Reflect.set(window, "setTimeout", (act: () => void, delay: number) => {
      counted.slices += delay === 0 ? 1 : 0;
      return real(act, delay);
    });
    await new Promise((done) => real(done, 500));
    return counted.slices;
  });
  expect(timers).toBe(0);
  await page.goBack();
  await button(page, "Cancel").click();
  await expect(page.getByText("The run was cancelled.")).toBeVisible();
  await expect(progress).toHaveCount(0);
  await button(page, "Run it").click();
  await expect(progress).toBeVisible();
});

test("a large run is computed again only when a flag or a slider is let go, and a sweep of it waits to be asked", async ({ page }) => {
  await visit(page, LARGE, "?tab=scenario");
  const dragged = async (target: Locator, pixels: number) => {
    const [before, box] = [await editor(page).inputValue(), (await target.boundingBox())!];
    await page.mouse.move(box.x + box.width / 2, box.y + box.height / 3);
    await page.mouse.down();
    await page.mouse.move(box.x + box.width / 2 + pixels, box.y + box.height / 3, { steps: 4 });
    expect(await editor(page).inputValue()).toBe(before);
    await page.mouse.up();
    await expect(editor(page)).not.toHaveValue(before);
    await expect(page.getByRole("progressbar")).toHaveCount(0, { timeout: 60_000 });
    return editor(page).inputValue();
  };
  await chip(page, "kill 1").waitFor({ timeout: 60_000 });
  expect(await dragged(chip(page, "kill 1").locator(".flag"), 100)).toMatch(/at (3\d|4\d)(\.5)?s kill 1/);
  expect(await dragged(page.getByRole("slider", { name: "replica.lag.time.max.ms" }), -40)).toContain("replica.lag.time.max.ms=");
  await page.getByRole("navigation").getByText("Compare").click();
  await expect(button(page, "Run them")).toBeVisible({ timeout: 60_000 });
});
