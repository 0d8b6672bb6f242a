// Times Profscope. The clocks run inside the page, so the driver's delays do not count.

/** @typedef {import("@playwright/test").Page} Page */

const GRID = "[role=grid][aria-label=Functions]";
const READY = "html[data-state=ready]";
export const IDLE = `${READY}:not([data-busy])`;
const PICTURES = ["Flame graph", "Call tree", "Treemap", "Source", "Call graph"];

/** @param {string} pane */
const settled = (pane) => `section.${pane}:not([data-busy])`;

/**
 * Milliseconds from the `trigger` event that `action` causes until a frame is painted in which `goal` matches,
 * and the longest main-thread task meanwhile. Browsers report only tasks above 50 ms, so 0 stands for none.
 * @param {Page} page
 * @param {{trigger: string, goal: string}} until
 * @param {() => Promise<unknown>} action
 */
export async function timed(page, until, action) {
  const watch = await page.evaluateHandle(({ trigger, goal }) => {
    /** @type {number[]} */
    const tasks = [0];
    const observer = new PerformanceObserver((list) => tasks.push(...list.getEntries().map((task) => task.duration)));
    const frame = () => new Promise(requestAnimationFrame);
    // Asking for every frame meanwhile would take processor time from what is measured.
    const change = () =>
      new Promise((resolve) => {
        const watcher = new MutationObserver(() => resolve(watcher.disconnect()));
        watcher.observe(document, { attributes: true, childList: true, subtree: true });
      });
    const afterPaint = () =>
      new Promise((resolve) => {
        const channel = new MessageChannel();
        channel.port1.onmessage = resolve;
        channel.port2.postMessage(null);
      });

    async function measure() {
      /** @type {Event} */
      const event = await new Promise((resolve) => addEventListener(trigger, resolve, { capture: true, once: true }));
      observer.observe({ type: "longtask" });
      for (await frame(); !document.querySelector(goal); await frame()) {
        if (document.documentElement.dataset.state === "error") {
          throw new Error(document.querySelector("[role=alert]")?.textContent ?? "The page shows an error");
        }
        await change();
      }
      await afterPaint();
      const ms = performance.now() - event.timeStamp;
      await afterPaint();
      tasks.push(...observer.takeRecords().map((task) => task.duration));
      observer.disconnect();
      return { ms, longestTask: Math.max(...tasks) };
    }
    return { result: measure() };
  }, until);
  const [result] = await Promise.all([watch.evaluate(({ result }) => result), action()]);
  return result;
}

/**
 * @param {Page} page
 * @param {string} url
 */
async function startScreen(page, url) {
  await page.goto(url);
  await page.waitForSelector("html[data-state=empty]");
  return page.locator("input[type=file]").first();
}

/**
 * @param {Page} page
 * @param {string} url
 * @param {string | string[]} file
 */
export async function open(page, url, file) {
  const input = await startScreen(page, url);
  const time = await timed(page, { trigger: "change", goal: READY }, () => input.setInputFiles(file));
  return { ...time, megabytes: await wasmMegabytes(page) };
}

/** @param {Page} page */
async function wasmMegabytes(page) {
  return Number(await page.locator("html[data-wasm-bytes]").getAttribute("data-wasm-bytes")) / 1e6;
}

/**
 * Hides the function that is selected, which must have this name. The time is until all panes are painted.
 * @param {Page} page
 * @param {string} name
 */
export async function hide(page, name) {
  await page.waitForSelector(IDLE);
  await page.getByRole("heading", { name, exact: true }).waitFor();
  const time = await timed(page, { trigger: "keydown", goal: `${IDLE} .chip` }, () => page.keyboard.press("x"));
  return { ...time, megabytes: await wasmMegabytes(page) };
}

/**
 * Times each action on an open profile.
 * @param {Page} page
 */
export async function interact(page) {
  /** @type {Record<string, number>} */
  const results = { longestTask: 0 };
  /**
   * @param {string} name
   * @param {string} trigger
   * @param {string} goal
   * @param {() => Promise<unknown>} action
   */
  async function step(name, trigger, goal, action) {
    await page.waitForSelector(IDLE);
    const { ms, longestTask } = await timed(page, { trigger, goal }, action);
    results[name] = ms;
    results.longestTask = Math.max(results.longestTask, longestTask);
  }

  const table = settled("functions");
  const header = page.locator(`${GRID} [role=columnheader]:not([aria-sort$=scending]) button`).first();
  await step("sort", "click", table, () => header.click());
  const filter = page.locator('input[aria-label="Filter functions"]');
  await step("filter", "input", table, () => filter.fill("tree"));
  await filter.fill("");
  const row = page.locator(`${GRID} [aria-rowindex="5"]`);
  // Whether a row reacts to the press or to the click, the clock starts at the press.
  await step(
    "select",
    "pointerdown",
    `html:has(${GRID} [aria-rowindex="5"][aria-selected=true]) ${settled("details")}`,
    () => row.click(),
  );
  const events = page.locator('select[aria-label="Event"]');
  const other = await events.evaluate((select) => (/** @type {HTMLSelectElement} */ (select).selectedIndex ? 0 : 1));
  await step("switch event", "change", table, () => events.selectOption({ index: other }));
  // The summary is worked out after the table, so it is timed by itself, with yet another event.
  const summary = `${table} .findings:not([data-busy])`;
  await step("summary of another event", "change", summary, () => events.selectOption({ index: 2 }));
  for (const name of PICTURES) {
    await step(name, "click", settled("picture"), () => page.getByRole("tab", { name, exact: true }).click());
  }
  return results;
}

/**
 * @param {Page} page
 * @param {string} url
 * @param {string[]} files
 */
export async function compare(page, url, files) {
  const input = await startScreen(page, url);
  // The page presses the button itself as soon as it can, and marks that it has.
  await page.evaluate(function press() {
    const button = [...document.querySelectorAll("button")].find(
      (each) => each.textContent.trim() === "Compare these two",
    );
    if (!button || button.disabled) return void requestAnimationFrame(press);
    button.click();
    document.body.dataset.pressed = "";
  });
  return timed(page, { trigger: "change", goal: `${IDLE} body[data-pressed]` }, () => input.setInputFiles(files));
}

/**
 * Scrolls the open table to its end. Gives the number of its rows, or 0 if the last does not come into view.
 * @param {Page} page
 */
export async function scrollToEnd(page) {
  const grid = page.locator(GRID);
  const rows = Number(await grid.getAttribute("aria-rowcount"));
  await grid.evaluate((element) => element.scrollTo(0, element.scrollHeight));
  const last = await grid
    .locator(`[aria-rowindex="${rows}"]`)
    .filter({ hasText: /node_\d/ })
    .boundingBox()
    .catch(() => null);
  const frame = await grid.boundingBox();
  return last && frame && last.y >= frame.y && last.y + last.height <= frame.y + frame.height + 1 ? rows : 0;
}
