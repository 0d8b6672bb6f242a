// Choosing samples in the lanes: by time, by thread and by label.

import { readFile } from "node:fs/promises";
import { pathToFileURL } from "node:url";
import { expect, fixture, pick, ready, test, visit } from "./support/index.js";
import { shop, stalling } from "./support/profiles.js";
import {
  button,
  chartBoxes,
  choose,
  dragRange,
  expectColumn,
  exported,
  names,
  open,
  showView,
  table,
} from "./support/viewer.js";

const from = (page) => page.getByLabel("From, in seconds");
const to = (page) => page.getByLabel("To, in seconds");
const event = (page) => page.getByLabel("Event").locator("option:checked");

test("a file without time shows no trace of it", async ({ page, site }) => {
  await open(page, site.url, shop());
  await expect(page.locator(".strip")).toHaveCount(0);
  await page.keyboard.press("6");
  await expect(page.getByRole("tab")).toHaveCount(5);
  await expect(page.getByRole("tabpanel", { name: "Call graph" })).toBeVisible();
});

test.describe("a run with a stall", () => {
  test.beforeEach(({ page, site }) => open(page, site.url, stalling()));

  test("a drag and a click find its cause, and Back undoes each", async ({ page }) => {
    await dragRange(page, 0.402, 0.598);
    await expect(page.locator(".findings")).toContainText("In this range only thread keeper runs");
    await button(page, "Compare with the rest of the run").click();
    await expect(page.locator(".verdict")).toContainText("The shares differ most in compress +");
    await expect(names(page).first()).toHaveText("compress");
    await page.goBack();
    await expect(page.locator(".verdict")).toHaveCount(0);
    await expect(from(page)).toHaveValue(/^0\.40/);
    await page.goBack();
    await expect(from(page)).toHaveValue("");
    await expect(event(page)).toHaveText(/· 900 ms$/);
  });

  test("the findings state it, and offer its range", async ({ page }) => {
    await expect(page.locator(".findings .head")).toContainText(
      "That includes 100 ms (10.0%) without a running thread",
    );
    await button(page, "Choose this range").click();
    await expect(from(page)).toHaveValue(/^0\.(399|4)/);
    await expect(names(page).first()).toHaveText("compress");
    await page.goBack();
    await expect(from(page)).toHaveValue("");
  });

  test("a range is typed, moved by keys in one step, and adjusted by its handle", async ({ page }) => {
    await from(page).pressSequentially("0.35");
    await page.keyboard.press("Tab");
    await ready(page);
    await page.keyboard.type("0.2\n");
    await expect(page.getByRole("alert")).toContainText("the earlier first");
    await to(page).fill("0.45");
    await to(page).press("Enter");
    await expect(event(page)).toHaveText(/· 100 ms of 900 ms$/);
    await expectColumn(page, "Self", { serve: "50 ms (50.00%)", compress: "50 ms (50.00%)" });

    await to(page).blur();
    for (const key of ["]", "ArrowRight", "ArrowRight"]) await page.keyboard.press(key);
    await expect(to(page)).toHaveValue("0.46");
    await page.goBack();
    await expect(to(page)).toHaveValue("0.45");

    await dragRange(page, 0.35, 0.1);
    await expect(from(page)).toHaveValue(/^0\.(1|099)/);
    await expect(to(page)).toHaveValue("0.45");
  });

  test("threads are chosen by their ticks and names, and one is compared with another", async ({ page }) => {
    await page.getByRole("checkbox", { name: "early" }).uncheck();
    await expect(event(page)).toHaveText(/· 500 ms$/);
    await button(page, "Only late").click();
    await button(page, "Use as baseline").click();
    await button(page, "Only keeper").click();
    await expect(page.locator(".verdict-bar")).toContainText("Before: late 9 · After: keeper 7");
    await expect(page.locator(".verdict")).toContainText("400 ms → 100 ms");
    await button(page, "Stop comparing").click();
    await expect(page.locator(".verdict")).toHaveCount(0);
  });

  test("the selected function lights up in the lanes that run it", async ({ page }) => {
    await choose(page, "save");
    await expect(page.locator(".lane:has(path.lit) button.clipped")).toHaveText(["keeper"]);
  });

  test("the time order shows one thread", async ({ page }) => {
    await showView(page, "Time order");
    await page.getByLabel("Thread", { exact: true }).selectOption({ label: "keeper 7 · 100 ms" });
    await expect(chartBoxes(page)).toHaveText([/main, 10%/, /save, 10%/, /compress, 10%/]);
  });

  test("a range in which nothing ran says so, and offers no comparison", async ({ page }) => {
    await dragRange(page, 0.52, 0.58);
    await expect(page.getByRole("tabpanel")).toContainText("This range has no cost");
    await expect(page.locator(".slice-bar").getByRole("button")).toHaveText(["×", "Zoom to range"]);
  });

  test("the call tree opens on the thread that is chosen, whatever was open before", async ({ page }) => {
    await button(page, "Only late").click();
    await showView(page, "Call tree");
    await button(page, "Hottest path").click();
    await ready(page);
    await button(page, "Only keeper").click();
    await expect(names(page, "Call tree")).toHaveText(["main", "save", "compress"]);
  });

  test("the focus goes to the table when the button that had it is gone", async ({ page }) => {
    await dragRange(page, 0.402, 0.598);
    await button(page, "Compare with the rest of the run").press("Enter");
    await expect(table(page)).toBeFocused();
  });

  test("a swap shows the other run in the lanes and the time order", async ({ page }) => {
    await pick(page, { name: "later.txt", content: stalling().content.replaceAll("keeper", "warden") });
    await expect(button(page, "Only warden")).toBeVisible();
    await button(page, "Compare").click();
    await button(page.locator(".menu-items"), "perf.txt").click();
    await showView(page, "Time order");
    await button(page, "Swap").click();
    await expect(page.locator(".lane-name .clipped")).toHaveText([
      "Both runs",
      ...["Before", "warden", "early", "late"],
      ...["After", "keeper", "early", "late"],
    ]);
    await expect(page.getByLabel("Thread", { exact: true })).toContainText("keeper 7");
    await button(page, "Only late").last().click();
    await expect(page.locator(".verdict")).toContainText("400 ms");
  });

  test("exports and a redacted report follow the range", async ({ page, context }) => {
    await from(page).fill("0.39");
    await to(page).fill("0.42");
    await to(page).press("Enter");
    await ready(page);
    const folded = await readFile(await exported(page, "Folded stacks"), "utf8");
    expect(folded).toBe("main;save;compress 20000000\nmain;serve 10000000\n");
    const reader = await context.newPage();
    await visit(reader, pathToFileURL(await exported(page, "Save report", "Paths")).href);
    await expect(event(reader)).toHaveText(/· 30 ms of 900 ms$/);
    await expect(reader.locator(".lane button.clipped")).toHaveText(Array(3).fill(/^thread[A-C]$/));
  });
});

