// Times programs of the command line: Profscope's own, and perf.

import { spawnSync } from "node:child_process";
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
