// What Profscope is measured against: KCachegrind, speedscope, and reading the file and no more.

import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { serve } from "../tests/support/server.js";
import { onPath } from "../tools/browsers.js";

/** @typedef {import("@playwright/test").Page} Page */

const PATIENCE_MS = 600_000;
const POLL_MS = 50;
/** KCachegrind counts as done when it was last busy, once it has rested this long. */
const REST_MS = 1000;
/** Of the clock ticks of 10 ms in one poll; a blinking cursor takes fewer. */
const BUSY_TICKS = 2;
const SPEEDSCOPE = "speedscope@1.25";

/** @param {number | undefined} pid */
function cpuTicks(pid) {
  const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ");
  return Number(fields[11]) + Number(fields[12]);
}

/**
 * From the start of the process until its window names the file and it stops computing. Linux only.
 * @param {string} file
 */
export async function kcachegrind(file) {
  const missing = ["kcachegrind", "Xvfb", "xdotool", "dbus-daemon"].filter((program) => !onPath(program));
  if (missing.length > 0) throw new Error(`needs ${missing.join(", ")}`);
  const screen = spawn("Xvfb", ["-displayfd", "1", "-noreset", "-nolisten", "tcp", "-screen", "0", "1440x900x24"], {
    stdio: ["ignore", "pipe", "ignore"],
  });
  const [display] = await once(screen.stdout, "data");
  // KCachegrind quits without a session bus.
  const bus = spawn("dbus-daemon", ["--session", "--nofork", "--print-address"], {
    stdio: ["ignore", "pipe", "ignore"],
  });
  const [busAddress] = await once(bus.stdout, "data");
  const home = mkdtempSync(join(tmpdir(), "kcachegrind-"));
  writeFileSync(join(home, "kcachegrindrc"), "[TipOfDay]\nRunOnStart=false\n");
  const env = {
    PATH: process.env.PATH,
    DISPLAY: `:${Number(display)}`,
    DBUS_SESSION_BUS_ADDRESS: `${busAddress}`.trim(),
    HOME: home,
    XDG_CONFIG_HOME: home,
    XDG_RUNTIME_DIR: home,
  };

  const start = performance.now();
  const viewer = spawn("kcachegrind", [file], { env, stdio: "ignore" });
  try {
    let lastBusy = start;
    let ticks = 0;
    // The window is looked for only at rest, so that looking does not slow the reading.
    const shown = () => spawnSync("xdotool", ["search", "--name", basename(file)], { env }).status === 0;
    while (performance.now() - lastBusy < REST_MS || !shown()) {
      await sleep(POLL_MS);
      if (viewer.exitCode !== null || viewer.signalCode || performance.now() - start > PATIENCE_MS)
        throw new Error("did not open the file");
      const before = ticks;
      ticks = cpuTicks(viewer.pid);
      if (ticks - before >= BUSY_TICKS) lastBusy = performance.now();
    }
    const peakKiB = Number(readFileSync(`/proc/${viewer.pid}/status`, "utf8").match(/VmHWM:\s*(\d+)/)?.[1]);
    return { ms: lastBusy - start, megabytes: (peakKiB * 1024) / 1e6 };
  } finally {
    viewer.kill("SIGKILL");
    bus.kill();
    screen.kill();
    await once(screen, "exit");
    rmSync(home, { recursive: true, force: true });
  }
}

/**
 * From choosing the file until speedscope has painted its profile view.
 * @param {Page} page
 * @param {string} file
 */
export async function speedscope(page, file) {
  const prefix = join(import.meta.dirname, "../.tools/speedscope");
  const root = join(prefix, "node_modules/speedscope/dist/release");
  if (!existsSync(root)) execFileSync("npm", ["install", "--prefix", prefix, "--ignore-scripts", SPEEDSCOPE]);
  const site = await serve(root);
  try {
    await page.route(
      (url) => !url.href.startsWith(site.url),
      (route) => route.abort(),
    );
    await page.goto(site.url, { waitUntil: "networkidle" });
    /** @type {Promise<never>} */
    const refused = new Promise((_, reject) => page.on("dialog", (dialog) => reject(new Error(dialog.message()))));
    const watch = await page.evaluateHandle(() => {
      async function measure() {
        /** @type {Event} */
        const event = await new Promise((resolve) => addEventListener("change", resolve, { capture: true }));
        while (!document.body.textContent.includes("Left Heavy")) {
          if (document.body.textContent.includes("Something went wrong")) throw new Error("shows its error page");
          await new Promise(requestAnimationFrame);
        }
        await new Promise(requestAnimationFrame);
        await new Promise((resolve) => setTimeout(resolve));
        return { ms: performance.now() - event.timeStamp };
      }
      return { result: measure() };
    });
    const chosen = page.locator("input[type=file]").setInputFiles(file, { timeout: PATIENCE_MS });
    const [result] = await Promise.race([refused, Promise.all([watch.evaluate(({ result }) => result), chosen])]);
    return result;
  } finally {
    await site.stop();
  }
}

/**
 * The fastest known way through a file in a worker: a stream into one reused buffer.
 * @param {File} file
 */
async function readThrough(file) {
  const start = performance.now();
  const reader = file.stream().getReader({ mode: "byob" });
  for (let buffer = new ArrayBuffer(4 << 20); ;) {
    const { value, done } = await reader.read(new Uint8Array(buffer));
    if (done) return { ms: performance.now() - start };
    buffer = value.buffer;
  }
}

/**
 * @param {Page} page
 * @param {string} file
 * @returns {Promise<{ms: number}>}
 */
export async function readingAlone(page, file) {
  await page.setContent('<input type="file">');
  const input = page.locator("input");
  await input.setInputFiles(file);
  const source = `onmessage = async ({ data }) => postMessage(await (${readThrough})(data));`;
  return input.evaluate((element, source) => {
    const worker = new Worker(URL.createObjectURL(new Blob([source], { type: "text/javascript" })));
    worker.postMessage(/** @type {HTMLInputElement} */ (element).files?.[0]);
    return new Promise((resolve) => (worker.onmessage = ({ data }) => resolve(data)));
  }, source);
}
