// What the browser tests share. Import `test` and `expect` from here.

import { test as base, expect } from "@playwright/test";
import { mkdtemp, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { DIST, serve } from "./server.js";

/** @typedef {import("@playwright/test").Page} Page */
/** @typedef {import("./server.js").Site} Site */
/** A path, or a file made up by the test. @typedef {string | {name: string, content: string | Uint8Array}} Input */

export { DIST, expect, serve };
export const SINGLE_FILE = pathToFileURL(join(DIST, "profscope.html")).href;

/** Adds `site`, a server of dist/ that each test has to itself. */
export const test = base.extend(
  /** @type {import("@playwright/test").Fixtures<{site: Site}>} */ ({
    // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern
    async site({}, use) {
      const site = await serve();
      await use(site);
      await site.stop();
    },
  }),
);

/** @param {string} name below tests/fixtures */
export function fixture(name) {
  return join(import.meta.dirname, "../fixtures", name);
}

/**
 * Goes to the viewer and waits until the app has replaced the start-up sentence.
 * @param {Page} page
 * @param {string} url
 */
export async function visit(page, url) {
  await page.goto(url);
  await started(page);
}

/** @param {Page} page */
export async function started(page) {
  await expect(page.locator("#app > :not(#startup)").first()).toBeAttached();
}

/**
 * Waits until a profile is drawn and no query is outstanding.
 * @param {Page} page
 */
export async function ready(page) {
  await expect(page.locator("html[data-state=ready]:not([data-busy])")).toBeAttached();
}

/**
 * Waits until the service worker has its files and controls the page.
 * @param {Page} page
 */
export async function installed(page) {
  await expect.poll(() => page.evaluate(() => navigator.serviceWorker.controller?.state)).toBe("activated");
}

/**
 * Chooses files through the file input.
 * @param {Page} page
 * @param {Input[]} inputs
 */
export async function pick(page, ...inputs) {
  await page
    .locator("input[type=file]")
    .first()
    .setInputFiles(await onDisk(inputs));
}

/**
 * Drops files or folders on the middle of the page, with the browser's own drag events.
 * @param {Page} page
 * @param {Input[]} inputs
 */
export async function drop(page, ...inputs) {
  const data = { items: [], files: await onDisk(inputs), dragOperationsMask: 1 };
  // A drop is lost if the element under the pointer is replaced just before it, so it aims at the header's corner.
  const devtools = await page.context().newCDPSession(page);
  for (const type of /** @type {const} */ (["dragEnter", "dragOver", "drop"])) {
    await devtools.send("Input.dispatchDragEvent", { type, x: 2, y: 2, data });
  }
  await devtools.detach();
}

/**
 * Saves the download that `action` starts, and gives its path.
 * @param {Page} page
 * @param {() => Promise<unknown>} action
 */
export async function downloaded(page, action) {
  const [download] = await Promise.all([page.waitForEvent("download"), action()]);
  const path = join(await scratchFolder(), download.suggestedFilename());
  await download.saveAs(path);
  return path;
}

/** A new folder among the test's results. */
export function scratchFolder() {
  return mkdtemp(test.info().outputPath("files-"));
}

/** @param {Input[]} inputs */
export function onDisk(inputs) {
  return Promise.all(
    inputs.map(async (input) => {
      if (typeof input === "string") return resolve(input);
      const path = join(await scratchFolder(), input.name);
      await writeFile(path, input.content);
      return path;
    }),
  );
}
