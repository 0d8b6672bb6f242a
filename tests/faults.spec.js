// What goes wrong around a read, and tables and pictures too large to draw at once.

import { rm, utimes, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { drop, expect, ready, scratchFolder, test } from "./support/index.js";
import { SHOP_SELF, numbered, shop } from "./support/profiles.js";
import { button, choose, expectColumn, names, open, profileTabs, row, selection, table } from "./support/viewer.js";

/** @typedef {import("@playwright/test").Page} Page */

/** Three functions, with more between the first and the others than one read of a stream gives. */
function spreadOut() {
  const { name, content } = numbered(3);
  return { name, content: content.replace("fn=f2", `${"# filling\n".repeat(1_000_000)}fn=f2`) };
}

/**
 * Drops a file beside one open profile, and stops its stream after the first chunks.
 * @param {Page} page
 * @param {import("./support/index.js").Input} input
 * @returns {Promise<() => Promise<void>>} lets the read go on
 */
async function startRead(page, input) {
  await expect.poll(() => page.workers().length).toBe(2);
  const gate = await page.workers()[1].evaluateHandle(() => {
    const { prototype } = ReadableStreamBYOBReader;
    const { read } = prototype;
    let bytes = 0;
    /** @type {Promise<(value?: unknown) => void>} */
    const held = new Promise((hold) => {
      prototype.read = async function (view) {
        const result = await read.call(this, view);
        bytes += result.value?.byteLength ?? 0;
        if (bytes > 4_500_000) {
          prototype.read = read;
          await new Promise(hold);
        }
        return result;
      };
    });
    return { held };
  });
  await drop(page, input);
  await gate.evaluate(({ held }) => held.then(() => {}));
  await expect(page.getByRole("progressbar")).toBeVisible();
  return () => gate.evaluate(({ held }) => held.then((goOn) => goOn()));
}

test.describe("beside an open profile", () => {
  test.beforeEach(({ page, site }) => open(page, site.url, shop()));

  test("a worker that dies is replaced, and other profiles stay", async ({ page }) => {
    const [first] = page.workers();
    await choose(page, "parse");
    await drop(page, numbered(3));
    await expect(selection(page)).toHaveText("f3");
    await first.evaluate(() => {
      setTimeout(() => {
        throw new WebAssembly.RuntimeError("unreachable");
      });
    });
    await expect(page.getByRole("alert")).toContainText("shop.out: its worker stopped");
    await choose(page, "f2");
    await expect(selection(page)).toHaveText("f2");
    await button(page, "shop.out").click();
    await expectColumn(page, "Self", SHOP_SELF);
    await expect(selection(page)).toHaveText("parse");
    await expect.poll(() => page.workers().includes(first)).toBe(false);
  });

  test("closing it ends its worker, and so frees its memory", async ({ page }) => {
    const [first] = page.workers();
    await button(page, "Close shop.out").click();
    await expect.poll(() => page.workers().includes(first)).toBe(false);
  });

  test("a read can be cancelled", async ({ page }) => {
    await startRead(page, spreadOut());
    await button(page, "Cancel").click();
    await ready(page);
    await expect(profileTabs(page)).toHaveText(["shop.out"]);
    await expectColumn(page, "Self", SHOP_SELF);
    await expect(page.getByRole("alert")).toHaveCount(0);
  });

  test("a second file dropped during a read opens, and so does the first", async ({ page }) => {
    const goOn = await startRead(page, spreadOut());
    await drop(page, shop({ name: "second.out", renderCost: 500 }));
    await expectColumn(page, "Self", { render: 500 });
    await goOn();
    await ready(page);
    await expectColumn(page, "Self", { render: 500 });
    await button(page, "numbered.out").click();
    await expect(names(page)).toHaveText(["f3", "f2", "f1"]);
  });

  for (const [fate, change] of Object.entries({
    deleted: (/** @type {string} */ path) => rm(path),
    "cut short": (/** @type {string} */ path) => writeFile(path, numbered(500).content),
    overwritten: (/** @type {string} */ path) => writeFile(path, spreadOut().content.replace("1 3", "1 9")),
  })) {
    test(`a file that is ${fate} meanwhile is named in an error`, async ({ page }) => {
      const path = join(await scratchFolder(), "fleeting.out");
      await writeFile(path, spreadOut().content);
      await utimes(path, 1_000_000, 1_000_000);
      const goOn = await startRead(page, path);
      await change(path);
      await goOn();
      await expect(page.getByRole("alert")).toContainText(/fleeting\.out.*(changed|deleted)/);
      await expect(profileTabs(page)).toHaveText(["shop.out"]);
      await expectColumn(page, "Self", SHOP_SELF);
    });
  }
});

test("a picture of many shapes is drawn whole", async ({ page, site }) => {
  await open(page, site.url, { name: "even.out", content: numbered(400).content.replace(/^1 \d+$/gm, "1 5") });
  await expect(page.locator("svg.picture [data-item]:has(.box)")).toHaveCount(400);
});

test("a table of 1,000,000 functions scrolls to its last row", async ({ page, site }) => {
  test.slow();
  await open(page, site.url, numbered(1_000_000));
  await expect(names(page).first()).toHaveText("f1000000");
  await table(page).evaluate((grid) => grid.scrollTo(0, grid.scrollHeight));
  await expect(row(page, "f1")).toBeInViewport({ ratio: 0.9 });
  expect(await names(page).count()).toBeLessThan(100);
  await choose(page, "f1");
  await expect(selection(page)).toHaveText("f1");
  await page.keyboard.press("Home");
  await expect(row(page, "f1000000")).toBeInViewport({ ratio: 0.9 });
});
