// The page in a notebook's cell. A notebook stores one for each cell, so the viewer is packed more tightly than in a saved
// report. This script unpacks it, and replaces the page with that report.

import { XzReadableStream } from "xz-decompress";
import { fromBase85 } from "./base85.js";
import { fromBase64, pack } from "./packing.js";
import { DATA_BLOCK_ID, assemble } from "./single-file.js";

/** @param {DataBlock} block */
async function start({ assets, report }) {
  for (const [name, text] of Object.entries(assets)) {
    const unpacked = new XzReadableStream(new Blob([fromBase85(text)]).stream());
    assets[name] = await pack(await new Response(unpacked).arrayBuffer());
  }
  const page = await assemble(assets, report && { view: report.view, profiles: report.profiles.map(fromBase64) });
  document.write(await page.text());
  document.close();
}

// Once the page has loaded, writing to it starts a new one.
addEventListener(
  "load",
  () =>
    start(JSON.parse(document.getElementById(DATA_BLOCK_ID)?.textContent ?? "")).catch((error) => {
      document.body.textContent = `Profscope could not start. ${error}`;
    }),
  { once: true },
);
