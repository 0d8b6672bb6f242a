// Prints the licence notices of the command-line tool for a target. They include those of the viewer in it.

import { VIEWER, notices } from "./notices.js";

process.stdout.write(notices([{ packages: ["profscope"], target: process.argv[2] }, VIEWER]));
