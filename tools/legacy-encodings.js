// Text is decoded by its byte-order mark alone, so only UTF-8 and UTF-16 ever run. The linker cannot know that, and
// keeps the decoding library's tables for Chinese, Japanese and Korean: an eighth of the whole download.

import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { linkedCrates } from "./notices.js";

/** Nothing else in the wasm equals this many entries of a table by chance. */
const ENTRIES_PER_PIECE = 128;

/**
 * Overwrites those tables with zeros, which compress to nothing. No offset changes.
 * @template {Buffer} Bytes
 * @param {Bytes} wasm
 */
export function blankLegacyEncodings(wasm) {
  const library = linkedCrates().find((crate) => crate.name === "encoding_rs");
  if (!library) throw new Error("encoding_rs is no longer linked; remove this step");
  const source = readFileSync(join(dirname(library.manifest_path), "src/data.rs"), "utf8");
  for (const [, values] of source.matchAll(/static \w+: \[u16; \d+\] = \[([^\]]*)\]/g)) {
    const table = Uint16Array.from(values.match(/0x\w+/g) ?? [], Number);
    for (let start = 0; start + ENTRIES_PER_PIECE <= table.length; start += ENTRIES_PER_PIECE) {
      const piece = Buffer.from(table.slice(start, start + ENTRIES_PER_PIECE).buffer);
      const at = wasm.indexOf(piece);
      if (at >= 0) wasm.fill(0, at, at + piece.length);
    }
  }
  return wasm;
}
