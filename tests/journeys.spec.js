// Questions that take at most three actions. The values are those of callgrind_annotate, or of the report itself.

import { expect, fixture, test } from "./support/index.js";
import {
  button,
  choose,
  expectColumn,
  filterBox,
  hide,
  names,
  open,
  row,
  selection,
  showView,
  table,
} from "./support/viewer.js";

test.describe("callgrind", () => {
  test.beforeEach(({ page, site }) => open(page, site.url, fixture("callgrind/basic.callgrind")));

  test("who calls malloc, and how often", async ({ page }) => {
    await filterBox(page).pressSequentially("malloc");
    await choose(page, "malloc");
    await expectColumn(page, "Inclusive", { malloc: 71_888 });
    await expectColumn(page, "Calls", { table_store: 400 }, "Callers");
    await expectColumn(page, "Cost", { table_store: 70_000 }, "Callers");
  });

  test("hiding libc gives its cost to its callers", async ({ page }) => {
    const self = 18_800 + 4000; // In table.c, and inlined from vm.h.
    await expectColumn(page, "Self", { table_store: self });
    await choose(page, "_int_malloc");
    await hide(page, "library");
    await expectColumn(page, "Self", { find: 559_051 });
    // Its calls to malloc cost 70,000, less an apportioned share of at most 608 that malloc spends in ld.so.
    const estimate = await row(page, "table_store").getByText(/^≈/).first().innerText();
    const gained = Number(estimate.replace(/\D/g, "")) - self;
    expect(gained).toBeGreaterThanOrEqual(70_000 - 608);
    expect(gained).toBeLessThanOrEqual(70_000);
    await expect(page.locator(".chip")).toContainText("libc.so.6");
  });

  test("the hottest line, without the source", async ({ page }) => {
    await showView(page, "Source");
    await expect(table(page, "Lines").locator("[aria-selected=true] > :first-child")).toHaveText("22");
    await expectColumn(page, "Self", { 22: 361_219, 23: 178_608 }, "Lines");
  });
});

test("opreport: the share of each image, and what is in libc", async ({ page, site }) => {
  await open(page, site.url, fixture("opreport/one-line.txt"));
  await page.getByLabel("Group", { exact: true }).selectOption("object");
  const indexer = 120_000 + 40_000 + 9000 + 2500 + 900 + 600 + 2;
  await expectColumn(page, "Self", { indexer, "libc-2.31.so": 15_000 + 4000 + 300 });
  await choose(page, "libc-2.31.so");
  await expect(names(page)).toHaveText(["__memcmp_sse4_1", "_int_malloc", "memcpy"]);
});

test("loops: the one with the most iterations, and what encloses it", async ({ page, site }) => {
  await open(page, site.url, fixture("loops/nested.txt"));
  await button(table(page), "Iterations").click();
  await expect(names(page).first()).toHaveText("matrix.c:8");
  await expectColumn(page, "Iterations", { "matrix.c:8": 8000, "matrix.c:22": 400 });
  await expect(selection(page)).toHaveText("matrix.c:8");
  await choose(page, "dot", "Callers");
  await expect(names(page, "Callers")).toHaveText(["matrix.c:22"]);
});

test("xtree: who holds the live bytes, and by which stack", async ({ page, site }) => {
  await open(page, site.url, fixture("callgrind/memory.kcg"));
  await expectColumn(page, "Self", { add_posting: 6000 * 24, cache_page: 10 * 4096 });
  await page.keyboard.press("h");
  await expect(names(page, "Call tree")).toContainText([
    "main",
    "index_page",
    "index_section",
    "index_words",
    "add_posting",
  ]);
  await expectColumn(page, "Cost", { index_section: 6000 * 24, cache_page: 10 * 4096 }, "Call tree");
});

test("gprof: where the calls to a function come from", async ({ page, site }) => {
  await open(page, site.url, fixture("gprof/cycles.txt"));
  await expect(page.locator(".functions .notices")).toContainText("28 samples");
  await choose(page, "leaf");
  await expectColumn(page, "Calls", { leaf: 10 });
  await expectColumn(page, "Calls", { ping: 6, main: 4 }, "Callers");
});
