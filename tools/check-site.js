// Checks dist/: the first load is small, and neither wasm nor notices hold a path of the machine that built it.

import { readFileSync, readdirSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { gzipSync } from "node:zlib";

const FIRST_LOAD_LIMIT_KB = 1300;
const machinePaths = [process.cwd(), homedir(), process.env.CARGO_HOME].flatMap((path) => (path ? [`${path}/`] : []));

// All else is either precached by the service worker or loaded before it.
const firstLoad = readdirSync("dist", { recursive: true, encoding: "utf8" })
  .filter((name) => statSync(join("dist", name)).isFile())
  .filter((name) => name !== "profscope.html" && !name.includes("/examples/"));

let totalKb = 0;
for (const name of firstLoad.sort()) {
  const content = readFileSync(join("dist", name));
  const kb = gzipSync(content, { level: 9 }).length / 1000;
  totalKb += kb;
  console.log(`${kb.toFixed(1).padStart(7)} kB  ${name}`);
  // A path starts a string or follows another; "crates/app/src" must not count as the folder "/app/".
  const text = content.toString("latin1").replaceAll("crates/", "crates ");
  for (const path of name.endsWith(".wasm") || name.endsWith("notices.txt") ? machinePaths : []) {
    if (!text.includes(path)) continue;
    console.error(`${name} holds the path ${path}`);
    process.exitCode = 1;
  }
}

console.log(`${totalKb.toFixed(1).padStart(7)} kB  first load, gzipped (limit: ${FIRST_LOAD_LIMIT_KB} kB)`);
if (totalKb > FIRST_LOAD_LIMIT_KB) {
  console.error("The first load is over its limit.");
  process.exitCode = 1;
}
