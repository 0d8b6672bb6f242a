// The wheel and the npm packages, installed as a user would, on a machine of the test's own.

import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { VERSION } from "./tool.js";

/** @typedef {import("./tool.js").Machine} Machine */

const PACKAGES = join(import.meta.dirname, "../../target/package");

/**
 * Installs the wheel into the empty environment `python/`, and gives the path of its command.
 * @param {Machine} machine
 */
export function installWheel(machine) {
  const wheel = readdirSync(PACKAGES).find((name) => name.endsWith(".whl")) ?? "";
  execFileSync("python3", ["-m", "venv", machine.path("python")]);
  execFileSync(machine.path("python/bin/pip"), ["install", "--quiet", "--no-index", join(PACKAGES, wheel)]);
  return machine.path("python/bin/profscope");
}

/**
 * Installs the tarballs into the empty project, and gives the path of their command.
 * @param {Machine} machine
 */
export function installTarballs(machine) {
  const tarballs = ["", `${process.platform}-${process.arch}-`].map((part) =>
    join(PACKAGES, `profscope-${part}${VERSION}.tgz`),
  );
  machine.write("project/package.json", '{"type": "module"}');
  const options = ["--offline", "--ignore-scripts", "--no-audit", "--no-fund", "--cache", machine.path("npm-cache")];
  execFileSync("npm", ["install", ...options, ...tarballs], { cwd: machine.path("project") });
  return machine.path("project/node_modules/.bin/profscope");
}
