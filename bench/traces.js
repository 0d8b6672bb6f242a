// Large files in the formats of speedscope, Chrome and Instruments: seeded walks through 5,000 functions, most along a few hot paths.

import { randomFractions } from "./random.js";

const FUNCTIONS = 5000;
const FILE_BYTES = 200e6;

/**
 * Endless stacks, each from its root.
 * @param {number} period They start over after so many, as those of a program in a loop do.
 */
function* stacks(period = Infinity) {
  let random = randomFractions(1);
  for (let count = 1; ; count++) {
    const stack = [0];
    for (let depth = 6 + random() * 24, index = 0; depth > 0; depth--) {
      index = (index * 7 + 1 + Math.floor(random() ** 8 * 3)) % FUNCTIONS;
      stack.push(index);
    }
    yield stack;
    if (count % period === 0) random = randomFractions(1);
  }
}

/**
 * One thread's samples, as py-spy writes them.
 * @param {number} [period]
 */
export function* speedscopeJson(period) {
  yield '{"$schema":"https://www.speedscope.app/file-format-schema.json",';
  yield '"profiles":[{"type":"sampled","name":"main","unit":"seconds","startValue":0,"samples":[';
  const weight = "0.01,";
  let [count, bytes] = [0, 0];
  for (const stack of stacks(period)) {
    const text = `${count++ ? "," : ""}[${stack}]`;
    yield text;
    bytes += text.length + weight.length;
    if (bytes >= FILE_BYTES) break;
  }
  yield `],"endValue":${count / 100},"weights":[${weight.repeat(count).slice(0, -1)}]}],`;
  const frames = Array.from({ length: FUNCTIONS }, (_, index) => ({
    name: `stage_${index}`,
    file: `part${index % 12}.py`,
    line: index + 1,
  }));
  yield `"shared":${JSON.stringify({ frames })}}`;
}

/** One thread's spans, children first, as VizTracer writes them. */
export function* chromeTraceJson() {
  yield '{"traceEvents":[{"ph":"M","pid":1,"tid":1,"name":"thread_name","args":{"name":"main"}}';
  let [start, bytes] = [0, 0];
  for (const stack of stacks()) {
    const length = 2 * stack.length + 5;
    const spans = stack.map((index, depth) => {
      const name = `stage_${index} (part${index % 12}.py:${index + 1})`;
      return `,${JSON.stringify({ pid: 1, tid: 1, ts: start + depth, ph: "X", dur: length - 2 * depth, name })}`;
    });
    const text = spans.reverse().join("");
    yield text;
    start += length + 1;
    bytes += text.length;
    if (bytes >= FILE_BYTES) break;
  }
  yield "]}";
}

/** Four threads' samples, as `xctrace export` writes them: each value once with an id, and then as a reference. */
export function* instrumentsXml() {
  /** @type {Map<string, number>} */
  const ids = new Map();
  /** @type {(tag: string, key: unknown, rest: () => string) => string} */
  const element = (tag, key, rest) => {
    const known = ids.get(`${tag} ${key}`);
    if (known) return `<${tag} ref="${known}"/>`;
    ids.set(`${tag} ${key}`, ids.size + 1);
    return `<${tag} id="${ids.size}"${rest()}</${tag}>`;
  };
  /** @type {(tag: string, value: unknown) => string} */
  const plain = (tag, value) => element(tag, value, () => ` fmt="${value}">${value}`);
  const uuid = "0A1B2C3D-1111-2222-3333-444455556666";
  const binary = () => element("binary", 0, () => ` name="shop" UUID="${uuid}" load-addr="0x1000" path="/opt/shop">`);
  const frame = (/** @type {number} */ index) =>
    element(
      "frame",
      index,
      () => ` name="Stage${index}.run()" addr="0x${(4101 + 64 * index).toString(16)}">${binary()}`,
    );
  const process = () => element("process", 0, () => ` fmt="shop (7)">${plain("pid", 7)}`);
  yield '<?xml version="1.0"?>\n<trace-query-result>\n<node><schema name="time-profile"></schema>\n';
  let [count, bytes] = [0, 0];
  for (const stack of stacks()) {
    const thread = 1 + (count % 4);
    const cells = [
      plain("sample-time", 250_000 * count++),
      element("thread", thread, () => ` fmt="worker  0x${thread} (shop, pid: 7)">${plain("tid", thread)}${process()}`),
      process(),
      plain("core", thread),
      plain("thread-state", "Running"),
      plain("weight", 1_000_000),
      element("backtrace", stack, () => `>${stack.toReversed().map(frame).join("")}`),
    ];
    const row = `<row>${cells.join("")}</row>\n`;
    yield row;
    bytes += row.length;
    if (bytes >= FILE_BYTES) break;
  }
  yield "</node></trace-query-result>\n";
}
