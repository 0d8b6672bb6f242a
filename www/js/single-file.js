// The single file is a prebuilt shell page with one data block filled in. The shell is itself among
// the assets in that block, so every copy can write another. Runs in the browser and in the build.
// crates/cli/src/viewer/single_file.rs writes the same reports, and expects the assets first in the block.

import { fromBase64, toBase64, unpack } from "./packing.js";

/** Not named .html: some hosts rewrite such files, which would break the script's hash. */
export const SHELL = "shell.txt";
/** A saved report shows its own profile and no other, so it needs no readers and no examples. */
export const REPORT_ASSETS = [SHELL, "app.wasm", "report.wasm", "notices.txt"];
export const DATA_BLOCK_ID = "profscope-data";
export const DATA_BLOCK_TAG = `<script id="${DATA_BLOCK_ID}" type="application/json">`;

/**
 * @param {Record<string, string>} assets packed, the shell among them
 * @param {SavedReport | null} report
 */
export async function assemble(assets, report) {
  const shell = new TextDecoder().decode(await unpack(assets[SHELL]));
  /** @type {DataBlock} */
  const block = { assets, report: report && { view: report.view, profiles: report.profiles.map(toBase64) } };
  // Escape "<", so that no text in the view, such as "</script>", can end the element.
  const json = JSON.stringify(block).replace(/</g, "\\u003c");
  const gap = shell.indexOf(DATA_BLOCK_TAG) + DATA_BLOCK_TAG.length;
  return new Blob([shell.slice(0, gap), json, shell.slice(gap)], { type: "text/html" });
}

/**
 * @param {Assets} assets
 * @param {SavedReport} report
 */
export async function assembleReport(assets, report) {
  const entries = await Promise.all(REPORT_ASSETS.map(async (name) => [name, await assets.packed(name)]));
  return assemble(Object.fromEntries(entries), report);
}

/**
 * @param {string} json the text of the data block
 * @returns {{assets: Assets, report: SavedReport | null}}
 */
export function readDataBlock(json) {
  /** @type {DataBlock} */
  const { assets, report } = JSON.parse(json);
  return {
    assets: { read: async (name) => unpack(assets[name]), packed: async (name) => assets[name] },
    report: report && { view: report.view, profiles: report.profiles.map(fromBase64) },
  };
}