test("a click on a collection chooses its time, in a redacted report too", async ({ page, site, context }) => {
  await open(page, site.url, fixture("jfr/depot.jfr.gz"));
  await expect(event(page)).toContainText("Elapsed time");
  const reader = await context.newPage();
  await visit(reader, pathToFileURL(await exported(page, "Save report", "Paths")).href);
  for (const each of [page, reader]) {
    await each.locator(".lane .marker").last().click();
    await expect(each.locator(".findings li").first()).toContainText("≈100%Garbage collection stops the program");
  }
});

test("a link opens a range against the rest", async ({ page, site }) => {
  site.extra.set("perf.txt", stalling().content);
  await visit(page, `${site.url}#profile=perf.txt&time=0.4,0.6&against=rest&shares=1`);
  await expect(page.locator(".verdict")).toContainText("Totals: 800 ms → 100 ms");
});

test("choosing a range takes the table back to its costliest rows", async ({ page, site }) => {
  const sample = (_, index) => `app 1 1.${1000 + index}00: 1 cycles:\n\t1 f${index} (app)\n\t2 main (app)\n\n`;
  await open(page, site.url, { name: "perf.txt", content: Array.from({ length: 1000 }, sample).join("") });
  await table(page).evaluate((grid) => grid.scrollTo(0, 5000));
  await dragRange(page, 0.1, 0.9);
  expect(await table(page).evaluate((grid) => grid.scrollTop)).toBe(0);
});

test("the last of thousands of threads can be reached and chosen", async ({ page, site }) => {
  const sample = (_, index) =>
    `pool ${1000 + index} 1.${1000 + index}00: 1 cycles:\n\t1 f${index} (app)\n\t2 main (app)\n\n`;
  await open(page, site.url, { name: "perf.txt", content: Array.from({ length: 5000 }, sample).join("") });
  await button(page, "Lanes of pool (4,999)").click();
  await expect(button(page, "Only pool 1001")).toBeVisible();
  await page.locator(".lanes").evaluate((lanes) => lanes.scrollTo(0, lanes.scrollHeight));
  await button(page, "Only pool 5999").click();
  await expect(names(page)).toHaveText(["f4999", "main"]);
  expect(await page.locator(".lane").count()).toBeLessThan(30);
});

test("labels are chosen, excluded and compared", async ({ page, site }) => {
  // `go tool pprof -tags` gives these counts: see the fixture's src/labels.tags.
  const tags = await readFile(fixture("pprof/src/labels.tags"), "utf8");
  const count = (value) => Number(new RegExp(`(\\d+)\\S* \\(.*\\): ${value}`).exec(tags)?.[1]);
  await open(page, site.url, fixture("pprof/labels.pb.gz"));
  await page.getByLabel("Event").selectOption("samples");
  await expect(page.locator(".lane")).toHaveCount(1);
  await page.getByRole("button", { name: /^\d labels?: .*tenant/ }).click();
  await button(page, "Only north").click();
  await expect(page.getByRole("checkbox", { name: "north" })).toBeDisabled();
  await expect(page.locator(".chip")).toHaveText(/^tenant=north/);
  await expect(event(page)).toContainText(`· ${count("north")} of`);
  await button(page, "Compare with the rest").click();
  await expect(page.locator(".verdict")).toContainText(`→ ${count("north")}.`);
  await button(page, "Remove tenant=north").click();
  await expect(page.locator(".verdict")).toHaveCount(0);
  await page.getByRole("checkbox", { name: "north" }).uncheck();
  await page.getByRole("checkbox", { name: "(none)" }).uncheck();
  await expect(event(page)).toContainText(`· ${count("south")} of`);
});
