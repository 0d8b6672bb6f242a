// Writes the npm tarballs to target/package: the main one, and that of the tool for this machine.
// Usage: node tools/package-npm.js VERSION FOLDER, where the folder has the tool and its licences.

import { execSync } from "node:child_process";
import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pageModule } from "./pages.js";

/** Those that .github/workflows/release.yml builds for. */
const PLATFORMS = ["linux-x64", "linux-arm64", "darwin-arm64", "win32-x64"];

const [version, built] = process.argv.slice(2);
const manifest = JSON.parse(readFileSync("packages/npm/package.json", "utf8"));

/**
 * @param {string} folder
 * @param {string[]} names of the files that come from the built folder
 * @param {object} fields
 */
function pack(folder, names, fields) {
  for (const name of ["LICENSE-MIT", "LICENSE-APACHE", "notices.txt", ...names])
    cpSync(join(built, name), join(folder, name));
  writeFileSync(join(folder, "package.json"), JSON.stringify({ ...fields, version }, null, 2));
  execSync("npm pack --silent --pack-destination ../../package", { cwd: folder, stdio: "inherit" });
}

rmSync("target/npm", { recursive: true, force: true });
cpSync("packages/npm", "target/npm/main", { recursive: true });
cpSync("dist/profscope.html", "target/npm/main/profscope.html");
writeFileSync("target/npm/main/page.js", pageModule());
execSync("npx tsc --project packages/tsconfig.json", { stdio: "inherit" });
const optionalDependencies = Object.fromEntries(PLATFORMS.map((platform) => [`@profscope/${platform}`, version]));
pack("target/npm/main", [], { ...manifest, optionalDependencies });

const { platform, arch } = process;
pack("target/npm/tool", [platform === "win32" ? "profscope.exe" : "profscope"], {
  name: `@profscope/${platform}-${arch}`,
  description: `The command of the package profscope, for ${platform} on ${arch}`,
  license: manifest.license,
  os: [platform],
  cpu: [arch],
  libc: platform === "linux" ? ["glibc"] : undefined,
  // Yarn would otherwise keep the executable in a zip file.
  preferUnplugged: true,
});
