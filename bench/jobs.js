// The inputs of jobs whose memory could grow far faster than they need.

import { randomIntegers } from "./random.js";

const HUB_CALLERS = 100_000;
const HUB_CALLEES = 100;
const REQUEST_FUNCTIONS = 4000;
const V8_SAMPLES = 10_000_000;
const V8_NODES = 20_000;
const DEEP_LEVELS = 300;
const DEEP_WIDTH = 4;

/** A Callgrind file in which very many functions reach a hundred others through `dispatch`, the costliest. */
export function* hub() {
  const weight = (/** @type {number} */ caller) => 1 + (caller % 7);
  let weights = 0;
  yield "# callgrind format\nevents: Ir\nfl=hub.c\n";
  for (let caller = 0; caller < HUB_CALLERS; caller++) {
    weights += weight(caller);
    yield `fn=caller_${caller}\n1 5\ncfn=dispatch\ncalls=${HUB_CALLEES} 1\n2 ${weight(caller) * (HUB_CALLEES * 10 + 100)}\n`;
  }
  yield `fn=dispatch\n1 ${weights * 100}\n`;
  for (let callee = 0; callee < HUB_CALLEES; callee++)
    yield `cfn=handler_${callee}\ncalls=${HUB_CALLERS} 1\n2 ${weights * 10}\n`;
  for (let callee = 0; callee < HUB_CALLEES; callee++) yield `fn=handler_${callee}\n1 ${weights * 10}\n`;
  yield `totals: ${HUB_CALLERS * 5 + weights * (HUB_CALLEES * 10 + 100)}\n`;
}

/**
 * Xdebug's file of one request. Each of its functions runs once, and calls four of PHP's own and up to three others.
 * @param {number} seed
 */
export function request(seed) {
  const random = randomIntegers(seed);
  const builtIns = ["strlen", "substr", "md5", "crc32"];
  const inclusive = new Array(REQUEST_FUNCTIONS).fill(0);
  const call = (
    /** @type {number} */ file,
    /** @type {number} */ id,
    /** @type {number} */ line,
    /** @type {number} */ time,
  ) => `cfl=(${file})\ncfn=(${id})\ncalls=1 0 0\n${line} ${time} ${8 * time}\n`;
  let text = "version: 1\ncreator: xdebug 3.2.0 (PHP 8.2.0)\ncmd: /srv/shop/index.php\npart: 1\npositions: line\n\n";
  text += "events: Time_(10ns) Memory_(bytes)\n";
  // A callee's record comes before its caller's.
  for (let index = REQUEST_FUNCTIONS - 1; index >= 0; index--) {
    const isFirst = index === REQUEST_FUNCTIONS - 1;
    const line = 10 * index + 1;
    let calls = "";
    for (const [number, name] of builtIns.entries()) {
      const time = 5 + random(40);
      text += `\nfl=(1)${isFirst ? " php:internal" : ""}\nfn=(${number + 1})${isFirst ? ` php::${name}` : ""}\n${line} ${time} ${8 * time}\n`;
      calls += call(1, number + 1, line, time);
      inclusive[index] += time;
    }
    for (let callee = 3 * index + 1; callee <= 3 * index + 3 && callee < REQUEST_FUNCTIONS; callee++) {
      calls += call(2, callee + 10, line + 1, inclusive[callee]);
      inclusive[index] += inclusive[callee];
    }
    const self = 50 + random(900);
    inclusive[index] += self;
    const name = index > 0 ? `Shop\\Service${index}->handle` : "{main}";
    text += `\nfl=(2)${isFirst ? " /srv/shop/services.php" : ""}\nfn=(${index + 10}) ${name}\n${line} ${self} ${8 * self}\n${calls}`;
  }
  return `${text}\nsummary: ${inclusive[0]} ${8 * inclusive[0]}\n\n`;
}

/** Close to three hours of V8's sampler, which comes about once a millisecond and now and then out of order. */
export function* longCpuProfile() {
  const random = randomIntegers(1);
  const nodes = Array.from({ length: V8_NODES }, (_, index) => ({
    id: index + 1,
    callFrame: {
      functionName: index ? `step${index % 3000}` : "(root)",
      url: index ? "file:///srv/app.js" : "",
      lineNumber: index % 3000,
    },
    children: [2, 3, 4].map((child) => 3 * index + child).filter((id) => id <= V8_NODES),
  }));
  yield `{"nodes":${JSON.stringify(nodes)},"startTime":0,"endTime":${V8_SAMPLES * 1100}`;
  const lists = {
    samples: () => 2 + random(1 + random(V8_NODES - 1)),
    timeDeltas: () => (random(1000) ? 1050 + random(100) : -20),
  };
  for (const [key, next] of Object.entries(lists)) {
    for (let done = 0; done < V8_SAMPLES; done += 100_000) {
      yield (done ? "," : `,"${key}":[`) + Array.from({ length: 100_000 }, next).join();
    }
    yield "]";
  }
  yield "}";
}

/** A Callgrind file of C++ in which each function calls all those of the next level, so it has 4^300 paths. */
export function* deepGraph() {
  const list = "std::vector<std::basic_string<char, std::char_traits<char>, std::allocator<char> > >";
  const name = (/** @type {number} */ level, /** @type {number} */ side) =>
    `engine::Pipeline<${list}, ${level}>::stage${side}(${list} const&)`;
  const self = 4_000_000;
  yield "# callgrind format\nevents: Ir\nfl=pipeline.cpp\n";
  for (let level = 0; level < DEEP_LEVELS; level++) {
    for (let side = 0; side < DEEP_WIDTH; side++) {
      yield `fn=${name(level, side)}\n1 ${self}\n`;
      for (let callee = 0; callee < DEEP_WIDTH && level + 1 < DEEP_LEVELS; callee++) {
        yield `cfn=${name(level + 1, callee)}\ncalls=1 1\n2 ${((DEEP_LEVELS - level - 1) * self) / DEEP_WIDTH}\n`;
      }
    }
  }
  yield `totals: ${DEEP_LEVELS * DEEP_WIDTH * self}\n`;
}
