// The WebAssembly modules: which of them a visit fetches, and what happens when one cannot be had.

import { readFile, readdir } from "node:fs/promises";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { DIST, SINGLE_FILE, drop, expect, installed, pick, ready, started, test, visit } from "./support/index.js";
import { PROSE, SHOP_SELF, STACKS, shop } from "./support/profiles.js";
import { button, expectColumn, exported, open, profileTabs } from "./support/viewer.js";

const [RELEASE] = await readdir(join(DIST, "app"));
const STACKS_SELF = { malloc: 150 };

/** @param {string} name */
const inRelease = (name) => `app/${RELEASE}/${name}`;

test.describe("without the service worker, which stores everything", () => {
  test.use({ serviceWorkers: "block" });

  test("the engine is fetched while the start screen shows, and no format needs a further file", async ({
    page,
    site,
  }) => {
    const needed = ["style.css", "boot.js", "app.wasm", "icon.svg", "manifest.webmanifest", "engine.wasm"];
    const others = () => site.requests.filter((path) => !["index.html", ...needed.map(inRelease)].includes(path));
    await visit(page, site.url);
    await expect.poll(() => site.requests).toContain(inRelease("engine.wasm"));
    await pick(page, shop());
    await expectColumn(page, "Self", SHOP_SELF);
    await pick(page, PROSE);
    await expect(page.getByRole("alert")).toContainText("letter.txt");
    await pick(page, STACKS);
    await expectColumn(page, "Self", STACKS_SELF);
    expect(others()).toEqual([]);
    expect(site.requests.filter((path) => path === inRelease("engine.wasm"))).toHaveLength(1);
  });

  test("the start screen does not wait for the engine", async ({ page, site }) => {
    site.extra.set(inRelease("engine.wasm"), () => {});
    await visit(page, site.url);
    await expect(page.locator("html[data-state=empty]")).toBeAttached();
  });

  for (const [fault, answer] of Object.entries({ missing: { status: 503 }, damaged: "no module" })) {
    test(`a ${fault} engine is named, and the file opens on a retry`, async ({ page, site }) => {
      site.extra.set(inRelease("engine.wasm"), answer);
      await visit(page, site.url);
      await pick(page, STACKS);
      await expect(page.getByRole("alert")).toContainText(`${STACKS.name} is not open yet`);
      await expect(page.getByRole("alert")).toContainText("engine.wasm");
      await expect(page.locator("html[data-state=error]")).toBeAttached();

      const asked = site.requests.length;
      await button(page, "Try again").click();
      await expect.poll(() => site.requests.slice(asked)).toContain(inRelease("engine.wasm"));
      await expect(page.getByRole("alert")).toContainText("engine.wasm");

      site.extra.clear();
      await button(page, "Try again").click();
      await expectColumn(page, "Self", STACKS_SELF);
      await expect(page.getByRole("alert")).toHaveCount(0);
    });
  }

  test("a module that stops arriving is given up, and the file opens on a retry", async ({ page, site }) => {
    await page.clock.install();
    site.extra.set(inRelease("engine.wasm"), (response) => response.writeHead(200).write("\0asm"));
    const answered = page.waitForResponse(/engine\.wasm$/);
    await visit(page, site.url);
    await pick(page, STACKS);
    await answered;
    await expect(page.getByRole("alert")).toHaveCount(0);
    await expect(async () => {
      await page.clock.fastForward(30_000);
      await expect(page.getByRole("alert")).toContainText("engine.wasm", { timeout: 500 });
    }).toPass();

    site.extra.clear();
    await button(page, "Try again").click();
    await expectColumn(page, "Self", STACKS_SELF);
  });

  test("a linked comparison is made after the retry", async ({ page, site }) => {
    site.extra.set("new.folded", STACKS.content.replace("malloc 150", "malloc 250"));
    site.extra.set("old.folded", STACKS.content);
    site.extra.set(inRelease("engine.wasm"), { status: 404 });
    await visit(page, `${site.url}#profile=new.folded&baseline=old.folded`);
    await expect(page.getByRole("alert")).toContainText("engine.wasm");
    site.extra.delete(inRelease("engine.wasm"));
    await button(page, "Try again").click();
    await expectColumn(page, "Δ self", { malloc: "150 samples → 250 samples (+100 samples)" });
  });
});

test("the files for offline use are fetched only once a profile that is being read is on the screen", async ({
  page,
  site,
}) => {
  let release = () => {};
  const released = new Promise((resolve) => (release = resolve));
  site.extra.set("slow.out", (response) => released.then(() => response.end(shop().content)));
  await page.clock.install();
  await page.goto(`${site.url}#profile=slow.out`);
  await expect.poll(() => site.requests).toEqual(expect.arrayContaining(["slow.out", inRelease("engine.wasm")]));
  await page.clock.runFor(5000);
  expect(await page.evaluate(async () => (await navigator.serviceWorker.getRegistrations()).length)).toBe(0);
  release();
  await expectColumn(page, "Self", SHOP_SELF);
  await installed(page);
});

test("after a visit that opened nothing, the readers work with the server stopped", async ({ page, site }) => {
  await visit(page, site.url);
  await installed(page);
  await site.stop();
  await page.reload();
  await started(page);
  await pick(page, STACKS);
  await expectColumn(page, "Self", STACKS_SELF);
});

for (const build of ["hosted", "single file"]) {
  test(`a report from the ${build} build holds no readers and no examples, and says so on a drop`, async ({
    page,
    site,
  }) => {
    await open(page, build === "hosted" ? site.url : SINGLE_FILE, STACKS);
    const path = await exported(page, "Save report");
    const [, block] = (await readFile(path, "utf8")).match(/type="application\/json">(\{.*?)<\/script>/) ?? [];
    expect(Object.keys(JSON.parse(block).assets)).toEqual(["shell.txt", "app.wasm", "report.wasm", "notices.txt"]);

    await visit(page, pathToFileURL(path).href);
    await ready(page);
    await drop(page, shop());
    await expect(page.locator(".banner")).toContainText("saved report");
    await expect(profileTabs(page)).toHaveCount(1);
    await expectColumn(page, "Self", STACKS_SELF);
  });
}
