// Makes each large input once. Each has its own folder, since KCachegrind also loads a file's namesakes.

import { execFileSync } from "node:child_process";
import {
  copyFileSync,
  createReadStream,
  createWriteStream,
  existsSync,
  linkSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { copyFile, writeFile } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";
import { deepGraph, hub, longCpuProfile, request } from "./jobs.js";
import { randomFractions } from "./random.js";
import { chromeTraceJson, instrumentsXml, speedscopeJson } from "./traces.js";

export const MANY_FUNCTIONS = 1_000_000;
const XDEBUG_BYTES = 314e6;
const SHORT_REQUESTS = 200;
const SHORT_REQUEST_BYTES = 2.15e6;
const DISTINCT_REQUESTS = 100;
const PERF_BYTES = 200e6;
export const MANY_SAMPLES = 1_000_000;
const MANY_WAITS = 1_000_000;
const NETTRACE_BYTES = 200e6;
const WAITING_THREADS = 100;

/**
 * @param {string} path
 * @param {number} bytes how large the profile is to become
 * @param {number} firstOrder the number of the first order that the shop handles, so that requests differ
 */
function recordXdebug(path, bytes = XDEBUG_BYTES, firstOrder = 0) {
  const settings = ["mode=profile", "use_compression=0", "output_dir=.", "profiler_output_name=recording"];
  const options = settings.flatMap((setting) => ["-d", `xdebug.${setting}`]);
  const cwd = dirname(path);
  execFileSync("php", [...options, join(import.meta.dirname, "workload.php"), `${bytes}`, `${firstOrder}`], { cwd });
  renameSync(join(cwd, "recording"), path);
}

/** @param {string} folder */
function recordShortRequests(folder) {
  mkdirSync(folder);
  for (let number = 1; number <= SHORT_REQUESTS; number++) {
    const path = join(dirname(folder), "request.out");
    recordXdebug(path, SHORT_REQUEST_BYTES, 1000 * number);
    renameSync(path, join(folder, `request-${number}.out`));
  }
}

/** @param {string} path */
function recordCompiler(path) {
  const unit = join(dirname(path), "unit.ii");
  execFileSync("g++", ["-E", join(import.meta.dirname, "unit.cpp"), "-o", unit]);
  const compiler = execFileSync("g++", ["-print-prog-name=cc1plus"], { encoding: "utf8" }).trim();
  const detail = ["cache-sim", "branch-sim", "dump-instr", "collect-jumps"].map((option) => `--${option}=yes`);
  execFileSync("valgrind", [
    ...["--quiet", "--tool=callgrind", "--separate-callers=2", ...detail, `--callgrind-out-file=${path}`],
    ...[compiler, "-fpreprocessed", "-quiet", "-O2", unit, "-o", `${unit}.s`],
  ]);
}

/**
 * Beside the recording go the program and the libraries that it has mapped, with their debug files if those are installed.
 * @param {string} path
 */
function recordStacks(path) {
  const cwd = dirname(path);
  const run = (/** @type {string} */ command, /** @type {string[]} */ ...options) =>
    execFileSync(command, options, { cwd, encoding: "utf8" });
  run("g++", "-O2", "-g", join(import.meta.dirname, "orders.cpp"), "-o", "orders");
  // A sample takes 8.4 kB, so this makes about 100 MB.
  const sampling = ["-e", "cpu-clock:u", "-F", "4000", "--call-graph", "dwarf"];
  run("perf", "record", "--quiet", ...sampling, "-o", path, "./orders", "3.1");
  for (const line of run("perf", "buildid-list", "-i", path).trim().split("\n")) {
    const [id, library] = line.split(" ");
    const debugFile = `/usr/lib/debug/.build-id/${id.slice(0, 2)}/${id.slice(2)}.debug`;
    for (const file of [library, debugFile].filter((file) => file.startsWith("/usr/") && existsSync(file))) {
      copyFileSync(file, join(cwd, basename(file)));
    }
  }
}

/** @param {string} path */
function recordWaits(path) {
  const thresholds = ["ThreadPark", "ThreadSleep", "JavaMonitorEnter"].map((event) => `jdk.${event}#threshold=0ms`);
  const recording = [`filename=${path}`, "settings=profile", ...thresholds].join();
  const program = join(import.meta.dirname, "Waits.java");
  execFileSync("java", [`-XX:StartFlightRecording=${recording}`, program, `${MANY_WAITS}`]);
}

/** @param {string} path */
function recordDotnet(path) {
  const cwd = dirname(path);
  const project = `<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup>
    <OutputType>Exe</OutputType><TargetFramework>net10.0</TargetFramework><UseAppHost>false</UseAppHost><NuGetAudit>false</NuGetAudit>
  </PropertyGroup></Project>`;
  writeFileSync(join(cwd, "Server.csproj"), project);
  copyFileSync(join(import.meta.dirname, "Server.cs"), join(cwd, "Server.cs"));
  const quiet = { ...process.env, DOTNET_CLI_TELEMETRY_OPTOUT: "1" };
  // With a folder as its only source of packages, the build needs no network.
  const options = ["-c", "Release", "-o", "built", "--source", ".", "--disable-build-servers"];
  execFileSync("dotnet", ["build", ...options], { cwd, env: quiet });
  const env = {
    ...quiet,
    DOTNET_EnableEventPipe: "1",
    DOTNET_EventPipeConfig: "Microsoft-DotNETCore-SampleProfiler:0:5,Microsoft-Windows-DotNETRuntime:0x4001:5",
    DOTNET_EventPipeOutputPath: path,
    DOTNET_EventPipeOutputStreaming: "1",
  };
  execFileSync("dotnet", ["built/Server.dll", path, `${NETTRACE_BYTES}`, `${WAITING_THREADS}`], { cwd, env });
}

/**
 * An Xdebug profile of a run `times` as long. Only the first copy of the body defines the names.
 * @param {string} source
 * @param {number} times
 */
function* repeated(source, times) {
  const text = readFileSync(source, "latin1");
  const summary = /^summary: (.*)\n/m;
  const start = text.indexOf("\nfl=");
  const body = text.slice(start).replace(summary, "");
  yield Buffer.from(text.slice(0, start) + body, "latin1");
  const again = Buffer.from(body.replace(/^(c?f[ln]=\(\d+\)) .*/gm, "$1"), "latin1");
  for (let copy = 1; copy < times; copy++) yield again;
  const totals = text.match(summary)?.[1].trim().split(" ");
  if (totals) yield `summary: ${totals.map((total) => BigInt(total) * BigInt(times)).join(" ")}\n`;
}

/** A callgrind file whose functions form a tree, ten callees to a caller. */
function* manyFunctions() {
  const self = (/** @type {number} */ index) => 1 + ((index * 7919) % 1000);
  const inclusive = Float64Array.from({ length: MANY_FUNCTIONS }, (_, index) => self(index));
  for (let index = MANY_FUNCTIONS - 1; index > 0; index--) inclusive[Math.floor((index - 1) / 10)] += inclusive[index];
  yield "# callgrind format\nevents: Ir\n\nfl=tree.c\n";
  for (let index = 0; index < MANY_FUNCTIONS; index++) {
    let text = `fn=node_${index}\n1 ${self(index)}\n`;
    for (let callee = index * 10 + 1; callee <= index * 10 + 10 && callee < MANY_FUNCTIONS; callee++) {
      text += `cfn=node_${callee}\ncalls=1 1\n1 ${inclusive[callee]}\n`;
    }
    yield text;
  }
  yield `totals: ${inclusive[0]}\n`;
}

/**
 * `perf script` text: seeded walks through 5,000 functions, most of them along a few hot paths.
 * @param {(samples: number, bytes: number) => boolean} isLongEnough
 * @param {number} period The walks start again after so many samples, as the stacks of a server's loop do.
 */
function* perfScript(isLongEnough, period = Infinity) {
  let random = randomFractions(1);
  const frame = (/** @type {number} */ index) =>
    `\t    ${(0x55d0c0000000 + index * 256 + 26).toString(16)} shop::Stage${index}::run+0x1a (/opt/shop/lib/libpart${index % 12}.so)\n`;
  for (let sample = 0, bytes = 0; !isLongEnough(sample, bytes); sample++) {
    if (sample % period === 0) random = randomFractions(1);
    let chain = "\t    55d0bfff1040 main+0x40 (/opt/shop/bin/shop)\n";
    for (let depth = 6 + random() * 24, index = 0; depth > 0; depth--) {
      index = (index * 7 + 1 + Math.floor(random() ** 8 * 3)) % 5000;
      chain = frame(index) + chain;
    }
    const text = `shop  ${4100 + (sample % 4)} ${(1000 + sample / 4000).toFixed(6)}:     250000 cpu-clock: \n${chain}\n`;
    bytes += text.length;
    yield text;
  }
}

/**
 * A folder of so many requests. They take turns among a few that differ, whose copies are links and take no room.
 * @param {string} folder
 * @param {number} count
 */
function writeRequests(folder, count) {
  mkdirSync(folder);
  const path = (/** @type {number} */ number) => join(folder, `cachegrind.out.${10_000 + number}`);
  for (let number = 0; number < count; number++) {
    if (number < DISTINCT_REQUESTS) writeFileSync(path(number), request(number + 1));
    else linkSync(path(number % DISTINCT_REQUESTS), path(number));
  }
}

/**
 * @param {string} root the folder that keeps the inputs
 * @param {string} [readyMade] a folder with xdebug.out, compiler.out and requests/, to use in place of recording them
 */
export function inputs(root, readyMade) {
  /**
   * @param {string} name
   * @param {(path: string) => unknown} make
   * @param {() => Promise<string>} [source] a file that this one is made from
   */
  const input = (name, make, source) => async () => {
    const path = join(root, name);
    const origin = source && statSync(await source());
    const stamp = join(dirname(path), origin ? `.from-${origin.size}-${origin.mtimeMs}` : ".made");
    if (existsSync(stamp)) return path;
    console.error(`Making ${name}`);
    rmSync(dirname(path), { recursive: true, force: true });
    mkdirSync(dirname(path), { recursive: true });
    await make(path);
    await writeFile(stamp, "");
    return path;
  };

  /**
   * @param {string} name
   * @param {(path: string) => void} record
   */
  function recorded(name, record) {
    if (!readyMade) return input(`${name}/${name}.out`, record);
    const source = resolve(readyMade, `${name}.out`);
    return input(
      `${name}/${name}.out`,
      (path) => copyFile(source, path),
      async () => source,
    );
  }

  /**
   * @param {string} path
   * @param {Iterable<string | Buffer>} pieces
   */
  const write = (path, pieces) => pipeline(pieces, createWriteStream(path, { highWaterMark: 1 << 22 }));

  const xdebug = recorded("xdebug", recordXdebug);
  const compiler = recorded("compiler", recordCompiler);
  // One spare copy makes up for the names that the repeats leave out.
  const timesAbove4GiB = async () => Math.ceil(2 ** 32 / statSync(await xdebug()).size) + 1;

  return {
    xdebug,
    compiler,
    compilerCopy: input("compiler-copy/copy.out", async (path) => copyFile(await compiler(), path), compiler),
    gzip: input(
      "gzip/xdebug.out.gz",
      async (path) => pipeline(createReadStream(await xdebug()), createGzip(), createWriteStream(path)),
      xdebug,
    ),
    tenfold: input("tenfold/xdebug-10x.out", async (path) => writeFile(path, repeated(await xdebug(), 10)), xdebug),
    huge: input(
      "huge/xdebug-4gib.out",
      async (path) => writeFile(path, repeated(await xdebug(), await timesAbove4GiB())),
      xdebug,
    ),
    million: input("million/million.out", (path) => write(path, manyFunctions())),
    perf: input("perf/perf.txt", (path) =>
      write(
        path,
        perfScript((_, bytes) => bytes >= PERF_BYTES),
      ),
    ),
    hub: input("hub/hub.out", (path) => write(path, hub())),
    requests: input("requests/day", (path) => writeRequests(path, 1000)),
    shortRequests: readyMade
      ? async () => resolve(readyMade, "requests")
      : input("short-requests/requests", recordShortRequests),
    moreRequests: input("more-requests/days", (path) => writeRequests(path, 10_000)),
    cpuprofile: input("cpuprofile/long.cpuprofile", (path) => write(path, longCpuProfile())),
    deep: input("deep/deep.out", (path) => write(path, deepGraph())),
    dwarf: input("dwarf/perf.data", recordStacks),
    waits: input("waits/waits.jfr", recordWaits),
    dotnet: input("dotnet/server.nettrace", recordDotnet),
    instruments: input("instruments/profile.xml", (path) => write(path, instrumentsXml())),
    sampled: input("sampled/speedscope.json", (path) => write(path, speedscopeJson())),
    repeating: input("repeating/speedscope.json", (path) => write(path, speedscopeJson(20_000))),
    spans: input("spans/trace.json", (path) => write(path, chromeTraceJson())),
    looping: input("looping/perf.txt", (path) =>
      write(
        path,
        perfScript((samples) => samples >= MANY_SAMPLES, 20_000),
      ),
    ),
    samples: input("samples/perf.txt", (path) =>
      write(
        path,
        perfScript((samples) => samples >= MANY_SAMPLES),
      ),
    ),
  };
}
