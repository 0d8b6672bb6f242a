// Findings, own code, and the causes of a change.

import { readFile } from "node:fs/promises";
import { pathToFileURL } from "node:url";
import { expect, ready, test, visit } from "./support/index.js";
import {
  box,
  button,
  chartBoxes,
  expectColumn,
  exported,
  inChart,
  names,
  open,
  row,
  selection,
  showView,
} from "./support/viewer.js";

/** `categorise` has `search` compile a pattern, and `clean` does its work itself. */
function job({ name = "job.folded", compiling = 600 } = {}) {
  const content = `main (/srv/job.py:3);categorise (/srv/job.py:13);search (re/__init__.py:176);_compile (re/__init__.py:294) ${compiling}
main (/srv/job.py:3);categorise (/srv/job.py:12) 100
main (/srv/job.py:4);clean (/srv/secretlib/text.py:21) 300
`;
  return { name, content };
}

const findings = (page) => page.getByRole("list", { name: "Findings" }).getByRole("listitem");

test("a finding selects its function, and its place shows the line", async ({ page, site }) => {
  await open(page, site.url, job());
  await expect(findings(page).first()).toContainText("70.0%categorise spends it in search");
  await expect(selection(page)).toHaveText("categorise");
  await expect(names(page).first()).toHaveText("_compile");

  await findings(page).nth(1).locator(".amount").click();
  await expect(selection(page)).toHaveText("clean");
  await button(page, "job.py:13").click();
  await expect(page.getByRole("tabpanel", { name: "Source" })).toBeVisible();
  await expect(selection(page)).toHaveText("categorise");
  await page.goBack();
  await expect(page.getByRole("tabpanel", { name: "Call graph" })).toBeVisible();
  await expect(selection(page)).toHaveText("clean");
});

test("the key for own code and the key that opens profiles each do only that", async ({ page, site }) => {
  await open(page, site.url, job());
  await expect(names(page).first()).toHaveText("_compile");
  let choosers = 0;
  page.on("filechooser", () => choosers++);
  await page.keyboard.press("c");
  await expect(names(page)).toHaveText(["categorise", "clean", "main"]);
  await page.keyboard.press("o");
  await expect.poll(() => choosers).toBe(1);
  // Had `o` switched too, this would fold the libraries again.
  await page.keyboard.press("c");
  await expect(names(page).first()).toHaveText("_compile");
});

test("one switch folds libraries in every view, and a click opens a library call", async ({ page, site }) => {
  await open(page, site.url, job());
  await button(page, "Own code").click();
  await expect(names(page)).toHaveText(["categorise", "clean", "main"]);
  await expectColumn(page, "With libraries", { categorise: 700, clean: 300 });
  await expect(box(page, "_compile")).toHaveCount(0);
  await box(page, "search").click();
  await expect(box(page, "_compile")).toHaveCount(1);
  await expectColumn(page, "With libraries", { categorise: 700 });
  await page.goBack();

  await showView(page, "Flame graph");
  await expect(chartBoxes(page)).toHaveCount(4);
  await page.mouse.click(...(await inChart(page, 0.3, 2)));
  await expect(chartBoxes(page)).toHaveCount(5);
  await page.goBack();

  await showView(page, "Call tree");
  await row(page, "search", "Call tree").click();
  await expect(row(page, "_compile", "Call tree")).toBeVisible();
});

test("a correction of own code is kept in a report, which does not give its path away", async ({ page, site }) => {
  await open(page, site.url, job());
  await button(page, "Own code").click();
  await button(page, "Choose what is own code").click();
  await page.getByLabel("Not own").pressSequentially("secretlib");
  await page.keyboard.press("Enter");
  await expect(names(page)).toHaveText(["categorise", "main"]);
  await page.getByRole("checkbox", { name: "re", exact: true }).check();
  await expectColumn(page, "With libraries", { _compile: 600, main: 300, categorise: 100 });
  await page.keyboard.press("Escape");

  const report = await exported(page, "Save report", "Paths");
  expect(await readFile(report, "utf8")).not.toContain("secretlib");
  await visit(page, pathToFileURL(report).href);
  await expectColumn(page, "With libraries", { _compile: 600, main: 300, categorise: 100 });
});

test("a comparison gives its verdict and its cause, also when swapped", async ({ page, site }) => {
  await open(page, site.url, job({ name: "before.folded" }), job({ name: "after.folded", compiling: 100 }));
  await button(page, "Compare these two").click();
  await expect(page.locator(".verdict")).toContainText("Faster. The total fell by 50.0%");
  await expect(findings(page).first()).toContainText("−500categorise costs less, in search");
  await button(page, "Swap").click();
  await ready(page);
  await expect(page.locator(".verdict")).toContainText("Slower.");
  await expect(box(page, "categorise")).toHaveClass(/worse/);
  await showView(page, "Source");
  await expect(page.getByRole("tabpanel", { name: "Source" })).toContainText("+500");
});
