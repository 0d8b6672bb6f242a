// Spends its time in `planted`, and its memory in `hoard`. It ends as the first argument says.

function planted(rounds) {
  let sum = 0;
  for (let round = 0; round < rounds; round++) sum += Math.sqrt(round);
  return sum;
}

function hoard() {
  const blocks = [];
  for (let block = 0; block < 4000; block++) blocks.push(new Array(1000).fill(block));
  return blocks;
}

globalThis.kept = hoard();
planted(2e8);
if (process.argv[2] === "save") {
  const alive = setInterval(() => {}, 1000);
  process.once("SIGINT", () => setTimeout(() => (clearInterval(alive), console.log("saved")), 450));
}
console.log("ready");
if (process.argv[2] === "loop") planted(Infinity);
process.exitCode = Number(process.argv[2]) || 0;
