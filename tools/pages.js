// The two forms of index.html, each under its Content-Security-Policy.

import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { DATA_BLOCK_TAG } from "../www/js/single-file.js";

const ALWAYS = ["default-src 'none'", "base-uri 'none'", "form-action 'none'"];

/**
 * @param {string} template
 * @param {{policy: string[], resources: string[], scripts: string[]}} parts
 */
function fill(template, { policy, resources, scripts }) {
  /** @type {Record<string, string>} */
  const slots = {
    policy: `<meta http-equiv="Content-Security-Policy" content="${[...ALWAYS, ...policy].join("; ")}">`,
    resources: resources.join("\n"),
    scripts: scripts.join("\n"),
  };
  const slot = /<!-- (policy|resources|scripts) -->/g;
  if (template.match(slot)?.length !== 3) throw new Error("index.html must have each of its three slots once");
  return template.replace(slot, (_, name) => slots[name]);
}

/**
 * @param {string} template
 * @param {string} folder of the release, relative to the page
 */
export function hostedPage(template, folder) {
  return fill(template, {
    policy: [
      "script-src 'self' 'wasm-unsafe-eval'",
      "style-src 'self' 'unsafe-inline'",
      "img-src 'self' data: blob:",
      "worker-src 'self' blob:",
      "connect-src 'self'",
      "manifest-src 'self'",
    ],
    resources: [
      `<link rel="icon" href="${folder}icon.svg">`,
      `<link rel="apple-touch-icon" href="${folder}icon-192.png">`,
      `<link rel="manifest" href="${folder}manifest.webmanifest" crossorigin="use-credentials">`,
      `<link rel="stylesheet" href="${folder}style.css">`,
    ],
    scripts: [`<script src="${folder}boot.js"></script>`],
  });
}

/**
 * What a policy needs to allow this script, and no other, within the page.
 * @param {string} script
 */
export function scriptHash(script) {
  if (/<!--|<\/script/i.test(script)) throw new Error("The script would end its element");
  return `'sha256-${createHash("sha256").update(script).digest("base64")}'`;
}

/**
 * The single file, with its data block still empty.
 * @param {string} template
 * @param {{script: string, style: string, icon: string}} inline
 */
export function shellPage(template, { script, style, icon }) {
  if (/<\/style/i.test(style)) throw new Error("The style would end its element");
  return fill(template, {
    policy: [
      `script-src ${scriptHash(script)} 'wasm-unsafe-eval'`,
      "style-src 'unsafe-inline'",
      "img-src data: blob:",
      "worker-src blob:",
    ],
    resources: [`<link rel="icon" href="data:image/svg+xml,${encodeURIComponent(icon)}">`, `<style>${style}</style>`],
    scripts: [`${DATA_BLOCK_TAG}</script>`, `<script>${script}</script>`],
  });
}

/** The single file as a module of the npm package. */
export function pageModule() {
  return `export const html = ${JSON.stringify(readFileSync("dist/profscope.html", "utf8"))};\n`;
}
