#!/usr/bin/env node
// Starts the tool. npm has installed it as the one optional dependency that suits this machine.

import { spawn } from "node:child_process";
import { createRequire } from "node:module";
import { constants } from "node:os";

const FAILED = 2;
/** Shells add the number of the signal that has ended a process to this. */
const SIGNALLED = 128;

/** @param {string} message @returns {never} */
function fail(message) {
  console.error(`error: ${message}`);
  process.exit(FAILED);
}

function executable() {
  const [require, name] = [createRequire(import.meta.url), `@profscope/${process.platform}-${process.arch}`];
  try {
    return require.resolve(`${name}/profscope${process.platform === "win32" ? ".exe" : ""}`);
  } catch {
    return fail(
      name in require("./package.json").optionalDependencies
        ? `The package ${name} is missing. Install profscope again, without --omit=optional. On Linux it needs glibc.`
        : `Profscope has no package for ${process.platform} on ${process.arch}. Cargo can build it from its source.`,
    );
  }
}

const tool = spawn(executable(), process.argv.slice(2), { stdio: "inherit" });
// The tool still has work to do after a signal, such as showing what it has recorded. Windows sends Ctrl-C to it too.
for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP"])) {
  process.on(signal, () => process.platform === "win32" || tool.kill(signal));
}
tool.on("error", (error) => fail(`The tool could not be started: ${error.message}`));
tool.on("exit", (code, signal) => process.exit(signal ? SIGNALLED + constants.signals[signal] : code));
