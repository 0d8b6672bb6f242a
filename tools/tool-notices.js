// Prints the licence notices of the command-line tool for a target. They include those of the viewer in it.

import { readFileSync } from "node:fs";
import { VIEWER, notices } from "./notices.js";

process.stdout.write(notices([{ packages: ["profscope"], target: process.argv[2] }, VIEWER]));

// The page of a notebook's cell has this library. Its file starts with its notices.
const decoder = readFileSync("node_modules/xz-decompress/dist/package/xz-decompress.js", "utf8");
process.stdout.write(`\nThe Python package also contains xz-decompress (MIT):\n\n${decoder.split("*/")[0]}*/\n`);
