// Reads and works the viewer as a user does.

import { cellsOf, expectCells } from "./cells.js";
import { expect, downloaded, pick, ready, visit } from "./index.js";

/** @typedef {import("@playwright/test").Page} Page */
/** @typedef {import("@playwright/test").Locator} Locator */

export const VIEWS = ["Call graph", "Flame graph", "Call tree", "Treemap", "Source"];

/** @type {(page: Page, url: string, ...inputs: import("./index.js").Input[]) => Promise<void>} */
export async function open(page, url, ...inputs) {
  await visit(page, url);
  await pick(page, ...inputs);
  await ready(page);
}

/** @type {(within: Page | Locator, name: string) => Locator} */
export const button = (within, name) => within.getByRole("button", { name, exact: true });

/** @type {(page: Page, name?: string) => Locator} */
export const table = (page, name = "Functions") => page.locator(`.grid[aria-label="${name}"]`);

/** @type {(page: Page, name: string, tableName?: string) => Locator} */
export const row = (page, name, tableName) =>
  table(page, tableName).locator(".body .row", { has: page.getByText(name, { exact: true }) });

/** @type {(page: Page, name: string, tableName?: string) => Promise<void>} */
export async function choose(page, name, tableName) {
  await row(page, name, tableName).getByText(name, { exact: true }).first().click();
  await ready(page);
}

/** Hides the selected function, or its package, file or library. @type {(page: Page, what: string) => Promise<void>} */
export async function hide(page, what) {
  await button(page, "Hide").click();
  await button(page, `Hide ${what}`).click();
  await ready(page);
}

/** The first column of the rows that are drawn. @type {(page: Page, tableName?: string) => Locator} */
export const names = (page, tableName) => table(page, tableName).locator(".body .row > :first-child .value");

/** @type {(page: Page) => Locator} */
export const selection = (page) => page.locator(".selection h2");

/** @type {(page: Page) => Locator} */
export const profileTabs = (page) => page.locator(".profile-tab > button:first-child");

/** @type {(page: Page) => Locator} */
export const filterBox = (page) => page.getByRole("searchbox");

/** A box of the picture, by its label. @type {(page: Page, name: string) => Locator} */
export const box = (page, name) =>
  page.locator("[role=tabpanel] [data-item]", { has: page.getByText(name, { exact: true }) });

/** What a screen reader is told of a chart's boxes. @type {(page: Page) => Locator} */
export const chartBoxes = (page) => page.locator(".chart li");

/**
 * The point of the window at a share of the chart's width, in a row that counts from 0.
 * @type {(page: Page, share: number, row: number) => Promise<[number, number]>}
 */
export async function inChart(page, share, row) {
  const frame = await page.locator(".chart .rows").boundingBox();
  if (!frame) throw new Error("There is no chart");
  return [frame.x + share * frame.width, frame.y + 20 * row + 10];
}

/** Drags from one share of the lanes' width to another. @type {(page: Page, from: number, to: number) => Promise<void>} */
export async function dragRange(page, from, to) {
  const track = await page.locator(".lane svg.track").first().boundingBox();
  if (!track) throw new Error("There are no lanes");
  await page.mouse.move(track.x + from * track.width, track.y + 5);
  await page.mouse.down();
  await page.mouse.move(track.x + to * track.width, track.y + 5, { steps: 4 });
  await page.mouse.up();
  await ready(page);
}

/** @type {(page: Page, name: string) => Promise<void>} */
export async function showView(page, name) {
  await page.getByRole("tab", { name }).click();
  await expect(page.getByRole("tabpanel", { name })).toBeVisible();
  await ready(page);
}

/**
 * Waits until the named rows have these exact values, as shown on hover, in one column.
 * @param {Page} page
 * @param {string} column
 * @param {Record<string, number | string>} expected a number stands for the first one in the cell
 * @param {string} [tableName]
 */
export async function expectColumn(page, column, expected, tableName = "Functions") {
  await expectCells(() => page.evaluate(cellsOf, tableName), column, expected);
}

/**
 * Downloads an item of the Export menu, and gives its path.
 * @type {(page: Page, item: string, redact?: string) => Promise<string>}
 */
export async function exported(page, item, redact) {
  await button(page, "Export").click();
  if (redact) await page.getByRole("radio", { name: redact, exact: true }).check();
  return downloaded(page, () => button(page.locator(".menu-items"), item).click());
}

/** Takes the open series apart. @type {(page: Page) => Promise<void>} */
export async function separateRuns(page) {
  await button(page, "Compare").click();
  await button(page, "Open each run in a tab of its own").click();
  await ready(page);
}
