// Trunk's post-build hook: turns its output into the hosted site and the single file.

import { buildSync, transformSync } from "esbuild";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pack } from "../www/js/packing.js";
import { SHELL, assemble } from "../www/js/single-file.js";
import { VIEWER, notices } from "./notices.js";
import { hostedPage, shellPage } from "./pages.js";

/** @typedef {Record<string, string | Buffer<ArrayBuffer>>} Files */

const staging = process.env.TRUNK_STAGING_DIR ?? "";
if (!staging) throw new Error("Trunk runs this script; use ./dev build");

/** Each module that runs in a worker, and the Rust program that it is. index.html tells Trunk to build these. */
const WORKER_MODULES = {
  "engine.wasm": "profscope-engine",
  "report.wasm": "report-module",
};

/** Later sheets override earlier ones. Any that is not named here comes after these. */
const STYLE_ORDER = ["theme.css", "layout.css", "table.css", "panes.css", "findings.css", "details.css"];

/** @param {string} name */
function takeFromTrunk(name) {
  const content = readFileSync(join(staging, name));
  rmSync(join(staging, name));
  return content;
}

/**
 * @param {string} folder
 * @param {string} prefix
 * @returns {Files}
 */
function filesOf(folder, prefix = "") {
  const names = existsSync(folder) ? readdirSync(folder).sort() : [];
  const visible = names.filter((name) => !name.startsWith("."));
  return Object.fromEntries(visible.map((name) => [prefix + name, readFileSync(join(folder, name))]));
}

/**
 * @param {string} entry
 * @param {Record<string, unknown>} constants
 */
function bundle(entry, constants = {}) {
  const define = Object.fromEntries(Object.entries(constants).map(([name, value]) => [name, JSON.stringify(value)]));
  return buildSync({ entryPoints: [`www/js/${entry}`], bundle: true, write: false, define }).outputFiles[0].text;
}

/**
 * The syntax is old enough for a browser without WebAssembly to get as far as saying so.
 * @param {string} glue
 * @param {string} script
 */
function withGlue(glue, script) {
  const source = `${glue}\n${script}`;
  return transformSync(source, { minify: true, format: "iife", target: "es2017", supported: { bigint: true } }).code;
}

/** The constant `GLUE` of www/js/types.d.ts. */
function glueOfWorkerModules() {
  const entries = Object.entries(WORKER_MODULES).map(
    ([name, binary]) => `"${name}"() {\n${takeFromTrunk(`${binary}.js`)}\nreturn wasm_bindgen;\n}`,
  );
  return `const GLUE = {${entries.join(",\n")}};`;
}

function stylesheet() {
  const names = new Set([...STYLE_ORDER, ...Object.keys(filesOf("www/css"))]);
  const paths = [...[...names].map((name) => `www/css/${name}`), "crates/views/src/picture.css"];
  const source = paths.map((path) => readFileSync(path, "utf8")).join("\n");
  return transformSync(source, { loader: "css", minify: true }).code;
}

/** @param {Files} files */
function fingerprint(files) {
  const hash = createHash("sha256");
  for (const [name, content] of Object.entries(files)) hash.update(`${name} ${content.length}\n`).update(content);
  return hash.digest("hex").slice(0, 16);
}

/**
 * @param {string} path
 * @param {string | Uint8Array} content
 */
function write(path, content) {
  mkdirSync(dirname(join(staging, path)), { recursive: true });
  writeFileSync(join(staging, path), content);
}

// Trunk leaves its own links in the page when it injects no scripts.
const template = takeFromTrunk("index.html")
  .toString()
  .replace(/\s*<link\s+data-trunk[^>]*>/g, "");
const icons = filesOf("www/icons");
const style = stylesheet();

/** What both builds need. @type {Files} */
const assets = {
  "app.wasm": takeFromTrunk("profscope-app_bg.wasm"),
  ...Object.fromEntries(
    Object.entries(WORKER_MODULES).map(([name, binary]) => [name, takeFromTrunk(`${binary}_bg.wasm`)]),
  ),
  "notices.txt": notices([VIEWER]),
  ...filesOf("www/examples", "examples/"),
};
const script = withGlue(
  `function APP_GLUE() {\n${takeFromTrunk("profscope-app.js")}\nreturn wasm_bindgen;\n}`,
  bundle("boot.js", {
    EXAMPLE_NAMES: Object.keys(filesOf("www/examples")),
    WORKER_SOURCE: withGlue(glueOfWorkerModules(), bundle("worker.js")),
  }),
);
assets[SHELL] = shellPage(template, { script, style, icon: icons["icon.svg"].toString() });

const release = {
  ...assets,
  ...icons,
  "boot.js": script,
  "style.css": style,
  "manifest.webmanifest": readFileSync("www/manifest.webmanifest"),
};
const folder = `app/${fingerprint(release)}/`;
const page = hostedPage(template, folder);
for (const [name, content] of Object.entries(release)) write(folder + name, content);
write("index.html", page);

const files = Object.keys(release).map((name) => name.split("/").map(encodeURIComponent).join("/"));
write("sw.js", bundle("service-worker.js", { RELEASE: { folder, files, page } }));

const packed = await Promise.all(Object.entries(assets).map(async ([name, content]) => [name, await pack(content)]));
const singleFile = await assemble(Object.fromEntries(packed), null);
write("profscope.html", await singleFile.text());
