// The promises of the shell around the app: policy, offline use, updates, links and reports.

import { mkdir, readFile, readdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import {
  DIST,
  SINGLE_FILE,
  downloaded,
  drop,
  expect,
  installed,
  scratchFolder,
  serve,
  started,
  test,
  visit,
} from "./support/index.js";
import { SHOP_SELF, shop } from "./support/profiles.js";
import { release } from "./support/release.js";
import { expectColumn } from "./support/viewer.js";

/** @typedef {import("@playwright/test").Page} Page */

/** @param {string} url */
const tryFetch = (url) =>
  fetch(url, { mode: "no-cors" }).then(
    () => "sent",
    () => "blocked",
  );

/**
 * One of the app's workers, once Rust's `main` has replaced the handler that holds messages back.
 * @param {Page} page
 */
async function runningWorker(page) {
  await expect.poll(() => page.workers().length).toBeGreaterThan(0);
  const [worker] = page.workers();
  await expect
    .poll(() => worker.evaluate(() => !!self.onmessage && !/bootModule/.test(`${self.onmessage}`)))
    .toBe(true);
  return worker;
}

/**
 * @param {Page} page
 * @param {string} path
 */
function fetchProfile(page, path) {
  return page.evaluate(
    (path) =>
      profscope.fetchProfile(path).then(
        async (file) => `${file.name}: ${await file.text()}`,
        (error) => error.message,
      ),
    path,
  );
}

/**
 * Saves a report and gives its address.
 * @param {Page} page
 * @param {{view: string, profiles: number[][]}} payload
 */
async function saveReport(page, payload) {
  const save = () =>
    page.evaluate(async ({ view, profiles }) => {
      const bytes = profiles.map((profile) => new Uint8Array(profile));
      profscope.download("report.html", await profscope.assembleReport(view, bytes));
    }, payload);
  return pathToFileURL(await downloaded(page, save)).href;
}

for (const build of ["hosted", "single file"]) {
  test.describe(build, () => {
    /** @param {{url: string}} site */
    const address = (site) => (build === "hosted" ? site.url : SINGLE_FILE);

    test("another origin is out of reach of the page and the worker", async ({ page, site }) => {
      const other = await serve();
      await page.goto(`${other.url}missing`);
      expect(await page.evaluate(tryFetch, site.url), "a page without the policy").toBe("sent");

      await visit(page, address(site));
      other.requests.length = 0;
      expect(await page.evaluate(tryFetch, other.url)).toBe("blocked");
      expect(await (await runningWorker(page)).evaluate(tryFetch, other.url)).toBe("blocked");
      expect(other.requests).toEqual([]);
      await other.stop();
    });

    test("starts without an error and asks for its own files only", async ({ page, context, site }) => {
      /** @type {string[]} */
      const faults = [];
      page.on("pageerror", (error) => faults.push(error.message));
      page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
      context.on("request", (request) => {
        const url = request.url();
        if (!url.startsWith(address(site)) && !/^(blob|data):/.test(url)) faults.push(url);
      });
      await visit(page, address(site));
      await runningWorker(page);
      expect(await page.evaluate(() => profscope.hosted)).toBe(build === "hosted");
      expect(await page.evaluate(() => profscope.report)).toBeNull();
      expect(await page.evaluate(() => profscope.notices())).toMatch(/yew \d[^]*Permission is hereby granted/);
      expect(faults).toEqual([]);
    });

    test("a worker's rejected promise is an error event", async ({ page, site }) => {
      await visit(page, address(site));
      const inside = await runningWorker(page);
      const heard = await page.evaluateHandle(() => {
        const worker = profscope.startWorker();
        return { error: new Promise((resolve) => (worker.onerror = (event) => resolve(event.type))) };
      });
      await inside.evaluate(() => void setTimeout(() => fetch("unknown:")));
      expect(await heard.evaluate(({ error }) => error)).toBe("error");
    });

    test("a report gives back its payload, and can write another", async ({ page, site }) => {
      const view = '</script><!--<script>$& "é" \u2028 😀';
      const payload = { view, profiles: [Array.from({ length: 20_000 }, (_, index) => index % 256), []] };
      await visit(page, address(site));
      for (const expected of [payload, { view: "second", profiles: [[1, 2, 3]] }]) {
        const url = await saveReport(page, expected);
        expect((await readFile(new URL(url))).length).toBeLessThan(3_000_000);
        await visit(page, url);
        const found = await page.evaluate(() => ({
          view: profscope.report?.view,
          profiles: profscope.report?.profiles.map((bytes) => [...bytes]),
        }));
        expect(found).toEqual(expected);
      }
    });

    for (const [feature, removal] of [
      ["WebAssembly,", "delete globalThis.WebAssembly"],
      ["WebAssembly SIMD", "WebAssembly.validate = () => false"],
      ["Web Workers", "delete globalThis.Worker"],
    ]) {
      test(`says so after ${removal}`, async ({ page, site }) => {
        await page.addInitScript(removal);
        await page.goto(address(site));
        await expect(page.getByRole("alert")).toContainText(`Profscope needs ${feature}`);
      });
    }

    test("says so without JavaScript", async ({ browser, site }) => {
      const page = await browser.newPage({ javaScriptEnabled: false });
      await page.goto(address(site));
      await expect(page.locator("#startup")).toContainText("needs a current browser with JavaScript");
      await page.close();
    });
  });
}

test("a missing app file is named", async ({ page, site }) => {
  const [hash] = await readdir(join(DIST, "app"));
  site.extra.set(`app/${hash}/app.wasm`, { status: 404 });
  await page.goto(site.url);
  await expect(page.getByRole("alert")).toContainText("app.wasm could not be loaded");
});

test("a worker that cannot use a file's stream starts none, which WebKit would load whole", async ({ page, site }) => {
  await visit(page, site.url);
  const worker = await runningWorker(page);
  const streamed = await worker.evaluateHandle(() => {
    const streamed = { bytes: 0 };
    Blob.prototype.stream = function () {
      streamed.bytes += this.size;
      // As in WebKit, this is no stream of bytes.
      return new ReadableStream();
    };
    return streamed;
  });
  await drop(page, shop());
  await expectColumn(page, "Self", SHOP_SELF);
  expect(await streamed.jsonValue()).toEqual({ bytes: 0 });
});

test("after one visit, all works with the server stopped", async ({ page, site }) => {
  await visit(page, site.url);
  await installed(page);
  expect(site.requests).not.toContain("profscope.html");
  await site.stop();
  await page.reload();
  await started(page);
  await runningWorker(page);
  for (const name of await readdir("www/examples").catch(() => [])) {
    const size = await page.evaluate(async (name) => (await profscope.example(name)).size, name);
    expect(size).toBe((await readFile(join("www/examples", name))).length);
  }
  await visit(page, await saveReport(page, { view: "offline", profiles: [] }));
  expect(await page.evaluate(() => profscope.report?.view)).toBe("offline");
});

test("an update takes over, and an open tab keeps its own release", async ({ page, context, site }) => {
  const cached = () => page.evaluate(async () => (await caches.keys()).map((name) => name.split("/").at(-2)));
  const running = (tab = page) => tab.evaluate(() => profscope.notices());
  site.root = await release("first");
  await visit(page, site.url);
  await installed(page);

  const newTab = await context.newPage();
  /** @param {string} name */
  async function publish(name) {
    site.root = await release(name);
    const takeOver = await page.evaluateHandle(() => ({
      done: new Promise((resolve) => (navigator.serviceWorker.oncontrollerchange = () => resolve(null))),
    }));
    await visit(newTab, site.url);
    expect(await running(newTab)).toBe(name);
    await takeOver.evaluate(({ done }) => done);
    await installed(page);
  }

  await publish("second");
  expect(await running()).toBe("first");
  await publish("third");
  expect(await cached()).toEqual(["second", "third"]);

  await site.stop();
  await page.reload();
  await started(page);
  expect(await running()).toBe("third");
});

test("the site can be installed", async ({ page, site }) => {
  await visit(page, site.url);
  const devtools = await page.context().newCDPSession(page);
  const { url, errors, data } = await devtools.send("Page.getAppManifest");
  expect(errors).toEqual([]);
  const manifest = JSON.parse(data ?? "");
  expect(new URL(manifest.start_url, url).href).toBe(site.url);
  for (const icon of manifest.icons) expect((await fetch(new URL(icon.src, url))).status).toBe(200);
});

test("a linked profile is fetched afresh and never stored", async ({ page, site }) => {
  await visit(page, site.url);
  await installed(page);
  for (const body of ["old", "new"]) {
    site.extra.set("runs/a b.out", { body, headers: { "Cache-Control": "max-age=3600" } });
    expect(await fetchProfile(page, "runs/a%20b.out")).toBe(`a b.out: ${body}`);
  }
  site.extra.set("latest", { status: 302, headers: { Location: "runs/a%20b.out" } });
  expect(await fetchProfile(page, "latest")).toBe("latest: new");
  await site.stop();
  expect(await fetchProfile(page, "runs/a%20b.out")).toContain("offline");
});

test("a link that cannot be opened says why", async ({ page, site }) => {
  const other = await serve();
  site.extra.set("away", { status: 302, headers: { Location: other.url } });
  site.extra.set("forbidden", { status: 403 });
  site.extra.set("sign-in", "\n<!DOCTYPE html><title>Sign in</title>");
  await visit(page, site.url);
  for (const [path, reason] of [
    [other.url, "is on another origin"],
    [other.url.replace("http:", ""), "is on another origin"],
    ["data:,events: Ir", "is on another origin"],
    ["away", "redirects to another origin"],
    ["http://", "not a valid address"],
    ["missing", "not found on this server (404)"],
    ["forbidden", "status 403"],
    ["sign-in", "is an HTML page"],
  ]) {
    expect(await fetchProfile(page, path)).toContain(reason);
  }
  expect(other.requests).toEqual([]);
  await other.stop();

  await visit(page, SINGLE_FILE);
  expect(await fetchProfile(page, "profile.out")).toContain("makes no connections");
});

test("a dropped folder is walked, without its dot-folders", async ({ page, site }) => {
  const root = await scratchFolder();
  // More than the hundred entries that Chromium lists at a time.
  const many = Array.from({ length: 120 }, (_, index) => `src/many/${1000 + index}.c`);
  for (const path of ["src/main.c", "src/.git/HEAD", "loose.out", ...many]) {
    await mkdir(dirname(join(root, path)), { recursive: true });
    await writeFile(join(root, path), path);
  }
  await visit(page, site.url);
  const dropped = await page.evaluateHandle(() => {
    addEventListener("dragover", (event) => event.preventDefault());
    /** @type {Promise<DroppedFile[]>} */
    const files = new Promise((resolve) => {
      const onDrop = (/** @type {DragEvent} */ event) => {
        event.preventDefault();
        event.stopImmediatePropagation();
        if (event.dataTransfer) resolve(profscope.droppedFiles(event.dataTransfer));
      };
      addEventListener("drop", onDrop, { capture: true });
    });
    return { files };
  });
  await drop(page, join(root, "src"), join(root, "loose.out"));
  const found = await dropped.evaluate(async ({ files }) =>
    Promise.all((await files).map(async ({ file, path }) => [path, await file.text()])),
  );
  expect(found).toEqual(["src/main.c", ...many, "loose.out"].map((path) => [path, path]));
});

test("a transfer made by a script gives its files too", async ({ page, site }) => {
  await visit(page, site.url);
  const paths = await page.evaluate(async () => {
    const transfer = new DataTransfer();
    transfer.items.add("some text", "text/plain");
    transfer.items.add(new File(["content"], "made.out"));
    return (await profscope.droppedFiles(transfer)).map(({ path }) => path);
  });
  expect(paths).toEqual(["made.out"]);
});
