// Prints the page of a notebook's cell, made from dist/profscope.html. The Python package puts a profile into it.

import { buildSync } from "esbuild";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { toBase85 } from "../www/js/base85.js";
import { DATA_BLOCK_TAG, REPORT_ASSETS, SHELL, readDataBlock } from "../www/js/single-file.js";
import { scriptHash } from "./pages.js";

/** Node.js cannot write xz. The decoder in the page takes only this kind of check. */
const XZ = `import lzma, sys
options = {"id": lzma.FILTER_LZMA2, "preset": 9 | lzma.PRESET_EXTREME, "dict_size": 1 << 22, "pb": 0}
sys.stdout.buffer.write(lzma.compress(sys.stdin.buffer.read(), check=lzma.CHECK_CRC32, filters=[options]))`;

const block = readFileSync("dist/profscope.html", "utf8").split(DATA_BLOCK_TAG)[1].split("</script>")[0];
const { assets } = readDataBlock(block);

/** @param {string} name */
async function packed(name) {
  const input = new Uint8Array(await assets.read(name));
  return [name, toBase85(execFileSync("python3", ["-c", XZ], { input, maxBuffer: Infinity }))];
}

const script = buildSync({
  entryPoints: ["www/js/cell.js"],
  bundle: true,
  minify: true,
  write: false,
}).outputFiles[0].text;
// The report keeps the policy of the page that it replaces, so this one is the report's own, with one more script.
const policy = /<meta http-equiv="Content-Security-Policy"[^>]*>/.exec(
  new TextDecoder().decode(await assets.read(SHELL)),
);
if (!policy) throw new Error("The viewer has no policy");
const data = { assets: Object.fromEntries(await Promise.all(REPORT_ASSETS.map(packed))), report: null };

process.stdout.write(`<!doctype html>
<meta charset="utf-8">
<meta name="color-scheme" content="light dark">
${policy[0].replace("script-src", `script-src ${scriptHash(script)}`)}
${DATA_BLOCK_TAG}${JSON.stringify(data)}</script>
<script>${script}</script>
`);
