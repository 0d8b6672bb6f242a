// The licence notices of all that is linked into the wasm, from the crates' own files.

import { execFileSync } from "node:child_process";
import { readFileSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";

/** @typedef {{name: string, version: string, license: string | null, authors: string[], source: string | null, manifest_path: string}} Crate */

const TARGET = "wasm32-unknown-unknown";
const COPYRIGHT_LINE = /^\W*(copyright\s+(\(c\)|©|\d{4})|\(c\)\s+\d{4}|©).*$/gim;
const APACHE_END = "END OF TERMS AND CONDITIONS";

/** @param {string[]} args */
function cargo(...args) {
  return execFileSync("cargo", args, { encoding: "utf8", maxBuffer: Infinity });
}

/** @returns {Crate[]} */
export function linkedCrates() {
  const roots = ["-p", "profscope-app", "-p", "profscope-web-readers"];
  const tree = cargo("tree", ...roots, "--target", TARGET, "--edges", "normal,no-proc-macro", "--prefix", "none");
  const linked = new Set(tree.split("\n").map((line) => line.split(" ", 2).join(" ")));
  /** @type {Crate[]} */
  const crates = JSON.parse(cargo("metadata", "--format-version", "1", "--filter-platform", TARGET)).packages;
  return crates.filter((crate) => crate.source && linked.has(`${crate.name} v${crate.version}`));
}

/**
 * The texts that apply. Where a crate offers a choice that includes MIT, that is the one taken.
 * @param {Crate} crate
 */
function licenceTexts(crate) {
  const folder = dirname(crate.manifest_path);
  const texts = readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile() && /^(licen[cs]e|copying|notice)/i.test(entry.name))
    .map((entry) => readFileSync(join(folder, entry.name), "utf8").replaceAll("\r", ""));
  const expression = crate.license ?? "";
  if (/\bMIT\b/.test(expression) && !/\bAND\b/.test(expression)) {
    const own = texts.find((text) => /Permission is hereby granted/.test(text));
    return [own ?? standardMit(crate.authors.map(withoutAddress).join(", ") || `The ${crate.name} authors`)];
  }
  if (texts.length === 0) throw new Error(`${crate.name} (${expression}) comes without a licence text`);
  return texts;
}

/** @param {string} author */
function withoutAddress(author) {
  return author.replace(/\s*<.*>/, "");
}

/** @param {string} holder */
function standardMit(holder) {
  return readFileSync("LICENSE-MIT", "utf8").replace(COPYRIGHT_LINE, () => `Copyright (c) ${holder}`);
}

/**
 * Splits a licence file into what differs between crates and the terms that they share.
 * @param {string} text
 */
function split(text) {
  const terms = text.includes(APACHE_END) ? text.slice(0, text.indexOf(APACHE_END) + APACHE_END.length) : text;
  return {
    holders: (text.match(COPYRIGHT_LINE) ?? []).map((line) => line.trim()),
    terms: terms
      .replace(COPYRIGHT_LINE, "")
      .replace(/^\W*(The )?MIT License( \(MIT\))?\s*$/gim, "")
      .replace(/^[ \t]+/gm, "")
      .replace(/\n{3,}/g, "\n\n")
      .trim(),
  };
}

export function notices() {
  const works = [
    { title: "Profscope (MIT OR Apache-2.0)", texts: [readFileSync("LICENSE-MIT", "utf8")] },
    { title: "The Rust standard library (MIT OR Apache-2.0)", texts: [standardMit("The Rust Project Contributors")] },
    ...linkedCrates().map((crate) => ({
      title: `${crate.name} ${crate.version} (${crate.license})`,
      texts: licenceTexts(crate),
    })),
  ];
  /** @type {Map<string, {terms: string, credits: string[]}>} */
  const licences = new Map();
  for (const { title, texts } of works) {
    for (const { holders, terms } of texts.map(split)) {
      const wording = terms.toLowerCase().replace(/https?|\W/g, "");
      const licence = licences.get(wording) ?? { terms, credits: [] };
      licence.credits.push([title, ...holders].join("\n    "));
      licences.set(wording, licence);
    }
  }
  const sections = [...licences.values()].map(({ terms, credits }) => `${credits.join("\n")}\n\n${terms}\n`);
  const heading = "Profscope contains the works below. Each list is followed by the terms that apply to it.\n";
  return [heading, ...sections].join(`\n${"-".repeat(72)}\n\n`);
}
