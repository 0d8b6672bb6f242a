// Checks the command line against the known values of real profiles: the `ranges`, `labels` and `off_cpu` in a folder's
// expected.json. Usage: node tools/check-slices.js PROFSCOPE FOLDER

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";

/** @typedef {Record<string, number>} Costs */
/** @typedef {{ totals: Costs, functions: { name: string, self: Costs }[] }} Exported */
/** @typedef {{ from: number, to: number, thread?: string, samples: number, top: { name: string, self: number } }} Range */
/**
 * @typedef {object} Expected
 * @property {Range[]} [ranges]
 * @property {Record<string, Costs>} [labels] Samples by key and value.
 * @property {Record<string, { tid: number, preempted: number, not_preempted: number }>} [off_cpu] Seconds by thread.
 */

const [profscope, folder] = process.argv.slice(2);
const counts = { ranges: 0, labels: 0, off_cpu: 0 };

/**
 * @param {string} file
 * @param {string[]} options
 * @param {(profile: Exported) => unknown[]} figuresOf
 * @param {unknown[]} expected
 */
function check(file, options, figuresOf, expected) {
  const command = ["export", `${folder}/${file}`, "--to", "json", ...options];
  const json = execFileSync(profscope, command, { encoding: "utf8", maxBuffer: Infinity, stdio: "pipe" });
  const [found, wanted] = [figuresOf(JSON.parse(json)), expected].map((figures) => JSON.stringify(figures));
  if (found !== wanted) {
    console.error(`${file} ${options.join(" ")}: ${found} instead of ${wanted}`);
    process.exitCode = 1;
  }
}

/** @param {Exported} profile */
function samplesAndTop({ totals, functions }) {
  const top = functions.reduce((top, each) => (each.self.samples > top.self.samples ? each : top));
  return [totals.samples, top.name, top.self.samples];
}

/** @param {number} seconds Given to the microsecond, as perf prints them. */
const nanoseconds = (seconds) => Math.round(seconds * 1e6) * 1000;

/** @type {Record<string, Expected>} */
const files = JSON.parse(readFileSync(`${folder}/expected.json`, "utf8"));
for (const [file, { ranges = [], labels = {}, off_cpu: waits = {} }] of Object.entries(files)) {
  for (const { from, to, thread, samples, top } of ranges) {
    const options = ["--time", `${from},${to}`, ...(thread ? ["--thread", thread] : [])];
    check(file, options, samplesAndTop, [samples, top.name, top.self]);
    counts.ranges += 1;
  }
  for (const [key, values] of Object.entries(labels)) {
    for (const [value, samples] of Object.entries(values)) {
      check(file, ["--label", `${key}=${value}`], ({ totals }) => [totals.samples], [samples]);
      counts.labels += 1;
    }
  }
  for (const [name, wait] of Object.entries(waits)) {
    const expected = [wait.preempted, wait.not_preempted].map(nanoseconds);
    for (const thread of [name, String(wait.tid)]) {
      check(file, ["--thread", thread], ({ totals }) => [totals.preempted, totals.blocked], expected);
    }
    counts.off_cpu += 1;
  }
}

for (const [kind, count] of Object.entries(counts)) {
  console.log(`${kind}: ${count} checked`);
  if (count === 0) process.exitCode = 1;
}
