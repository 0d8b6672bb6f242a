// Redraws the PNG icons from icon.svg. Run it after changing the mark.

import { chromium } from "@playwright/test";
import { readFileSync } from "node:fs";
import { chromiumPath } from "./browsers.js";

const browser = await chromium.launch({ executablePath: chromiumPath });
for (const size of [192, 512]) {
  const page = await browser.newPage({ viewport: { width: size, height: size } });
  await page.setContent(`<body style="margin: 0; display: grid">${readFileSync("www/icons/icon.svg", "utf8")}`);
  await page.screenshot({ path: `www/icons/icon-${size}.png`, omitBackground: true });
}
await browser.close();
