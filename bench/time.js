// Times what a profile with time adds: choosing a range, and moving in the charts.

import { IDLE, timed } from "./profscope.js";

/** @typedef {import("@playwright/test").Page} Page */

/** Each is dragged from one share of the lanes' width to another. */
const RANGES = { "a tenth": [0.1, 0.2], half: [0.3, 0.8] };
const CHARTS = ["Flame graph", "Time order"];
const FRAMES = 90;

/**
 * Milliseconds from the end of the drag until all panes are painted.
 * @param {Page} page
 * @param {number[]} shares
 */
async function drag(page, [from, to]) {
  await page.waitForSelector(IDLE);
  const track = await page.locator(".lane svg.track").first().boundingBox();
  if (!track) throw new Error("There are no lanes");
  await page.mouse.move(track.x + from * track.width, track.y + 5);
  await page.mouse.down();
  await page.mouse.move(track.x + to * track.width, track.y + 5, { steps: 4 });
  return (await timed(page, { trigger: "pointerup", goal: IDLE }, () => page.mouse.up())).ms;
}

/**
 * The median of the milliseconds from a turn of the wheel until its frame is painted, with a turn in every frame.
 * @param {Page} page
 * @param {{deltaX?: number, deltaY?: number}} turn
 */
function frameTime(page, turn) {
  return page.locator(".chart .rows").evaluate(
    async (canvas, { turn, frames }) => {
      const { x, y, width } = canvas.getBoundingClientRect();
      const where = { clientX: x + width / 3, clientY: y + 60, bubbles: true, cancelable: true };
      const times = [];
      for (let frame = 0; frame < frames; frame++) {
        await new Promise(requestAnimationFrame);
        const start = performance.now();
        canvas.dispatchEvent(new WheelEvent("wheel", { ...where, ...turn }));
        // A message that is posted in a frame comes once that frame is painted.
        await new Promise((resolve) => {
          const channel = new MessageChannel();
          channel.port1.onmessage = resolve;
          channel.port2.postMessage(null);
        });
        times.push(performance.now() - start);
      }
      return times.sort((a, b) => a - b)[frames >> 1];
    },
    { turn, frames: FRAMES },
  );
}

/** @param {Page} page */
export async function moveInTime(page) {
  /** @type {Record<string, number>} */
  const results = {};
  for (const name of CHARTS) {
    await page.waitForSelector(IDLE);
    const show = () => page.getByRole("tab", { name, exact: true }).click();
    results[`${name}, shown`] = (await timed(page, { trigger: "click", goal: IDLE }, show)).ms;
    results[`${name}, a frame of zooming`] = await frameTime(page, { deltaY: -20 });
    await page.waitForSelector(IDLE);
    results[`${name}, a frame of panning`] = await frameTime(page, { deltaX: 20 });
  }
  await page.getByRole("tab", { name: "Call graph", exact: true }).click();
  for (const [name, shares] of Object.entries(RANGES))
    results[`a range of ${name} of the run`] = await drag(page, shares);
  return results;
}
