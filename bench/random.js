// Seeded random numbers, so that a generated input is the same on every machine. This is Park and Miller's generator.

const MULTIPLIER = 48271;
const MODULUS = 2 ** 31 - 1;

/** @param {number} seed At least 1. */
function states(seed) {
  let state = seed;
  return () => (state = (state * MULTIPLIER) % MODULUS);
}

/**
 * @param {number} seed
 * @returns {() => number} Gives numbers between 0 and 1.
 */
export function randomFractions(seed) {
  const next = states(seed);
  return () => next() / MODULUS;
}

/**
 * @param {number} seed
 * @returns {(below: number) => number} Gives whole numbers from 0.
 */
export function randomIntegers(seed) {
  const next = states(seed);
  return (below) => next() % below;
}
