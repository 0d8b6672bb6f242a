// Reads and works the viewer in whichever browser the project names. Import `test` from here to get `viewer`.

import { mkdtemp, readFile, readdir, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { hasWebKit } from "../../tools/browsers.js";
import { cellsOf, expectCells } from "./cells.js";
import { LAUNCHERS, NO_WEBKIT } from "./drivers.js";
import { expect, onDisk, scratchFolder, test as base } from "./index.js";

/** @typedef {import("./drivers.js").Driver} Driver */
/** @typedef {import("./index.js").Input} Input */
/** @typedef {{driver: Driver, downloads: string}} Launched */

export const test = base.extend(
  /** @type {import("@playwright/test").Fixtures<{viewer: Viewer}, {launched: Launched | null}>} */ ({
    // A browser takes seconds to start, so one serves many tests.
    launched: [
      // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern
      async ({}, use, { project }) => {
        // In CI, a missing browser is an error.
        if (project.name === "webkit" && !hasWebKit && !process.env.CI) return use(null);
        const downloads = await mkdtemp(join(tmpdir(), "profscope-"));
        const driver = await LAUNCHERS[project.name](downloads);
        await use({ driver, downloads });
        await driver.close();
        await rm(downloads, { recursive: true, force: true, maxRetries: 5 });
      },
      { scope: "worker", timeout: 120_000 },
    ],
    async viewer({ launched }, use, info) {
      if (!launched) return info.skip(true, NO_WEBKIT);
      await use(new Viewer(launched));
      await launched.driver.enter(null);
      if (info.status !== info.expectedStatus) {
        const body = Buffer.from(await launched.driver.screenshot());
        await info.attach("screenshot", { body, contentType: "image/png" });
      }
    },
  }),
);

/** The XPath test for an element's accessible name. @param {string} name */
const isNamed = (name) => `(@aria-label="${name}" or not(@aria-label) and normalize-space()="${name}")`;

class Viewer {
  /** @param {Launched} launched */
  constructor({ driver, downloads }) {
    this.driver = driver;
    this.downloads = downloads;
  }

  /** @param {string} url */
  async visit(url) {
    // Else an address that differs only after the "#" would not load the page anew.
    await this.driver.goto("about:blank");
    await this.driver.goto(url);
    await expect.poll(() => this.texts("#app > :not(#startup)"), { message: "the app has started" }).not.toEqual([]);
  }

  /** Chooses files through the file input. @param {Input[]} inputs */
  async pick(...inputs) {
    await this.driver.setFiles(`//input[${isNamed("Profiles")}]`, await onDisk(inputs));
  }

  /**
   * WebDriver cannot drag from outside the browser. So the files come from disk through an input of the test's own,
   * and a script sends the event.
   * @param {Input[]} inputs
   */
  async drop(...inputs) {
    await this.driver.evaluate(() => {
      document.body.insertAdjacentHTML("beforeend", '<input id="dragged" type="file" multiple hidden>');
    });
    await this.driver.setFiles('//input[@id="dragged"]', await onDisk(inputs));
    await this.driver.evaluate(() => {
      const input = /** @type {HTMLInputElement} */ (document.getElementById("dragged"));
      const dataTransfer = new DataTransfer();
      for (const file of input.files ?? []) dataTransfer.items.add(file);
      input.remove();
      document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
    });
  }

  /** Copies the text from a field of the test's own, and pastes it with the keys. @param {string} text */
  async paste(text) {
    await this.driver.evaluate((value) => {
      const field = Object.assign(document.createElement("textarea"), { id: "copied", value });
      document.body.prepend(field);
      field.focus();
      field.select();
    }, text);
    await this.driver.shortcut("c");
    await this.driver.evaluate(() => document.getElementById("copied")?.remove());
    await this.driver.click(`//textarea[${isNamed("Paste a profile")}]`);
    await this.driver.shortcut("v");
  }

  /** Clicks a button or a tab. @param {string} name */
  async press(name) {
    await this.driver.click(`//button[${isNamed(name)}]`);
  }

  /** @param {string} title */
  async openExample(title) {
    await this.driver.click(`//button[starts-with(normalize-space(), "${title}")]`);
  }

  /** Saves a report, and gives its address. */
  async saveReport() {
    await this.press("Export");
    await this.press("Save report");
    const path = join(await scratchFolder(), "report.html");
    // Firefox downloads under a temporary name, which can be gone by the time it is read. So all steps are tried again.
    const takeDownload = async () => {
      const name = (await readdir(this.downloads)).find((name) => name.endsWith(".html"));
      expect(name).toBeDefined();
      const downloaded = join(this.downloads, name ?? "");
      const content = await readFile(downloaded, "utf8");
      expect(content.trimEnd().endsWith("</html>")).toBe(true);
      await writeFile(path, content);
      await rm(downloaded);
    };
    await expect(takeDownload, "the report has been downloaded").toPass({ timeout: 30_000 });
    return pathToFileURL(path).href;
  }

  /** @type {(selector: string) => Promise<string[]>} */
  texts(selector) {
    return this.driver.evaluate(
      (selector) => [...document.querySelectorAll(selector)].map((element) => element.textContent),
      selector,
    );
  }

  /**
   * Waits until the elements with a role, taken together, hold this text.
   * @param {string} role
   * @param {string} text
   */
  async expectText(role, text) {
    await expect.poll(async () => (await this.texts(`[role=${role}]`)).join("\n"), { message: role }).toContain(text);
  }

  /**
   * Waits until the named rows have these exact values in one column.
   * @param {string} column
   * @param {Record<string, number | string>} expected
   */
  async expectColumn(column, expected, tableName = "Functions") {
    await expectCells(() => this.driver.evaluate(cellsOf, tableName), column, expected);
  }
}
