// Finds the browsers for tests and benchmarks. As a command, it fails if the named one is missing.

import { chromium } from "@playwright/test";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

/** @param {string[]} names */
export function onPath(...names) {
  const folders = (process.env.PATH ?? "").split(delimiter);
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
}

export const chromiumPath =
  process.env.CHROMIUM ??
  onPath("chromium", "chromium-browser", "google-chrome") ??
  [chromium.executablePath()].find(existsSync);

export const firefoxPath =
  process.env.FIREFOX ??
  onPath("firefox-esr", "firefox") ??
  ["/Applications/Firefox.app/Contents/MacOS/firefox"].find(existsSync);

export const webkitDriverPath = onPath("WebKitWebDriver");
export const xvfbPath = onPath("Xvfb");
export const hasWebKit = Boolean(webkitDriverPath && xvfbPath);

if (process.argv[1] === import.meta.filename) {
  /** @type {Record<string, unknown>} */
  const found = { chromium: chromiumPath, firefox: firefoxPath, webkit: hasWebKit };
  process.exitCode = found[process.argv[2]] ? 0 : 1;
}
