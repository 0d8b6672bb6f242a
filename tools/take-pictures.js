// Retakes the pictures in docs/images from the site in dist/. Run it after changing how the page looks.

import { chromium } from "@playwright/test";
import { serve } from "../tests/support/server.js";
import { chromiumPath } from "./browsers.js";

/** @typedef {import("@playwright/test").Page} Page */

const example = (/** @type {string} */ name) => `www/examples/${name}`;
const kiln = (/** @type {string} */ name) => `tests/fixtures/perf_data/src/${name}`;

/** @param {Page} page */
const settled = (page) => page.waitForSelector("html[data-state=ready]:not([data-busy])");

/**
 * @param {Page} page
 * @param {"tab" | "button"} role
 * @param {string} name
 */
async function press(page, role, name) {
  await page.getByRole(role, { name, exact: true }).click();
  await settled(page);
}

/** @type {Record<string, {files: string[], colorScheme?: "dark", arrange?: (page: Page) => Promise<unknown>}>} */
const PICTURES = {
  main: { files: [example("cpp.callgrind.gz")] },
  flame: {
    files: [example("python.folded.gz")],
    colorScheme: "dark",
    arrange: (page) => press(page, "tab", "Flame graph"),
  },
  compare: {
    files: [example("callgrind.out"), example("callgrind-after.out")],
    arrange: (page) => press(page, "button", "Compare these two"),
  },
  time: {
    files: [example("perf.txt.gz")],
    async arrange(page) {
      const lane = await page.locator(".lane svg.track").first().boundingBox();
      if (!lane) throw new Error("There are no lanes");
      await page.mouse.move(lane.x + 0.93 * lane.width, lane.y + 5);
      await page.mouse.down();
      await page.mouse.move(lane.x + 0.998 * lane.width, lane.y + 5, { steps: 4 });
      await page.mouse.up();
      await press(page, "button", "Compare with the rest of the run");
      await press(page, "tab", "Flame graph");
    },
  },
  instructions: {
    files: ["kiln.callgrind.gz", "kiln", "libglaze.so"].map(kiln),
    async arrange(page) {
      await press(page, "tab", "Source");
      await press(page, "button", "Instructions");
      const chooser = page.waitForEvent("filechooser");
      await press(page, "button", "Add source files");
      await (await chooser).setFiles(kiln("kiln.c"));
      await page.getByText("1103515245").waitFor();
    },
  },
};

const site = await serve();
const browser = await chromium.launch({ executablePath: chromiumPath });
for (const [name, { files, colorScheme, arrange }] of Object.entries(PICTURES)) {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 }, colorScheme });
  await page.goto(site.url);
  await page.locator("input[type=file]").first().setInputFiles(files);
  await settled(page);
  await arrange?.(page);
  // No button is to look pointed at.
  await page.mouse.move(0, 0);
  await page.screenshot({ path: `docs/images/${name}.png` });
  await page.close();
}
await browser.close();
await site.stop();
