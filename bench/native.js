// Times programs of the command line: Profscope's own, and perf.

import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { pathToFileURL } from "node:url";
import { join } from "node:path";

export const TOOL = join(import.meta.dirname, "../target/release/profscope");

/**
 * From its start to its end, with its output thrown away.
 * @param {string} program
 * @param {string[]} options
 */
export function timeCommand(program, ...options) {
  const start = performance.now();
  const { status, error } = spawnSync(program, options, { stdio: "ignore" });
  if (status !== 0) throw error ?? new Error(`${program} ended with ${status}`);
  return { ms: performance.now() - start };
}

/**
 * The time, the peak resident size and the size of the output of Profscope's tool. It needs GNU time.
 * @param {string[]} options
 * @param {string} [piped] a file to give it through a pipe
 */
export function measureTool(options, piped = "/dev/null") {
  const script = 'set -o pipefail; cat "$0" | command time --format %M "$@" | wc -c';
  const start = performance.now();
  const { status, stdout, stderr } = spawnSync("bash", ["-c", script, piped, TOOL, ...options], { encoding: "utf8" });
  const ms = performance.now() - start;
  if (status !== 0) throw new Error(stderr);
  const peakKiB = Number(stderr.trim().split("\n").at(-1));
  return { ms, megabytes: (peakKiB * 1024) / 1e6, outputMegabytes: Number(stdout) / 1e6 };
}

/**
 * The time and the size of a report of a folder of runs.
 * @param {string} folder
 */
export function measureReport(folder) {
  return measureTool(["report", folder, "-o", "-"]);
}

/**
 * From the start of `profscope open` until its page is painted in a browser that is running.
 * @param {import("@playwright/test").Page} page
 * @param {string} file
 */
export async function openWithTool(page, file) {
  const start = performance.now();
  // As the browser, `echo` only prints the page's path.
  const env = { ...process.env, BROWSER: "echo", SSH_CONNECTION: "", SSH_TTY: "" };
  const tool = spawn(TOOL, ["open", file], { env, stdio: ["ignore", "pipe", "ignore"] });
  try {
    const [path] = await once(tool.stdout, "data");
    const written = performance.now() - start;
    await page.goto(pathToFileURL(String(path).trim()).href, { waitUntil: "commit" });
    await page.waitForFunction(() => document.documentElement.dataset.state === "ready");
    await page.evaluate(() => new Promise(requestAnimationFrame));
    return { ms: performance.now() - start, written };
  } finally {
    tool.kill();
  }
}
