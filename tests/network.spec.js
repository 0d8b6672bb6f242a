// A server that is out of order, and links that lead through redirects or to files that change.

import { expect, installed, test, visit } from "./support/index.js";
import { SHOP_SELF, shop } from "./support/profiles.js";
import { release } from "./support/release.js";
import { expectColumn, open } from "./support/viewer.js";

/** @typedef {import("./support/server.js").Extra} Extra */

const HTML = { "Content-Type": "text/html" };

/** @type {Record<string, Extra>} */
const OUTAGES = {
  "accepts and never answers": () => {},
  "stalls within the body": (response) => response.writeHead(200, HTML).write("<!doctype html><html>"),
  "hangs up within the body": (response) => response.writeHead(200, HTML).write("<html>", () => response.destroy()),
  "answers 503": { status: 503, body: "Down for maintenance" },
  "answers 429": { status: 429, body: "Too many requests" },
  "is behind a captive portal": { status: 511, headers: HTML, body: "<h1>Accept our terms</h1>" },
};

/** @type {(page: import("@playwright/test").Page) => Promise<string>} */
const runningRelease = (page) => page.evaluate(() => profscope.notices());

test.describe("after one visit", () => {
  // Without a limit of its own, a page that never comes would take all of the test's time.
  test.use({ navigationTimeout: 40_000 });

  test.beforeEach(async ({ page, site }) => {
    site.root = await release("first");
    await visit(page, site.url);
    await installed(page);
  });

  for (const [behaviour, outage] of Object.entries(OUTAGES)) {
    test(`the stored app opens a profile while the server ${behaviour}`, async ({ page, site }) => {
      site.outage = outage;
      await open(page, site.url, shop());
      await expectColumn(page, "Self", SHOP_SELF);
    });
  }

  for (const [file, behaviour] of [
    ["boot.js", "accepts and never answers"],
    ["engine.wasm", "answers 503"],
  ]) {
    test(`the stored release runs while the server ${behaviour} for a new ${file}`, async ({ page, site }) => {
      site.root = await release("second");
      site.extra.set(`app/second/${file}`, OUTAGES[behaviour]);
      await open(page, site.url, shop());
      await expectColumn(page, "Self", SHOP_SELF);
      expect(await runningRelease(page)).toBe("first");
    });
  }

  test("a release that could not be fetched runs once it can be", async ({ page, site }) => {
    site.root = await release("second");
    site.extra.set("app/second/app.wasm", { status: 404 });
    await visit(page, site.url);
    expect(await runningRelease(page)).toBe("first");
    site.extra.clear();
    await visit(page, site.url);
    expect(await runningRelease(page)).toBe("second");
  });

  test("the host's own pages are not hidden behind the stored app", async ({ page, site }) => {
    const body = "<h1>Sign in</h1>";
    site.extra.set("sign-in", { headers: HTML, body });
    for (const answer of [
      { status: 302, headers: { Location: "sign-in" } },
      { status: 403, headers: HTML, body },
      { status: 200, headers: HTML, body },
    ]) {
      site.extra.set("index.html", answer);
      await page.goto(site.url);
      await expect(page.getByRole("heading")).toHaveText("Sign in");
    }
  });
});

test.describe("a link", () => {
  /** @type {(status: number, to: string) => Extra} */
  const redirect = (status, to) => ({ status, headers: { Location: to, "Cache-Control": "max-age=3600" } });

  test("opens its profile and its baseline behind redirects", async ({ page, site }) => {
    site.extra.set("latest", redirect(302, "runs/newest"));
    site.extra.set("runs/newest", redirect(308, `${site.url}runs/812/shop.out?signature=1`));
    site.extra.set("runs/812/shop.out", shop({ renderCost: 890 }).content);
    site.extra.set("released", redirect(301, "runs/790/shop.out"));
    site.extra.set("runs/790/shop.out", shop().content);
    await visit(page, `${site.url}#profile=latest&baseline=released`);
    await expectColumn(page, "Δ self", { render: "690 → 890 (+200)" });
  });

  test("keeps its profile when the viewer's own address redirects", async ({ page, site }) => {
    site.extra.set("moved", redirect(301, site.url));
    site.extra.set("shop.out", shop().content);
    await visit(page, `${site.url}moved#profile=shop.out`);
    await expectColumn(page, "Self", SHOP_SELF);
  });

  test("shows what is there now, whatever the server allows caches to keep", async ({ page, site }) => {
    await visit(page, site.url);
    await installed(page);
    // First the file changes, and then the redirect.
    for (const { path, renderCost } of [
      { path: "1.out", renderCost: 100 },
      { path: "1.out", renderCost: 200 },
      { path: "2.out", renderCost: 300 },
    ]) {
      site.extra.set("latest", redirect(301, path));
      site.extra.set(path, { headers: { "Cache-Control": "max-age=3600" }, body: shop({ renderCost }).content });
      await page.goto("about:blank");
      await visit(page, `${site.url}#profile=latest`);
      await expectColumn(page, "Self", { render: renderCost });
    }
  });

  /** @type {Record<string, [Extra, RegExp]>} */
  const DEAD_ENDS = {
    "a missing file": [{ status: 404 }, /latest was not found/],
    "a sign-in page": [{ headers: HTML, body: "<h1>Sign in</h1>" }, /latest is an HTML page/],
    "a loop": [redirect(302, "latest"), /latest redirects .* in a loop/],
    "a download that breaks off": [
      (response) => response.writeHead(200, { "Content-Length": 9999 }).write(shop().content, () => response.destroy()),
      /download of latest broke off/,
    ],
  };
  for (const [end, [answer, reason]] of Object.entries(DEAD_ENDS)) {
    test(`that redirects to ${end} says so`, async ({ page, site }) => {
      site.extra.set("latest", redirect(302, "target"));
      site.extra.set("target", answer);
      await visit(page, `${site.url}#profile=latest`);
      await expect(page.getByRole("alert")).toContainText(reason);
    });
  }
});
