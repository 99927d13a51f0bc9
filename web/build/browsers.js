// Finds the browsers that the tests and benchmarks drive.

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "@playwright/test";

/** Keep Chromium from calling home. */
export const CHROMIUM_FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking"];

export const findChromium = () =>
  process.env.ISRLAB_CHROMIUM ??
  onPath("chromium", "chromium-browser", "google-chrome", "google-chrome-stable") ??
  ["/Applications/Google Chrome.app/Contents/MacOS/Google Chrome", chromium.executablePath()].find(existsSync);

export const findFirefox = () =>
  process.env.ISRLAB_FIREFOX ??
  onPath("firefox-esr", "firefox") ??
  ["/Applications/Firefox.app/Contents/MacOS/firefox"].find(existsSync);

/**
 * The first of these programs that is on PATH.
 * @param {string[]} names
 */
export function onPath(...names) {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const suffix = process.platform === "win32" ? ".exe" : "";
  return names.flatMap((name) => folders.map((folder) => join(folder, name + suffix))).find(existsSync);
}
