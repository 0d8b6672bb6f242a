// Accessibility and layout, in both themes, on a desktop and on a phone.

import axe from "axe-core";
import { drop, expect, fixture, ready, test, visit } from "./support/index.js";
import { PROSE, stalling } from "./support/profiles.js";
import { VIEWS, button, dragRange, showView } from "./support/viewer.js";

/**
 * @param {import("@playwright/test").Page} page
 * @param {string} screen
 */
async function inspect(page, screen) {
  /** @type {import("axe-core").AxeResults} */
  const { violations } = await page.evaluate("axe.run({ resultTypes: ['violations'] })");
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  const findings = serious.map(({ id, nodes: [first] }) => `${id} at ${first.target}: ${first.failureSummary}`);
  expect.soft(findings, screen).toEqual([]);
  const overflow = await page.locator("html").evaluate((root) => root.scrollWidth - root.clientWidth);
  expect.soft(overflow, `sideways overflow of ${screen}`).toBe(0);
}

for (const colorScheme of /** @type {const} */ (["light", "dark"])) {
  for (const width of [1440, 390]) {
    test.describe(`${colorScheme}, ${width} px`, () => {
      test.use({ colorScheme, viewport: { width, height: 844 }, reducedMotion: "reduce" });

      test("no screen has a serious axe finding or overflows sideways", async ({ page, site }) => {
        test.slow();
        await visit(page, site.url);
        await page.evaluate(axe.source);
        await inspect(page, "the start screen");

        await drop(page, fixture("callgrind/basic.callgrind"), fixture("callgrind/basic-after.callgrind"), PROSE);
        await ready(page);
        for (const view of VIEWS) {
          await showView(page, view);
          await inspect(page, view);
        }

        await button(page, "Compare these two").click();
        await expect(page.locator(".verdict")).not.toBeEmpty();
        await ready(page);
        await inspect(page, "a comparison");

        await button(page, "Export").click();
        await expect(page.locator(".menu-items")).toBeInViewport({ ratio: 1 });
        await inspect(page, "the Export menu");

        await page.keyboard.press("Escape");
        await drop(page, stalling());
        await showView(page, "Time order");
        await dragRange(page, 0.3, 0.6);
        await inspect(page, "a range of time");
      });
    });
  }
}
