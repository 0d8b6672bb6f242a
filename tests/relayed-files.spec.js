// How much of a file is held for a worker that cannot read it itself. These tests need no browser.

import { expect, test } from "@playwright/test";
import { RelayedFiles } from "../www/js/relayed-files.js";

const MIB = 2 ** 20;

/** A stand-in for a file, so that a large one costs nothing. @param {number} size */
const fileOf = (size) => ({ size, slice: (start, end) => ({ size: Math.min(end, size) - start }) });

/** A relay whose page gives zeros, and counts them. */
async function relayOf(...files) {
  const page = { sent: 0 };
  const relay = new RelayedFiles(async ({ size }) => {
    page.sent += size;
    return new Uint8Array(size);
  });
  await relay.begin(files);
  return { relay, page };
}

test("a file that is read in steps is fetched once, and only just ahead of its reader", async () => {
  const file = fileOf(5000 * MIB + 1);
  const { relay, page } = await relayOf(file);
  let mostAhead = 0;
  for (let position = 0; position < file.size; position += relay.readOn(file, position).length) {
    await relay.readAhead(file, position);
    mostAhead = Math.max(mostAhead, page.sent - position);
  }
  expect(page.sent).toBe(file.size);
  expect(mostAhead).toBeLessThanOrEqual(24 * MIB);
  expect(() => relay.readOn(file, 100 * MIB), "what has been read is let go").toThrow();
});

test("files that are held whole may have 1 GiB together", async () => {
  const [first, second, third] = [fileOf(1000 * MIB), fileOf(25 * MIB), fileOf(24 * MIB)];
  const { relay } = await relayOf(first, second, third);
  expect(() => relay.readOn(first, MIB)).toThrow("not been fetched");
  expect(() => relay.readOn(second, MIB)).toThrow(/more than 1 GiB.*from disk/);
  expect(() => relay.readOn(third, MIB)).toThrow("not been fetched");
  expect(await relay.fetchMissed()).toBe(true);
  expect(relay.readOn(third, MIB).length).toBe(23 * MIB);
  expect(() => relay.readOn(second, MIB)).toThrow(RangeError);
  expect(await relay.fetchMissed()).toBe(false);
});
