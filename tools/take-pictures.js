// Retakes the pictures in docs/images from the site in dist/. Run it after changing how the page looks.
// It needs python3, because the guide's program is recorded afresh.

import { chromium } from "@playwright/test";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { serve } from "../tests/support/server.js";
import { chromiumPath } from "./browsers.js";

/** @typedef {import("@playwright/test").Page} Page */

const example = (/** @type {string} */ name) => `www/examples/${name}`;
const kiln = (/** @type {string} */ name) => `tests/fixtures/perf_data/src/${name}`;

const folder = mkdtempSync(join(tmpdir(), "profscope-pictures-"));

/**
 * Runs the guide's program under cProfile, and gives the path of the profile.
 * @param {string} name
 * @param {string} source
 */
function record(name, source) {
  writeFileSync(join(folder, "invoices.py"), source);
  execFileSync("python3", ["-m", "cProfile", "-o", name, "invoices.py"], { cwd: folder });
  return join(folder, name);
}

const program = readFileSync("tests/fixtures/pstats/src/invoices.py", "utf8");
const slow = record("before.prof", program);
const fixedProgram = program.replace("copy.deepcopy(SETTINGS)", "dict(SETTINGS)");
const fixed = record("after.prof", fixedProgram);
const nights = Array.from({ length: 20 }, (_, place) =>
  record(`night-${place + 1}.prof`, place < 13 ? fixedProgram : program),
);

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
  main: { files: [slow], arrange: (page) => press(page, "button", "Own code") },
  flame: {
    files: [example("python.folded.gz")],
    colorScheme: "dark",
    arrange: (page) => press(page, "tab", "Flame graph"),
  },
  compare: {
    files: [slow, fixed],
    arrange: (page) => press(page, "button", "Compare these two"),
  },
  series: { files: nights },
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
rmSync(folder, { recursive: true });
