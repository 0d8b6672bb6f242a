// The exact values in a table of the viewer, whichever library drives the browser.

import { expect } from "@playwright/test";

/** @typedef {{text: string, exact: string}[][]} Cells */

/**
 * Runs in the page. Gives the header and the rows that are drawn, or nothing while there is no such table.
 * @param {string} tableName
 * @returns {Cells}
 */
export function cellsOf(tableName) {
  return [...document.querySelectorAll(`.grid[aria-label="${tableName}"] .row`)].map((row) =>
    [...row.children].map((cell) => ({
      text: (cell.querySelector(".value") ?? cell).textContent,
      exact: cell.getAttribute("title") ?? "",
    })),
  );
}

/**
 * Waits until the named rows have these exact values, as shown on hover, in one column.
 * @param {() => Promise<Cells>} readCells
 * @param {string} column
 * @param {Record<string, number | string>} expected a number stands for the first one in the cell
 */
export async function expectCells(readCells, column, expected) {
  const read = async () => {
    const [head = [], ...rows] = await readCells();
    const index = head.findIndex((cell) => cell.text === column);
    const entries = Object.entries(expected).map(([name, value]) => {
      const exact = rows.find((cells) => cells[0].text === name)?.[index]?.exact;
      return [name, exact && typeof value === "number" ? parseFloat(exact.replaceAll(",", "")) : exact];
    });
    return Object.fromEntries(entries);
  };
  await expect.poll(read, { message: `column ${column}` }).toEqual(expected);
}
