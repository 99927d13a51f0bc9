// The browser tests run on dist/, served under a sub-path as on a project's GitHub Pages.

import { defineConfig } from "@playwright/test";
import { CHROMIUM_FLAGS, findChromium } from "../build/browsers.js";

const port = process.env.ISRLAB_PORT ?? "8181";
const prefix = "/some/sub-path/";
const baseURL = `http://127.0.0.1:${port}${prefix}`;

export default defineConfig({
  outputDir: "../../test-results",
  timeout: 120_000,
  expect: { timeout: 20_000 },
  workers: 1,
  forbidOnly: Boolean(process.env.CI),
  reporter: "list",
  use: {
    baseURL,
    viewport: { width: 1440, height: 900 },
    actionTimeout: 20_000,
    screenshot: "only-on-failure",
    launchOptions: { executablePath: findChromium(), args: CHROMIUM_FLAGS },
  },
  webServer: {
    command: `node ../build/serve.js ${prefix}`,
    env: { ISRLAB_PORT: port },
    port: Number(port),
  },
});
