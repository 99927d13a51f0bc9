// Takes a picture of dist/, and prints any error that the page logs.
//
//   node web/build/screenshot.js OUT.png [--path '#…'] [--size 1440x900] [--dark] [--full] [--wait MS]
//                                [--click SELECTOR]… [--scale 2]

import { parseArgs } from "node:util";
import { chromium } from "@playwright/test";
import { CHROMIUM_FLAGS, findChromium } from "./browsers.js";
import { dist } from "./paths.js";
import { serve } from "./server.js";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    path: { type: "string", default: "" },
    size: { type: "string", default: "1440x900" },
    scale: { type: "string", default: "1" },
    wait: { type: "string", default: "1000" },
    click: { type: "string", multiple: true, default: [] },
    dark: { type: "boolean", default: false },
    full: { type: "boolean", default: false },
  },
});
const [width = 1440, height = 900] = values.size.split("x").map(Number);

const server = await serve(dist);
const browser = await chromium.launch({ executablePath: findChromium(), args: CHROMIUM_FLAGS });
try {
  const page = await browser.newPage({
    viewport: { width, height },
    deviceScaleFactor: Number(values.scale),
    colorScheme: values.dark ? "dark" : "light",
  });
  page.on("pageerror", (error) => console.error(error));
  page.on("console", (message) => message.type() === "error" && console.error(message.text()));
  await page.goto(server.url + values.path, { waitUntil: "networkidle" });
  for (const selector of values.click) await page.locator(selector).first().click();
  await page.waitForTimeout(Number(values.wait));
  await page.screenshot({ path: positionals[0] ?? "screenshot.png", fullPage: values.full });
} finally {
  await browser.close();
  server.close();
}
