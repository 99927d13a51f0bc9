// A figure is a good guest: it shares, idles, tidies up, and puts up with its host's server.

import type { CDPSession, Page } from "@playwright/test";
import { CUT, drawn, expect, lab, SCRIPT, STRICT_POLICY, test, time } from "./host";

/** Counts the callbacks that the page asks for. */
function countCallbacks() {
  const counter = Object.assign(window, { asked: 0 });
  for (const name of ["requestAnimationFrame", "setTimeout", "setInterval"] as const) {
    const real = window[name] as (...all: unknown[]) => number;
    Object.assign(window, { [name]: (...all: unknown[]) => (counter.asked++, real(...all)) });
  }
}

async function callbacksInAWhile(page: Page) {
  const asked = () => page.evaluate("asked") as Promise<number>;
  const before = await asked();
  await page.waitForTimeout(700);
  return (await asked()) - before;
}

test("twenty share one download, and those off screen do no work", async ({ open, page }) => {
  await page.addInitScript(countCallbacks);
  const downloads: string[] = [];
  page.on("request", (request) => request.url().endsWith(".wasm") && downloads.push(request.url()));
  const first = await open(`${lab("autoplay loop").repeat(20)}<div style="height: 3000px"></div><p id="end">End</p>`);
  await expect.poll(() => time(first)).toBeGreaterThan(0);
  expect(await callbacksInAWhile(page)).toBeGreaterThan(0);
  expect(await page.locator("isr-lab:has(.scene)").count()).toBeLessThanOrEqual(3);

  const last = page.locator("isr-lab").last();
  await last.scrollIntoViewIfNeeded();
  await expect.poll(() => time(last)).toBeGreaterThan(0);
  await page.locator("#end").scrollIntoViewIfNeeded();
  await expect.poll(() => callbacksInAWhile(page)).toBe(0);
  const stopped = await time(first);
  await first.scrollIntoViewIfNeeded();
  await expect.poll(() => time(first)).toBeGreaterThan(stopped);
  expect(downloads).toHaveLength(1);
});

test("a paused figure asks for no frames and sets no timers", async ({ open, page }) => {
  await page.addInitScript(countCallbacks);
  const figure = await open(lab("autoplay"));
  await figure.getByRole("button", { name: "Pause" }).click();
  expect(await callbacksInAWhile(page)).toBe(0);
});

async function liveObjects(page: Page, session: CDPSession) {
  // Closures of the wasm are freed by finalizers, which run between collections.
  for (let round = 0; round < 3; round++) {
    await page.waitForTimeout(100);
    await session.send("HeapProfiler.collectGarbage");
  }
  return session.send("Memory.getDOMCounters");
}

test("adding and removing it 200 times leaks no timers, listeners or nodes", async ({ open, page, context }) => {
  await page.addInitScript(countCallbacks);
  await open("");
  const cycle = (times: number) =>
    page.evaluate(
      async ([text, times]) => {
        for (let count = 0; count < times; count++) {
          const figure = Object.assign(document.createElement("isr-lab"), { textContent: text });
          figure.setAttribute("autoplay", "");
          figure.setAttribute("controls", "acks");
          document.body.append(figure);
          // Every fifth goes before it has been drawn.
          if (count % 5) await new Promise((resolve) => figure.addEventListener("play", resolve));
          figure.remove();
        }
      },
      [CUT, times] as const,
    );
  const session = await context.newCDPSession(page);
  await cycle(5);
  const before = await liveObjects(page, session);
  await cycle(200);
  const after = await liveObjects(page, session);
  expect(after.jsEventListeners).toBeLessThanOrEqual(before.jsEventListeners);
  expect(after.nodes).toBeLessThanOrEqual(before.nodes);
  expect(await callbacksInAWhile(page)).toBe(0);
});

test("a figure that is moved keeps its place", async ({ open }) => {
  const figure = await open(lab());
  await figure.getByRole("button", { name: "Next event" }).click();
  const before = await time(figure);
  await figure.evaluate((it) => document.body.append(it));
  await drawn(figure);
  expect([before > 0, await time(figure)]).toEqual([true, before]);
});

test("it leaves the host's address, scrolling and keys alone", async ({ open, page }) => {
  const figure = await open(`${lab('autoplay controls="rate"')}<div style="height: 3000px"></div>`);
  await drawn(figure);
  const address = page.url();
  await page.evaluate(`keys = []; addEventListener("keydown", (e) => keys.push(e.key + e.defaultPrevented))`);
  await page.keyboard.press("ArrowRight");
  await figure.getByRole("button", { name: "Pause" }).click();
  await figure.getByRole("slider", { name: "write rate" }).press("ArrowRight");
  await page.keyboard.press("/");
  expect(await page.evaluate("keys")).toEqual(["ArrowRightfalse", "/false"]);
  expect([page.url(), await page.evaluate("[scrollY, history.length, localStorage.length]")]).toEqual([address, [0, 2, 0]]);
  await figure.locator(".timeline").hover();
  await page.mouse.wheel(0, 300);
  await expect.poll(() => page.evaluate("scrollY")).toBe(300);
});

test("it loads from another origin", async ({ open, baseURL }) => {
  const figure = await open(lab('scene="opening"', ""), { head: SCRIPT.replace("isrlab/", `${baseURL}isrlab/`) });
  await drawn(figure);
  await expect(figure.getByRole("link")).toHaveAttribute("href", new RegExp(`^${baseURL}`));
});

test("it loads wasm that has the wrong MIME type", async ({ open }) => {
  const headers = (path: string) => (path.endsWith(".wasm") ? { "content-type": "text/plain" } : {});
  await drawn(await open(lab(), { headers }));
});

test("it plays, styled, under a strict Content Security Policy", async ({ open }) => {
  const headers = () => ({ "content-security-policy": STRICT_POLICY });
  const figure = await open(lab('autoplay speed="10" show="all" controls="all"'), { headers });
  await expect.poll(() => time(figure)).toBe(30);
  await expect(figure.locator(".frame")).toHaveCSS("border-top-left-radius", "12px");
});
