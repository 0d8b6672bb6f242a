// The command-line tool as users get it. `./dev test` writes the archive and installs from git before the tests run.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { test as base } from "./index.js";

const ROOT = join(import.meta.dirname, "../..");
export const VERSION = /^version = "(.*)"/m.exec(readFileSync(join(ROOT, "Cargo.toml"), "utf8"))?.[1];
const hostTarget = () => execFileSync("rustc", ["--print", "host-tuple"], { encoding: "utf8" }).trim();

export const archive = () => join(ROOT, `target/package/profscope-${VERSION}-${hostTarget()}.tar.gz`);
export const TOOL_FROM_GIT = join(ROOT, "target/from-git/bin/profscope");

/** A folder outside the checkout, with the archive unpacked in `tool/`. Commands run in `project/`. */
export class Machine {
  root = mkdtempSync(join(tmpdir(), "profscope-test-"));
  tool = this.path("tool/profscope");
  /** @type {import("node:child_process").ChildProcess[]} */
  #children = [];

  constructor() {
    for (const folder of ["tool", "project", "temporary"]) mkdirSync(this.path(folder));
    execFileSync("tar", ["-xzf", archive(), "-C", this.path("tool"), "--strip-components", "1"]);
  }

  /** @param {string} relative */
  path(relative) {
    return join(this.root, relative);
  }

  /**
   * @param {string} relative
   * @param {string | Uint8Array} content a script is made executable
   */
  write(relative, content) {
    const path = this.path(relative);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content, { mode: String(content).startsWith("#!") ? 0o755 : 0o644 });
    return path;
  }

  /**
   * `output` and `errors` grow while it runs, and `ended` gives the exit code.
   * @param {string[]} args
   * @param {Record<string, string>} variables the whole environment, but for the folder of temporary files
   */
  start(args, variables = {}) {
    const env = { TMPDIR: this.path("temporary"), ...variables };
    const child = spawn(this.tool, args, { cwd: this.path("project"), env });
    this.#children.push(child);
    const running = { child, output: "", errors: "", ended: once(child, "close").then(([code]) => code) };
    child.stdout.setEncoding("utf8").on("data", (text) => (running.output += text));
    child.stderr.setEncoding("utf8").on("data", (text) => (running.errors += text));
    return running;
  }

  /**
   * @param {string[]} args
   * @param {Record<string, string>} [variables]
   */
  async run(args, variables) {
    const running = this.start(args, variables);
    return { code: await running.ended, output: running.output, errors: running.errors };
  }

  remove() {
    for (const child of this.#children) child.kill("SIGKILL");
    rmSync(this.root, { recursive: true, force: true });
  }
}

export const test = base.extend(
  /** @type {import("@playwright/test").Fixtures<{machine: Machine}>} */ ({
    // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern
    async machine({}, use) {
      const machine = new Machine();
      await use(machine);
      machine.remove();
    },
  }),
);
