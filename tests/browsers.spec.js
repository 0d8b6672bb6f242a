// The main journeys, which run in Chromium, Firefox and WebKit, from a host and from disk.

import { readFile, rm, truncate, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { test } from "./support/any-browser.js";
import { SINGLE_FILE, expect, fixture, scratchFolder } from "./support/index.js";
import { SHOP_SELF, shop } from "./support/profiles.js";
import { release } from "./support/release.js";

/** Well beyond the window of www/js/relayed-files.js. */
const LARGE_BYTES = 30_000_000;

/** `even` costs 2 and `odd` 3 in each round, so a piece that is lost or read twice changes the sums. */
function manyRounds() {
  const round = "fn=even\n1 2\nfn=odd\n1 3\n";
  const rounds = Math.ceil(LARGE_BYTES / round.length);
  return { content: `events: Ir\n${round.repeat(rounds)}`, self: { even: 2 * rounds, odd: 3 * rounds } };
}

/** A format that is read in one step. `work` has three samples of 1 ms, and they come after much white space. */
function paddedCpuProfile() {
  const node = (id, functionName, children) => ({ id, callFrame: { functionName, url: "", lineNumber: id }, children });
  const start = { nodes: [node(1, "(root)", [2]), node(2, "work", [])], startTime: 0, endTime: 3000 };
  const end = { samples: [2, 2, 2], timeDeltas: [0, 1000, 1000] };
  return `${JSON.stringify(start).slice(0, -1)},${" ".repeat(LARGE_BYTES)}${JSON.stringify(end).slice(1)}`;
}

for (const place of ["a host", "disk"]) {
  test.describe(`from ${place}`, () => {
    test.beforeEach(({ viewer, site }) => viewer.visit(place === "disk" ? SINGLE_FILE : site.url));

    test("a chosen file shows its table, its graph and dropped source", async ({ viewer }) => {
      await viewer.pick(shop());
      await viewer.expectColumn("Self", SHOP_SELF);
      await viewer.expectColumn("Inclusive", { main: 1000, render: 690 + 40, parse: 200 + 60 });
      await viewer.expectText("img", "malloc");
      await viewer.press("Source");
      await viewer.expectColumn("Self", { 1: 90, 2: 600 }, "Lines");
      await viewer.drop({ name: "text.c", content: "void render(void) {\n  draw_everything();\n}\n" });
      // The profile has two files of that name, so the viewer asks.
      await viewer.expectText("tabpanel", "Which file is /build/shop/src/output/text.c?");
      await viewer.press("text.c");
      await viewer.expectText("tabpanel", "draw_everything();");
    });

    test("two files are compared, and a saved report keeps the comparison", async ({ viewer }) => {
      await viewer.drop(shop({ name: "before.out" }), shop({ name: "later.out", renderCost: 890 }));
      await viewer.press("Compare these two");
      const change = { render: "690 → 890 (+200)", parse: "200 → 200 (0)" };
      await viewer.expectColumn("Δ self", change);

      await viewer.visit(await viewer.saveReport());
      await viewer.expectColumn("Δ self", change);
      expect((await viewer.texts(".verdict")).join()).toContain("grew by 20.0%");
    });

    test("a saved report shows its profile, and says that it has no readers for others", async ({ viewer }) => {
      await viewer.pick(shop());
      await viewer.expectColumn("Self", SHOP_SELF);
      await viewer.visit(await viewer.saveReport());
      await viewer.expectColumn("Self", SHOP_SELF);
      await viewer.drop(shop({ renderCost: 500 }));
      await viewer.expectText("alert", "This is a saved report");
      await viewer.expectColumn("Self", SHOP_SELF);
    });

    test("Callgrind's format opens gzipped, and as UTF-16", async ({ viewer }) => {
      await viewer.pick({ name: "other.gz", content: gzipSync(shop({ renderCost: 500 }).content) });
      await viewer.expectColumn("Self", { render: 500 });
      await viewer.pick({ name: "wide.out", content: Buffer.from(`\ufeff${shop().content}`, "utf16le") });
      await viewer.expectColumn("Self", SHOP_SELF);
    });

    test("pasted text opens", async ({ viewer }) => {
      await viewer.paste(shop().content);
      await viewer.expectColumn("Self", SHOP_SELF);
    });

    test("an example opens", async ({ viewer }) => {
      await viewer.press("More");
      await viewer.openExample("OProfile");
      await viewer.expectColumn("Self", { resample_row: 48_210, decode_mcu: 31_877 });
    });

    test("gmon.out opens with its executable", async ({ viewer }) => {
      // Bytes after the end change nothing in an executable, but make it too large to be taken in at a glance.
      const content = Buffer.concat([await readFile(fixture("gmon/src/pie")), Buffer.alloc(1_000_000)]);
      await viewer.pick(fixture("gmon/pie.gmon.out"), { name: "pie", content });
      await viewer.expectColumn("Calls", { leaf: 10, other: 1 });
    });

    test("a perf.data opens with its executables", async ({ viewer }) => {
      // The zeros make the program too large to be taken in at a glance.
      const content = Buffer.concat([await readFile(fixture("perf_data/src/stripped/kiln")), Buffer.alloc(1_000_000)]);
      const others = ["dwarf.data", "src/kiln.debug", "src/libglaze.so"].map((name) => fixture(`perf_data/${name}`));
      await viewer.pick(...others, { name: "kiln", content });
      await viewer.expectText("status", "Matched by build id: kiln.debug, kiln, libglaze.so.");
    });

    test("large files add up, whether plain or packed", async ({ viewer }) => {
      const { content, self } = manyRounds();
      // Level 0 only wraps the bytes, so the packed file is large too.
      await viewer.pick(
        { name: "plain.out", content },
        { name: "packed.out", content: gzipSync(content, { level: 0 }) },
      );
      await viewer.expectColumn("Self", self);
      await viewer.press("Merge these 2");
      await viewer.expectColumn("Self", { even: 2 * self.even, odd: 2 * self.odd });
    });

    test("a large file of a format without lines opens", async ({ viewer }) => {
      await viewer.pick({ name: "padded.cpuprofile", content: paddedCpuProfile() });
      await viewer.expectColumn("Self", { work: 3 });
    });

    test("a file too large to be held whole is refused, and the limit is named", async ({ viewer }) => {
      // The zeros that fill the file up take no room on disk.
      const path = join(await scratchFolder(), "huge");
      await writeFile(path, await readFile(fixture("gmon/src/pie")));
      await truncate(path, 2 ** 30 + 1);
      await viewer.pick(fixture("gmon/pie.gmon.out"), path);
      await viewer.expectText("alert", "more than 1 GiB");
    });

    test("a file that is deleted after it was chosen is named in an error", async ({ viewer }) => {
      const folder = await scratchFolder();
      const paths = ["kept.out", "fleeting.out"].map((name) => join(folder, name));
      for (const path of paths) await writeFile(path, shop().content);
      await viewer.pick(...paths);
      await expect.poll(() => viewer.texts("button")).toContain("Merge these 2");
      await rm(paths[1]);
      await viewer.press("Merge these 2");
      await viewer.expectText("alert", "fleeting.out: The file could not be read");
      await viewer.expectColumn("Self", SHOP_SELF);
    });
  });
}

test("a new release is stored, and runs when the server stops answering", async ({ viewer, site }) => {
  const storedRelease = () =>
    viewer.driver.evaluate(async () => {
      const { active, installing, waiting } = await navigator.serviceWorker.ready;
      const isSettled = active?.state === "activated" && !installing && !waiting;
      return isSettled ? (await caches.keys()).at(-1)?.split("/").at(-2) : null;
    });
  for (const name of ["first", "second"]) {
    site.root = await release(name);
    await viewer.visit(site.url);
    expect(await viewer.driver.evaluate(() => profscope.notices())).toBe(name);
    await expect.poll(storedRelease).toBe(name);
  }
  site.outage = () => {};
  await viewer.visit(site.url);
  await viewer.pick(shop());
  await viewer.expectColumn("Self", SHOP_SELF);
  expect(await viewer.driver.evaluate(() => profscope.notices())).toBe("second");
});
