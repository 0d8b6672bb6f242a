// ./dev bench: runs the chosen measurements and prints their medians.

import { chromium } from "@playwright/test";
import { readdirSync, statSync } from "node:fs";
import { cpus, totalmem } from "node:os";
import { dirname, join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { serve } from "../tests/support/server.js";
import { chromiumPath } from "../tools/browsers.js";
import { inputs } from "./inputs.js";
import { TOOL, measureReport, measureTool, openWithTool, timeCommand } from "./native.js";
import { kcachegrind, readingAlone, speedscope } from "./peers.js";
import { compare, hide, interact, open, scrollToEnd } from "./profscope.js";
import { BASELINE, table } from "./table.js";
import { moveInTime } from "./time.js";

/** @typedef {Record<string, number>} Figures */
/** @typedef {import("@playwright/test").Page} Page */
/** @typedef {() => Promise<string>} Input */
/** @typedef {() => Promise<Figures>} Measurement */

const RUN_LIMIT_MS = 600_000;
/** A new Chromium loads pages of its own for about a second, which takes one core. */
const BROWSER_START_MS = 2000;
/** These take minutes. */
const RUN_ONCE = /^speedscope|more-requests/;

const { values: options } = parseArgs({
  options: {
    only: { type: "string" },
    runs: { type: "string" },
    inputs: { type: "string" },
    baseline: { type: "string" },
    help: { type: "boolean" },
  },
});
const files = inputs(join(import.meta.dirname, "../target/bench"), options.inputs);
const site = await serve();
const baselineSite = options.baseline ? await serve(resolve(options.baseline)) : undefined;
let browserVersion = "";

/**
 * Each run has a new browser, so that none profits from the one before.
 * @param {Input} input
 * @param {(page: Page, file: string) => Promise<Figures>} measure
 */
const inBrowser = (input, measure) => async () => {
  const file = await input();
  const browser = await chromium.launch({ executablePath: chromiumPath });
  browserVersion = `, Chromium ${browser.version()}`;
  const limit = setTimeout(() => browser.close(), RUN_LIMIT_MS);
  try {
    return await measure(await browser.newPage({ viewport: { width: 1440, height: 900 } }), file);
  } finally {
    clearTimeout(limit);
    await browser.close();
  }
};

/** @param {string} folder */
const filesIn = (folder) =>
  readdirSync(folder)
    .filter((name) => !name.startsWith("."))
    .map((name) => join(folder, name));

/**
 * @param {string} url Where a build of Profscope is served.
 * @returns {Record<string, Measurement>}
 */
function ofProfscope(url) {
  /** @type {(page: Page, file: string) => Promise<Figures>} */
  const opening = async (page, file) => ({ ...(await open(page, url, file)), fileBytes: statSync(file).size });
  /** The page is as cold as ever, but the browser has finished starting. @type {typeof opening} */
  const openingInRestedBrowser = (page, file) => page.waitForTimeout(BROWSER_START_MS).then(() => opening(page, file));
  /** @type {(page: Page, folder: string) => Promise<Figures>} */
  const merging = (page, folder) => open(page, url, filesIn(folder));
  return {
    xdebug: inBrowser(files.xdebug, opening),
    compiler: inBrowser(files.compiler, opening),
    "rested-xdebug": inBrowser(files.xdebug, openingInRestedBrowser),
    "rested-compiler": inBrowser(files.compiler, openingInRestedBrowser),
    actions: inBrowser(files.compiler, (page, file) => opening(page, file).then(() => interact(page))),
    compare: inBrowser(files.compiler, async (page, file) => compare(page, url, [file, await files.compilerCopy()])),
    gzip: inBrowser(files.gzip, opening),
    tenfold: inBrowser(files.tenfold, opening),
    huge: inBrowser(files.huge, opening),
    million: inBrowser(files.million, async (page, file) => ({
      ...(await opening(page, file)),
      rows: await scrollToEnd(page),
    })),
    hub: inBrowser(files.hub, (page, file) => opening(page, file).then(() => hide(page, "dispatch"))),
    "short-requests": inBrowser(files.shortRequests, (page, folder) =>
      page.waitForTimeout(BROWSER_START_MS).then(() => merging(page, folder)),
    ),
    requests: inBrowser(files.requests, merging),
    "more-requests": inBrowser(files.moreRequests, merging),
    cpuprofile: inBrowser(files.cpuprofile, opening),
    perf: inBrowser(files.perf, opening),
    dwarf: inBrowser(files.dwarf, async (page, file) => {
      const time = await open(page, url, filesIn(dirname(file)));
      if (await page.locator(".banner.wanted", { hasText: "orders" }).count())
        throw new Error("The program was not used");
      return { ...time, fileBytes: statSync(file).size };
    }),
    sampled: inBrowser(files.sampled, opening),
    repeating: inBrowser(files.repeating, opening),
    spans: inBrowser(files.spans, opening),
    samples: inBrowser(files.samples, opening),
    looping: inBrowser(files.looping, opening),
    waits: inBrowser(files.waits, opening),
    dotnet: inBrowser(files.dotnet, opening),
    instruments: inBrowser(files.instruments, opening),
  };
}

const { xdebug, compiler, ...others } = ofProfscope(site.url);

/** @type {(page: Page, file: string) => Promise<Figures>} */
const inTime = (page, file) => open(page, site.url, file).then(() => moveInTime(page));

/** Those that are compared follow each other, so that they meet the same machine. @type {Record<string, Measurement>} */
const measurements = {
  xdebug,
  "reading-xdebug": inBrowser(files.xdebug, readingAlone),
  "kcachegrind-xdebug": async () => kcachegrind(await files.xdebug()),
  "speedscope-xdebug": inBrowser(files.xdebug, speedscope),
  compiler,
  "reading-compiler": inBrowser(files.compiler, readingAlone),
  "kcachegrind-compiler": async () => kcachegrind(await files.compiler()),
  ...others,
  "tool-xdebug": async () => measureTool(["top", await files.xdebug()]),
  "tool-compiler": async () => measureTool(["top", await files.compiler()]),
  "tool-hub": async () => measureTool(["top", await files.hub(), "--hide", "dispatch"]),
  "open-compiler": inBrowser(files.compiler, (page, file) =>
    page.waitForTimeout(BROWSER_START_MS).then(() => openWithTool(page, file)),
  ),
  "tool-short-requests": async () => measureTool(["top", ...filesIn(await files.shortRequests())]),
  "trend-short-requests": async () => measureTool(["trend", await files.shortRequests()]),
  "report-short-requests": async () => measureReport(await files.shortRequests()),
  "tool-gzip": async () => measureTool(["top", await files.gzip()]),
  "tool-requests": async () => measureTool(["top", ...filesIn(await files.requests())]),
  "tool-more-requests": async () => measureTool(["top", ...filesIn(await files.moreRequests())]),
  "tool-cpuprofile": async () => measureTool(["top", await files.cpuprofile()]),
  "piped-cpuprofile": async () => measureTool(["top", "-"], await files.cpuprofile()),
  "tool-deep": async () => measureTool(["export", await files.deep(), "--to", "folded"]),
  "script-dwarf": async () => timeCommand("perf", "script", "-i", await files.dwarf()),
  "tool-dwarf": async () => timeCommand(TOOL, "top", await files.dwarf()),
  "report-dwarf": async () => timeCommand("perf", "report", "--stdio", "--no-inline", "-i", await files.dwarf()),
  "tool-dotnet": async () => measureTool(["top", await files.dotnet()]),
  "tool-instruments": async () => measureTool(["top", await files.instruments()]),
  "tool-waits": async () => measureTool(["top", await files.waits()]),
  "summary-waits": async () => timeCommand("jfr", "summary", await files.waits()),
  "time-samples": inBrowser(files.samples, inTime),
  "time-looping": inBrowser(files.looping, inTime),
  "reading-perf": inBrowser(files.perf, readingAlone),
  "speedscope-perf": inBrowser(files.perf, speedscope),
  "speedscope-sampled": inBrowser(files.sampled, speedscope),
  "speedscope-repeating": inBrowser(files.repeating, speedscope),
  "speedscope-spans": inBrowser(files.spans, speedscope),
};

const usage = `Usage: ./dev bench [--only NAME,...] [--runs N] [--inputs DIR] [--baseline DIR]

  --only NAME,...  some of: ${Object.keys(measurements).join(" ")}
  --runs N         runs of each measurement (default: 5; speedscope and 10,000 files: 1)
  --inputs DIR     take xdebug.out, compiler.out and requests/ from DIR instead of recording them
  --baseline DIR   also time the site in DIR, such as the dist/ of an earlier commit, turn by turn

The inputs take 12 GB in target/bench/. Recording needs php with Xdebug, valgrind, perf, g++, a JDK and .NET 10,
and measuring the tool needs GNU time.
Timing KCachegrind needs Linux, kcachegrind, Xvfb, xdotool and dbus-daemon.`;

/** @param {number[]} values */
function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** @param {Figures[]} runs */
const medians = (runs) =>
  Object.fromEntries(Object.keys(runs[0]).map((figure) => [figure, median(runs.map((run) => run[figure]))]));

/** @param {Figures} figures */
const listed = (figures) =>
  Object.entries(figures)
    .map(([figure, value]) => `${figure} ${Math.round(value)}`)
    .join(", ");

/**
 * The measurements of these names, each of Profscope followed by the same of the baseline.
 * @param {string[]} names
 */
function plan(names) {
  const ofBaseline = baselineSite ? ofProfscope(baselineSite.url) : {};
  /** @type {Map<string, Measurement>} */
  const planned = new Map();
  for (const name of names) {
    planned.set(name, measurements[name]);
    if (name in ofBaseline) planned.set(BASELINE + name, ofBaseline[name]);
  }
  return planned;
}

/**
 * Round by round, so that a machine whose speed drifts treats all alike.
 * @param {Map<string, Measurement>} planned
 */
async function measureAll(planned) {
  const names = [...planned.keys()];
  const count = (/** @type {string} */ name) => Number(options.runs ?? (RUN_ONCE.test(name) ? 1 : 5));
  const runs = Object.fromEntries(names.map((name) => [name, /** @type {Figures[]} */ ([])]));
  /** @type {import("./table.js").Results} */
  const results = new Map();
  for (let round = 1; round <= Math.max(...names.map(count)); round++) {
    for (const [name, measure] of planned) {
      if (round > count(name) || results.get(name) instanceof Error) continue;
      const figures = await measure().catch((/** @type {Error} */ error) => error);
      if (figures instanceof Error) process.exitCode = 1;
      else runs[name].push(figures);
      console.error(`${name} ${round}/${count(name)}: ${figures instanceof Error ? figures.message : listed(figures)}`);
      results.set(name, figures instanceof Error ? figures : medians(runs[name]));
    }
  }
  return results;
}

const chosen = options.only?.split(",") ?? Object.keys(measurements);
if (options.help) {
  console.log(usage);
} else if (chosen.some((name) => !Object.hasOwn(measurements, name)) || !/^[1-9]\d*$/.test(options.runs ?? "1")) {
  console.error(usage);
  process.exitCode = 2;
} else {
  const results = await measureAll(plan(chosen));
  const machine = `${cpus().length} × ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GiB`;
  console.log(`${table(results)}\n\nMedians. ${machine}${browserVersion}.`);
}
await site.stop();
await baselineSite?.stop();
