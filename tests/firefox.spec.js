// Playwright cannot drive a stock Firefox, so this goes through WebDriver BiDi.

import puppeteer from "puppeteer-core";
import { firefoxPath } from "../tools/browsers.js";
import { SINGLE_FILE, expect, fixture, test } from "./support/index.js";

for (const build of ["hosted", "single file"]) {
  test(`Firefox opens a profile (${build})`, async ({ site }) => {
    const browser = await puppeteer.launch({ browser: "firefox", executablePath: firefoxPath, timeout: 90_000 });
    try {
      const page = await browser.newPage();
      await page.setViewport({ width: 1440, height: 900 });
      await page.goto(build === "hosted" ? site.url : SINGLE_FILE);
      const input = await page.waitForSelector("input[type=file]");
      await input?.uploadFile(fixture("callgrind/basic.callgrind"));
      await page.waitForSelector("html[data-state=ready]");
      const rows = await page.$$("[role=grid][aria-label=Functions] [role=row]");
      expect(rows.length, "the header and some functions").toBeGreaterThan(1);
    } finally {
      await browser.close();
    }
  });
}
