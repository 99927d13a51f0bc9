// Whatever is wrong with a figure is said in its place, and harms no other.

import type { IsrLabElement } from "../../embed/js/api";
import { expectAccessible, isrlab, screenshot } from "../harness";
import { CUT, drawn, expect, lab, test, time } from "./host";

test("a bad scenario shows its error in place, and its neighbour plays on", async ({ open, page }) => {
  const bad = await open(lab("", CUT.replace("cut 1 3", "kil &lt;b&gt;")) + lab('id="good" autoplay'));
  await expect(bad.getByRole("alert")).toContainText(/Line 5, column 7: .*did you mean kill/);
  await expect(bad.getByRole("alert").locator("code").last()).toHaveText("kill");
  await expect(bad.locator("pre").first()).toHaveText("at 3s kil <b>");
  await expect.poll(() => time(page.locator("#good"))).toBeGreaterThan(0);
  await screenshot(bad, "figure-error");
  await page.locator("#good").evaluate((it) => it.remove());
  await expectAccessible(page);
  await bad.evaluate((it: IsrLabElement, text) => (it.scenario = text), CUT);
  await drawn(bad);
});

test("each bad attribute is named", async ({ open, page, guard, site }) => {
  guard.allowError(/404.*missing\.isr/);
  site.write("front.html", "<!DOCTYPE html><p>Welcome");
  const link = isrlab(["link", "-"], CUT).trim();
  const cases: [string, RegExp][] = [
    [lab('controls="lag"'), /controls.*replica\.lag\.time\.max\.ms.*found "lag"/],
    [lab('show="logs"'), /show.*found "logs"/],
    [lab('theme="blue"'), /theme.*found "blue"/],
    [lab('start="soon"'), /start must be a time/],
    [lab('start="9s" end="3s"'), /end must come after start/],
    [lab('start="1h"'), /start lies past the end/],
    [lab('speed="0"'), /speed must be/],
    [lab('partition="orders-7"'), /no partition is called orders-7/],
    [lab('app="mailto:someone"'), /app must be/],
    [lab("", `# figure: autopaly\n${CUT}`), /found "autopaly"/],
    [lab("", ""), /has no scenario/],
    [lab('src="missing.isr"', ""), /missing\.isr.*404/],
    [lab('src="front.html"', ""), /is a web page/],
    [lab('scene="constructor"', ""), /No scene is called "constructor".*opening/],
    [lab('scene="opening" src="a.isr"', ""), /both src and scene/],
    [lab(`link="${link.slice(0, -9)}"`, ""), /link/],
  ];
  await open(cases.map(([html]) => html).join(""));
  for (const [index, [, message]] of cases.entries()) {
    const figure = page.locator("isr-lab").nth(index);
    await figure.scrollIntoViewIfNeeded();
    await expect(figure.getByRole("alert")).toContainText(message);
  }
});

test("where a policy blocks wasm, it says why and keeps the scenario in view", async ({ open, guard }) => {
  guard.allowError(/Content Security Policy/);
  const figure = await open(lab(), { headers: () => ({ "content-security-policy": "default-src 'self'" }) });
  await expect(figure.getByRole("alert")).toContainText("Add 'wasm-unsafe-eval' to its script-src");
  await expect(figure.locator("details")).toContainText("at 3s cut 1 3");
});

test("a missing or damaged wasm file is told apart from a policy", async ({ open, site }) => {
  site.write("isrlab/isrlab.wasm", "<!doctype html>");
  await expect((await open(lab())).getByRole("alert")).toContainText("isrlab.wasm is damaged");
});

test("a browser with no WebAssembly says so", async ({ open, page }) => {
  await page.addInitScript("delete globalThis.WebAssembly");
  await expect((await open(lab())).getByRole("alert")).toContainText("needs WebAssembly");
});
