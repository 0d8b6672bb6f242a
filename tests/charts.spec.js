// Moving in the flame graph, which the time order shares.

import { readFile } from "node:fs/promises";
import { pathToFileURL } from "node:url";
import { downloaded, expect, ready, test, visit } from "./support/index.js";
import {
  button,
  chartBoxes,
  choose,
  exported,
  filterBox,
  inChart,
  open,
  selection,
  showView,
} from "./support/viewer.js";

/** `wide` has half of the cost and recurses. 5,000 functions share the rest, and `needle` is far below the last. */
const content = [
  "main;wide;step;wide;leaf 5000",
  ...Array.from({ length: 5000 }, (_, index) => `main;many;f${index} 1`),
  `main;many;zlast;${Array.from({ length: 60 }, (_, depth) => `level${depth};`).join("")}needle 1`,
].join("\n");

/** The view's place in the minimap. */
const view = (page) =>
  page.locator(".minimap > div").evaluate(({ style }) => {
    const [x, width, y] = ["--x", "--width", "--y"].map((name) => Number(style.getPropertyValue(name)));
    return { x, width, y };
  });

test.use({ deviceScaleFactor: 2 });

test.beforeEach(async ({ page, site }) => {
  await open(page, site.url, { name: "stacks.folded", content });
  await showView(page, "Flame graph");
});

test("the wheel zooms until the narrowest box has a name, and a drag and the minimap move", async ({ page }) => {
  const point = await inChart(page, 0.25, 2);
  await page.mouse.move(...point);
  await expect(page.getByRole("tooltip")).toContainText("too small to draw");
  for (let turn = 0; turn < 20; turn++) await page.mouse.wheel(0, -300);
  await expect.poll(async () => (await view(page)).width).toBeLessThan(0.01);
  await ready(page);
  await page.mouse.move(point[0] + 1, point[1]);
  await expect(page.getByRole("tooltip")).toContainText(/^f\d+\sHere: 1 sample/);

  const before = await view(page);
  await page.mouse.down();
  await page.mouse.move(point[0] + 200, point[1], { steps: 4 });
  await page.mouse.up();
  expect((await view(page)).x).toBeLessThan(before.x);
  await page.locator(".minimap").click();
  expect((await view(page)).x).toBeCloseTo(0.5, 1);
  await button(page, "Fit").click();
  expect(await view(page)).toMatchObject({ x: 0, width: 1 });
});

test("a search steps through its matches, and the selection is brought into view", async ({ page }) => {
  await filterBox(page).pressSequentially("f499");
  await expect(page.locator(".matches")).toContainText("11 matches · 0.1% of the total");
  await ready(page);
  await button(page, "Previous match").click();
  await expect(page.locator(".matches")).toContainText("Match 11 of 11");

  await filterBox(page).fill("needle");
  await ready(page);
  await button(page, "Fit").click();
  await page.locator(".chart").press("Shift+ArrowUp");
  await choose(page, "needle");
  const { width, y } = await view(page);
  expect(width).toBeLessThan(0.001);
  expect(y).toBeGreaterThan(0.3);
});

test("the keys go from box to box, and what they reach is announced", async ({ page }) => {
  for (const key of ["ArrowDown", "ArrowDown", "ArrowRight"]) await page.locator(".chart").press(key);
  await expect(page.locator("[aria-live=polite].tooltip")).toContainText(/^wide\sHere: 5,000 samples/);
  await page.keyboard.press("Enter");
  await expect(selection(page)).toHaveText("wide");
  await ready(page);
  await page.keyboard.press("z");
  await expect(chartBoxes(page)).toHaveText([/wide, 100%/, /leaf, 100%/]);
});

test("recursion can be shown again, and a sandwich follows the selection", async ({ page }) => {
  await button(page, "Collapse recursion").click();
  await choose(page, "leaf");
  await button(page, "Sandwich").click();
  await expect(chartBoxes(page)).toHaveText([/main/, /wide/, /step/, /wide/, /leaf/]);
  await page.mouse.click(...(await inChart(page, 0.5, 2)));
  await expect(selection(page)).toHaveText("step");
});

test("the canvas has a pixel for each of the screen's, and follows the theme", async ({ page }) => {
  const canvas = page.locator(".chart .rows");
  expect(await canvas.evaluate((rows) => rows.width / rows.clientWidth)).toBe(2);
  const brightness = () => canvas.evaluate((rows) => rows.getContext("2d").getImageData(400, 20, 1, 1).data[1]);
  expect(await brightness()).toBeGreaterThan(150);
  await page.emulateMedia({ colorScheme: "dark" });
  await expect.poll(brightness).toBeLessThan(100);
});

test("the SVG holds what is in view", async ({ page }) => {
  await page.mouse.move(...(await inChart(page, 0.9, 1)));
  for (let turn = 0; turn < 5; turn++) await page.mouse.wheel(0, -300);
  await expect.poll(async () => (await view(page)).x).toBeGreaterThan(0.6);
  await ready(page);
  const svg = await readFile(await downloaded(page, () => button(page, "SVG").click()), "utf8");
  expect(svg).toContain(">wide<");
  expect(svg).not.toContain(">many<");
});

test("a report opens with the zoom that the wheel gave", async ({ page, context }) => {
  await page.mouse.move(...(await inChart(page, 0.9, 1)));
  for (let turn = 0; turn < 5; turn++) await page.mouse.wheel(0, -300);
  await expect.poll(async () => (await view(page)).width).toBeLessThan(0.25);
  await ready(page);
  const report = await context.newPage();
  await visit(report, pathToFileURL(await exported(page, "Save report")).href);
  await ready(report);
  expect(await view(report)).toEqual(await view(page));
});

test("a double click is one step of Back, whether or not it also selects", async ({ page }) => {
  const steps = page.locator(".crumbs > button");
  const point = await inChart(page, 0.9, 1);
  const selected = await selection(page).textContent();
  await page.mouse.dblclick(...point);
  await expect(steps.last()).toHaveText("wide");
  await page.goBack();
  await expect(steps).toHaveText(["All"]);
  await expect(selection(page)).toHaveText(selected);

  await choose(page, "wide");
  await page.mouse.dblclick(...point);
  await expect(steps.last()).toHaveText("wide");
  await page.goBack();
  await expect(steps).toHaveText(["All"]);
  await expect(selection(page)).toHaveText("wide");
});
