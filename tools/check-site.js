// Checks dist/: the downloads are within their budgets, only the engine holds readers, and no file
// holds a path of the machine that built it.

import { readFileSync, readdirSync } from "node:fs";
import { homedir } from "node:os";
import { gzipSync } from "node:zlib";

const [release] = readdirSync("dist/app");
/** @param {string} name */
const inRelease = (name) => `dist/app/${release}/${name}`;

// tests/modules.spec.js checks that a browser asks for no more than these.
const startScreen = [
  "dist/index.html",
  ...["style.css", "boot.js", "app.wasm", "icon.svg", "manifest.webmanifest"].map(inRelease),
];
const BUDGETS = [
  { title: "until the start screen", mostKb: 350, paths: startScreen },
  { title: "the single file", mostKb: 4500, paths: ["dist/profscope.html"] },
];

const MODULES = ["app.wasm", "engine.wasm", "report.wasm"];
/** Only a reader has this text. Every saved report holds the other two modules, so they must stay without readers. */
const TEXT_OF_A_READER = "A cost line comes before any function is named";

/** @param {string} problem */
function fail(problem) {
  console.error(problem);
  process.exitCode = 1;
}

/** @param {string[]} paths */
function gzippedKb(paths) {
  return paths.reduce((sum, path) => sum + gzipSync(readFileSync(path), { level: 9 }).length / 1000, 0);
}

/**
 * @param {number} kb
 * @param {string} title
 */
function print(kb, title) {
  console.log(`${kb.toFixed(1).padStart(7)} kB  ${title}`);
}

for (const name of MODULES) print(gzippedKb([inRelease(name)]), name);
for (const { title, mostKb, paths } of BUDGETS) {
  const kb = gzippedKb(paths);
  print(kb, `${title}, gzipped (budget: ${mostKb} kB)`);
  if (kb > mostKb) fail(`Over budget: ${title}.`);
}

const holders = MODULES.filter((name) => readFileSync(inRelease(name)).includes(TEXT_OF_A_READER)).join(", ");
if (holders !== "engine.wasm") fail(`The readers belong in engine.wasm alone, but are in [${holders}].`);

const machinePaths = [process.cwd(), homedir(), process.env.CARGO_HOME].flatMap((path) => (path ? [`${path}/`] : []));
for (const name of [...MODULES, "notices.txt"]) {
  // A path starts a string or follows another; "crates/app/src" must not count as the folder "/app/".
  const text = readFileSync(inRelease(name), "latin1").replaceAll("crates/", "crates ");
  for (const path of machinePaths.filter((path) => text.includes(path))) fail(`${name} holds the path ${path}`);
}
