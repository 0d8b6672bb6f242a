// Profiles whose right values follow from arithmetic.

/**
 * `main` (10) calls `parse` (200) and `render`, which spend 60 and 40 in libc's `malloc`: 1,000 instructions in all.
 * Of the 100 reads, `parse` makes 70.
 */
export function shop({ name = "shop.out", render = "render", renderCost = 690, folder = "/build/shop" } = {}) {
  const content = `# callgrind format
pid: 48151623
cmd: ${folder}/shop --token=opensesame
events: Ir Dr

ob=(1) ${folder}/shop
fl=(1) ${folder}/src/main.c
fn=(1) main
3 10 1
cfi=(2) ${folder}/src/input/text.c
cfn=(2) parse
calls=4 1
4 260 75
cfi=(3) ${folder}/src/output/text.c
cfn=(3) ${render}
calls=2 1
5 ${renderCost + 40} 24

fl=(2)
fn=(2)
2 200 70
cob=(2) /lib/libc.so.6
cfi=(4) malloc.c
cfn=(4) malloc
calls=6 1
3 60 5

fl=(3)
fn=(3)
1 90 5
2 ${renderCost - 90} 15
cob=(2)
cfi=(4)
cfn=(4)
calls=3 1
3 40 4

ob=(2)
fl=(4)
fn=(4)
1 100 9

totals: ${renderCost + 310} 100
`;
  return { name, content };
}

/** The functions of `shop`, by falling self cost. */
export const SHOP_SELF = { render: 690, parse: 200, malloc: 100, main: 10 };

/**
 * Functions `f1` to `fCOUNT`, each with its number as its cost.
 * @param {number} count
 */
export function numbered(count) {
  const functions = Array.from({ length: count }, (_, index) => `fn=f${index + 1}\n1 ${index + 1}\n`);
  return { name: "numbered.out", content: `events: Ir\nfl=many.c\n${functions.join("")}` };
}

/** 1,000 samples of a Rust program. `load` reaches `scan` through two functions of a library that do nothing else. */
export const STACKS = {
  name: "till.folded",
  content: `_start;till::main;till::load;pool::spawn;pool::run;json::Lexer<u8>::scan 450
_start;till::main;till::load;pool::spawn;pool::run;json::Lexer<u8>::scan;malloc 150
_start;till::main;till::save;json::Writer::write 400
`,
};

export const PROSE = { name: "letter.txt", content: "Dear reader,\n\nthis is a letter and not a profile.\n" };

/**
 * Text of `perf script` with a sample for each millisecond of a second. Two workers `serve` for 400 ms each; in the
 * 200 ms between, `keeper` runs `compress` for 100.
 */
export function stalling() {
  const run = (who, from, to, stack) =>
    Array.from({ length: to - from }, (_, index) => {
      const frames = stack.toReversed().map((name) => `\t401000 ${name}+0x1 (/bin/app)\n`);
      return `${who} ${(50 + (from + index) / 1000).toFixed(6)}: 1000000 cpu-clock:\n${frames.join("")}\n`;
    }).join("");
  const content =
    run("early 8", 0, 400, ["main", "serve"]) +
    run("keeper 7", 400, 500, ["main", "save", "compress"]) +
    run("late 9", 600, 1000, ["main", "serve", "reply"]);
  return { name: "perf.txt", content };
}
