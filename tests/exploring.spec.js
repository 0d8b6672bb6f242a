// The tables and views of one open profile.

import { mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { drop, expect, fixture, ready, scratchFolder, test } from "./support/index.js";
import { SHOP_SELF, shop } from "./support/profiles.js";
import {
  box,
  button,
  chartBoxes,
  choose,
  expectColumn,
  exported,
  filterBox,
  hide,
  inChart,
  names,
  open,
  row,
  selection,
  showView,
  table,
} from "./support/viewer.js";

test.describe("a small profile", () => {
  test.beforeEach(({ page, site }) => open(page, site.url, shop()));

  test("columns sort both ways", async ({ page }) => {
    await expect(names(page)).toHaveText(Object.keys(SHOP_SELF));
    for (const [column, order] of Object.entries({
      Function: ["main", "malloc", "parse", "render"],
      Inclusive: ["main", "render", "parse", "malloc"],
      Self: ["render", "parse", "malloc", "main"],
    })) {
      await button(table(page), column).click();
      await expect(names(page)).toHaveText(order);
      await button(table(page), column).click();
      await expect(names(page)).toHaveText(order.toReversed());
    }
  });

  test("the filter takes text or an expression, and a bad one is a message", async ({ page }) => {
    await filterBox(page).pressSequentially("pars");
    await expect(names(page)).toHaveText(["parse"]);
    await button(page, "Regular expression").click();
    await filterBox(page).clear();
    await filterBox(page).pressSequentially("^(render|main)$");
    await expect(names(page)).toHaveText(["render", "main"]);
    await filterBox(page).clear();
    await filterBox(page).pressSequentially("(render");
    await expect(page.getByRole("alert")).toBeVisible();
    await expect(names(page)).toHaveText(Object.keys(SHOP_SELF));
    await filterBox(page).press("Escape");
    await expect(page.getByRole("alert")).toHaveCount(0);
  });

  test("keys move the selection", async ({ page }) => {
    for (const [key, name] of Object.entries({ ArrowDown: "parse", End: "main", ArrowUp: "malloc", Home: "render" })) {
      await page.keyboard.press(key);
      await expect(selection(page)).toHaveText(name);
    }
  });

  test("a caller can be followed, and Back and Forward retrace the steps", async ({ page }) => {
    await choose(page, "malloc");
    await expectColumn(page, "Cost", { parse: 60, render: 40 }, "Callers");
    await choose(page, "parse", "Callers");
    await expect(selection(page)).toHaveText("parse");
    await expect(names(page, "Callers")).toHaveText(["main"]);
    await page.goBack();
    await expect(selection(page)).toHaveText("malloc");
    await page.goBack();
    await expect(selection(page)).toHaveText("render");
    await page.goForward();
    await expect(selection(page)).toHaveText("malloc");
  });

  test("another event gives other costs", async ({ page }) => {
    await page.getByLabel("Event", { exact: true }).selectOption("Dr");
    await expectColumn(page, "Inclusive", { main: 100, parse: 75, render: 24, malloc: 9 });
    await expect(names(page)).toHaveText(["parse", "render", "malloc", "main"]);
  });

  test("a click in the graph selects", async ({ page }) => {
    await box(page, "parse").click();
    await expect(selection(page)).toHaveText("parse");
  });

  test("the flame graph zooms in and out", async ({ page }) => {
    await showView(page, "Flame graph");
    await expect(page.locator(".caption")).toContainText("Estimate");
    // `main` has the first row, `render` the left of the second and `parse` what follows.
    await page.mouse.dblclick(...(await inChart(page, 0.8, 1)));
    await expect(page.locator(".crumbs > button")).toHaveText(["All", "main", "parse"]);
    await expect(chartBoxes(page).filter({ hasText: "render" })).toHaveCount(0);
    await expect(selection(page)).toHaveText("parse");
    await button(page, "All").click();
    await ready(page);
    await page.mouse.move(...(await inChart(page, 0.3, 1)));
    await expect(page.getByRole("tooltip")).toContainText("730");
  });

  test("one key opens the hottest path", async ({ page }) => {
    await page.keyboard.press("h");
    // The path ends at `render`, which spends nearly all of its cost itself.
    await expect(names(page, "Call tree")).toHaveText(["main", "render", "parse"]);
    await row(page, "render", "Call tree").locator(".twisty").click();
    await expect(names(page, "Call tree")).toHaveText(["main", "render", "malloc", "parse"]);
    await expectColumn(page, "Cost", { main: 1000, render: 730, malloc: 40, parse: 260 }, "Call tree");
  });

  test("hiding and focusing show as chips that undo them", async ({ page }) => {
    await choose(page, "malloc");
    await hide(page, "function");
    await expectColumn(page, "Self", { render: 730, parse: 260, main: 10 });
    await choose(page, "parse");
    await button(page, "Focus").click();
    await expect(names(page)).toHaveText(["parse"]);
    await button(page, "Remove Focus: parse").click();
    await button(page, "Remove Hidden: malloc").click();
    await expectColumn(page, "Self", SHOP_SELF);
    await expect(page.locator(".chip")).toHaveCount(0);
  });

  test("a click anywhere in a row selects it, and hides nothing", async ({ page }) => {
    const name = row(page, "malloc").locator(".name");
    await name.click({ position: { x: ((await name.boundingBox())?.width ?? 0) - 12, y: 12 } });
    await expect(selection(page)).toHaveText("malloc");
    await expect(table(page).locator(".body button")).toHaveCount(0);
    await expectColumn(page, "Self", SHOP_SELF);
  });

  /** A source tree with a `text.c` in each of these folders. @param {string[]} folders */
  async function checkout(...folders) {
    const root = await scratchFolder();
    for (const folder of folders) {
      await mkdir(join(root, folder), { recursive: true });
      await writeFile(join(root, folder, "text.c"), `{\n  work_of("${folder}");\n}\n`);
    }
    return root;
  }

  test("source is matched by the longest suffix of its path", async ({ page }) => {
    await showView(page, "Source");
    await drop(page, await checkout("input", "output"));
    await expect(table(page, "Lines")).toContainText('work_of("output")');
    await expectColumn(page, "Self", { 1: 90, 2: 600 }, "Lines");
    await choose(page, "parse");
    await expect(table(page, "Lines")).toContainText('work_of("input")');
  });

  test("where two source files fit, the user chooses", async ({ page }) => {
    await showView(page, "Source");
    await drop(page, await checkout("old", "new"));
    await page.getByRole("button", { name: "old/text.c" }).click();
    await expect(table(page, "Lines")).toContainText('work_of("old")');
  });

  test("the Export menu writes each format", async ({ page }) => {
    const text = async (/** @type {string} */ item) => readFile(await exported(page, item), "utf8");
    expect(JSON.parse(await text("JSON")).functions).toHaveLength(4);
    expect(await text("CSV")).toMatch(/^render,.*\b690\b.*\b730\b/m);
    expect(await text("SVG")).toMatch(/<svg [^]*>render</);
    expect(await text("DOT")).toMatch(/digraph[^]*render[^]*->/);
    expect(await text("Folded stacks")).toMatch(/^main;parse;malloc 60$/m);
    expect(gunzipSync(await readFile(await exported(page, "pprof"))).includes("render")).toBe(true);
    const again = await exported(page, "Callgrind");
    await button(page, "Close shop.out").click();
    await drop(page, again);
    await expectColumn(page, "Self", SHOP_SELF);
  });
});

test("Massif opens on its peak, and a dot of the timeline shows that snapshot", async ({ page, site }) => {
  await open(page, site.url, fixture("massif/thumbs.out"));
  await expectColumn(page, "Self", { new_pixels: 842_145 });
  await page.locator(".timeline .snapshot .dot").first().click();
  const [, bytes] =
    /heap_tree=detailed[^]*?(\d+) 0x\w+: new_pixels/.exec(await readFile(fixture("massif/thumbs.out"), "utf8")) ?? [];
  await expectColumn(page, "Self", { new_pixels: Number(bytes) });
});
