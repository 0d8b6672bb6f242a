// The measurements as a Markdown table, each beside its target.

import { MANY_FUNCTIONS, MANY_SAMPLES } from "./inputs.js";

/** Medians by measurement and figure, or why a measurement failed. @typedef {Map<string, Record<string, number> | Error>} Results */
/** @typedef {{text: string, met: (value: number) => boolean}} Target */

/** Starts the name of a measurement that is taken of the site given with `--baseline`. */
export const BASELINE = "baseline-";

/** In milliseconds. @type {Record<string, number>} */
const ACTION_LIMITS = { sort: 32, filter: 32, select: 32, "switch event": 32, "Flame graph": 100 };

/** @type {(limit: number, unit: string) => Target} */
const atMost = (limit, unit) => ({ text: `at most ${limit}${unit}`, met: (value) => value <= limit });
/** @type {(limit: number) => Target} */
const atLeast = (limit) => ({ text: `at least ${limit}×`, met: (value) => value >= limit });

/** @param {Results} results */
export function table(results) {
  const lines = ["| Measurement | Result | Target | |", "|---|---:|---|---|"];

  /** NaN where it was not measured. @type {(name: string, figure?: string) => number} */
  const get = (name, figure = "ms") => {
    const result = results.get(name);
    return result instanceof Error ? NaN : (result?.[figure] ?? NaN);
  };
  /** @type {(label: string, value: number, text: string, target?: Target) => void} */
  const row = (label, value, text, target) => {
    const verdict = target ? (target.met(value) ? "met" : "**missed**") : "";
    if (!Number.isNaN(value)) lines.push(`| ${label} | ${text} | ${target?.text ?? ""} | ${verdict} |`);
  };
  /** @type {(digits: number, unit: string, scale?: number) => (label: string, value: number, target?: Target) => void} */
  const rowOf =
    (digits, unit, scale = 1) =>
    (label, value, target) =>
      row(label, value, (value / scale).toFixed(digits) + unit, target);
  const [seconds, ms, megabytes, ratio] = [rowOf(2, " s", 1000), rowOf(0, " ms"), rowOf(0, " MB"), rowOf(2, "×")];

  /** @type {(label: string, name: string, target?: Target) => void} */
  const longestTask = (label, name, target) => {
    const value = get(name, "longestTask");
    row(`${label}: longest main-thread task`, value, value ? `${value.toFixed(0)} ms` : "under 50 ms", target);
  };
  /** @type {(label: string, name: string, figure?: string) => void} */
  const againstBaseline = (label, name, figure) => {
    const theirs = get(BASELINE + name, figure);
    ms(`${label}: the baseline`, theirs);
    ratio(`${label}: time over the baseline's`, get(name, figure) / theirs);
  };
  /** @type {(label: string, name: string, targets?: {time?: Target, memory?: Target, task?: Target}) => void} */
  const opening = (label, name, targets = {}) => {
    const size = get(name, "fileBytes");
    seconds(`${label}${size ? ` (${(size / 1e6).toFixed(0)} MB)` : ""}: Profscope`, get(name), targets.time);
    megabytes(`${label}: wasm memory`, get(name, "megabytes"), targets.memory);
    longestTask(label, name, targets.task);
    seconds(`${label}: reading alone`, get(`reading-${name}`));
    againstBaseline(label, name);
  };
  /** @type {(label: string, name: string, peer: string, target?: Target) => void} */
  const against = (label, name, peer, target) => {
    const theirs = `${peer.toLowerCase()}-${name}`;
    seconds(`${label}: ${peer}`, get(theirs));
    megabytes(`${label}: ${peer}'s peak memory`, get(theirs, "megabytes"));
    ratio(`${label}: faster than ${peer}`, get(theirs) / get(name), target);
  };
  /** @type {(label: string, name: string, targets?: {time?: Target, memory?: Target}) => void} */
  const job = (label, name, targets = {}) => {
    seconds(label, get(name), targets.time);
    megabytes(`${label}: memory`, get(name, "megabytes"), targets.memory);
    againstBaseline(label, name);
  };
  /** @type {(limit: number) => Target} */
  const withinSeconds = (limit) => ({ text: `at most ${limit} s`, met: (time) => time <= 1000 * limit });
  /** @type {(label: string, name: string, target: Target) => void} */
  const otherWays = (label, name, target) => {
    seconds(`${label}: a cold page in a browser that has finished starting`, get(`rested-${name}`));
    ratio(
      `${label}: in that browser, faster than KCachegrind`,
      get(`kcachegrind-${name}`) / get(`rested-${name}`),
      target,
    );
    againstBaseline(`${label}, in that browser`, `rested-${name}`);
    job(`${label}: the tool`, `tool-${name}`);
  };
  const task = atMost(50, " ms");

  opening("xdebug.out", "xdebug", { memory: atMost(150, " MB") });
  against("xdebug.out", "xdebug", "KCachegrind");
  otherWays("xdebug.out", "xdebug", atLeast(10));
  against("xdebug.out", "xdebug", "speedscope", atLeast(20));

  opening("compiler.out", "compiler", { task });
  against("compiler.out", "compiler", "KCachegrind");
  otherWays("compiler.out", "compiler", atLeast(3));
  seconds("compiler.out: profscope open, until painted", get("open-compiler"), withinSeconds(1.5));
  seconds("compiler.out: profscope open, until its page is written", get("open-compiler", "written"));
  const memoryRatio = get("kcachegrind-compiler", "megabytes") / get("tool-compiler", "megabytes");
  ratio("compiler.out: the tool's process takes less memory than KCachegrind's", memoryRatio, atLeast(3));
  for (const action of Object.keys(results.get("actions") ?? {}).filter((name) => name !== "longestTask")) {
    ms(`compiler.out: ${action}`, get("actions", action), atMost(ACTION_LIMITS[action] ?? 400, " ms"));
    againstBaseline(`compiler.out: ${action}`, "actions", action);
  }
  longestTask("compiler.out, in those actions", "actions", task);
  seconds("compiler.out: open twice and compare", get("compare"));
  againstBaseline("compiler.out: open twice and compare", "compare");
  ratio("compiler.out: comparing over opening", get("compare") / get("compiler"), atMost(2.5, "×"));

  opening("xdebug.out gzipped", "gzip");
  ratio("xdebug.out gzipped: time over the plain file's", get("gzip") / get("xdebug"), atMost(2, "×"));
  job("xdebug.out gzipped: the tool", "tool-gzip");
  opening("10 × xdebug.out", "tenfold", { memory: atMost(150, " MB") });
  ratio("10 × xdebug.out: time over the plain file's", get("tenfold") / get("xdebug"), atMost(12, "×"));
  opening("above 4 GiB", "huge", { memory: atMost(150, " MB") });

  opening("1,000,000 functions", "million");
  const rows = get("million", "rows");
  const reached = (/** @type {number} */ count) => count >= MANY_FUNCTIONS;
  row("1,000,000 functions: scrolls to its last row", rows, reached(rows) ? "yes" : "no", {
    text: "yes",
    met: reached,
  });

  const ofWorker = atMost(300, " MB");
  job("200 short requests: profscope top", "tool-short-requests", { time: withinSeconds(0.8) });
  job("200 short requests: profscope trend", "trend-short-requests");
  job("200 short requests: the page", "short-requests", { time: withinSeconds(2), memory: ofWorker });
  seconds("200 short requests: profscope report", get("report-short-requests"));
  rowOf(1, " MB")("200 short requests: the report", get("report-short-requests", "outputMegabytes"), atMost(10, " MB"));
  for (const [where, prefix] of [
    ["the page", ""],
    ["the tool", "tool-"],
  ]) {
    const memory = atMost(200, " MB");
    job(`Hiding a function of 100,000 callers, in ${where}`, `${prefix}hub`, { time: withinSeconds(1), memory });
    job(`Merging 1,000 files, in ${where}`, `${prefix}requests`, { memory: ofWorker });
    job(`Merging 10,000 files, in ${where}`, `${prefix}more-requests`, {
      time: { text: "opens", met: Number.isFinite },
    });
    job(`.cpuprofile of 10 million samples, in ${where}`, `${prefix}cpuprofile`, {
      memory,
      time: prefix ? undefined : withinSeconds(4),
    });
  }
  // Any time that grows faster than the file would show at this size.
  ratio(
    ".cpuprofile: time through a pipe over that from a file",
    get("piped-cpuprofile") / get("tool-cpuprofile"),
    atMost(1.2, "×"),
  );
  job("Folded stacks of a graph 300 calls deep", "tool-deep", { memory: atMost(200, " MB") });
  megabytes("Folded stacks of a graph 300 calls deep: output", get("tool-deep", "outputMegabytes"), atMost(250, " MB"));

  opening("perf script", "perf");
  against("perf script", "perf", "speedscope", atLeast(5));

  opening("perf.data with its binaries", "dwarf");
  seconds("perf.data: perf script", get("script-dwarf"));
  ratio("perf.data: faster than perf script", get("script-dwarf") / get("dwarf"), atLeast(3));
  seconds("perf.data: profscope top", get("tool-dwarf"));
  seconds("perf.data: perf report --stdio --no-inline", get("report-dwarf"));
  ratio("perf.data: the tool, faster than perf report", get("report-dwarf") / get("tool-dwarf"), atLeast(1));

  for (const [label, name] of [
    ["speedscope JSON", "sampled"],
    ["speedscope JSON of a loop", "repeating"],
    ["Chrome trace", "spans"],
  ]) {
    opening(label, name, { memory: atMost(Math.floor(get(name, "fileBytes") / 1e6), " MB") });
    against(label, name, "speedscope", atLeast(3));
  }

  for (const [label, name] of [
    [".NET trace", "dotnet"],
    ["Instruments' XML", "instruments"],
  ]) {
    opening(label, name, {
      time: atMost(5000, " ms"),
      memory: atMost(Math.floor(get(name, "fileBytes") / 1e6), " MB"),
    });
    seconds(`${label}: profscope top`, get(`tool-${name}`));
    megabytes(`${label}: the tool's memory`, get(`tool-${name}`, "megabytes"));
  }

  const waitLimits = {
    time: {
      text: "at most 3 s, or 3× jfr summary",
      met: (/** @type {number} */ time) => time <= Math.max(3000, 3 * get("summary-waits") || 0),
    },
    memory: atMost(300, " MB"),
  };
  seconds("1,000,000 waits: jfr summary", get("summary-waits"));
  job("1,000,000 waits: the page", "waits", waitLimits);
  job("1,000,000 waits: profscope top", "tool-waits", waitLimits);

  for (const [label, name] of [
    ["1,000,000 samples", "samples"],
    ["1,000,000 samples in a loop", "looping"],
  ]) {
    opening(label, name);
    const moreBytes = (get(name, "megabytes") - get(BASELINE + name, "megabytes")) * 1e6;
    rowOf(1, " B")(`${label}: memory over the baseline's, for each`, moreBytes / MANY_SAMPLES, atMost(16, " B"));
    for (const action of Object.keys(results.get(`time-${name}`) ?? {})) {
      const limit = action.includes("a frame") ? 16 : action.includes("a range") ? 100 : 400;
      ms(`${label}: ${action}`, get(`time-${name}`, action), atMost(limit, " ms"));
    }
  }

  for (const [name, result] of results) {
    if (result instanceof Error) lines.push(`| ${name} | failed: ${result.message.split("\n")[0]} | | |`);
  }
  return lines.join("\n");
}
