// No profile leaves the page unless the user saves it, and then only as much as they chose.

import { readFile } from "node:fs/promises";
import { pathToFileURL } from "node:url";
import { gunzipSync } from "node:zlib";
import { SINGLE_FILE, drop, expect, installed, pick, ready, started, test, visit } from "./support/index.js";
import { payloadText } from "./support/payload.js";
import { SHOP_SELF, shop } from "./support/profiles.js";
import {
  VIEWS,
  button,
  choose,
  expectColumn,
  exported,
  hide,
  names,
  open,
  profileTabs,
  selection,
  showView,
  table,
} from "./support/viewer.js";

/** @typedef {import("@playwright/test").Page} Page */

/** @param {Page} page */
async function explore(page) {
  await drop(page, shop());
  await choose(page, "parse");
  for (const view of VIEWS) await showView(page, view);
  for (const item of ["JSON", "SVG", "Save report"]) await exported(page, item);
}

/** @param {Page} page */
async function chooseDarkTheme(page) {
  await button(page, "View").click();
  await page.getByRole("radio", { name: "Dark" }).check();
  await expect(page.locator("html")).toHaveAttribute("data-theme", "dark");
}

/** All that a file holds, with a report's profile unpacked. @param {string} path */
async function contents(path) {
  const bytes = await readFile(path);
  if (path.endsWith(".gz")) return gunzipSync(bytes).toString();
  const text = bytes.toString();
  if (!path.endsWith(".html")) return text;
  const profiles = JSON.parse(/"profiles":(\[".*?"\])/.exec(text)?.[1] ?? "");
  return text + profiles.map(payloadText);
}

for (const build of ["hosted", "single file"]) {
  /** @param {{url: string}} site */
  const address = (site) => (build === "hosted" ? site.url : SINGLE_FILE);

  test(`${build}: opening, exploring and exporting ask for the app's own files only`, async ({
    page,
    context,
    site,
  }) => {
    /** @type {Set<string>} */
    const requests = new Set();
    context.on("request", (request) => requests.add(`${request.method()} ${request.url()}`));
    await visit(page, address(site));
    await explore(page);

    const files = await site.files();
    const own = build === "hosted" ? ["", ...files].map((path) => site.url + path) : [SINGLE_FILE];
    const allowed = own.map((url) => `GET ${url}`);
    expect(requests).toContain(allowed[0]);
    expect([...requests].filter((request) => !allowed.includes(request) && !/^GET (blob|data):/.test(request))).toEqual(
      [],
    );
    expect(site.requests.filter((path) => !files.includes(path))).toEqual([]);
  });

  test(`${build}: a saved report reopens with the same numbers and view`, async ({ page, context, site }) => {
    const name = "</script><!--<script>";
    await open(page, address(site), shop({ render: name }));
    await choose(page, "malloc");
    await hide(page, "function");
    await page.getByLabel("Event", { exact: true }).selectOption("Dr");
    await button(table(page), "Inclusive").click();
    await page.getByRole("searchbox").pressSequentially(name);
    await choose(page, name);
    await showView(page, "Flame graph");
    const report = await exported(page, "Save report");
    await site.stop();

    const reader = await context.newPage();
    await visit(reader, pathToFileURL(report).href);
    await expectColumn(reader, "Self", { [name]: 20 + 4 });
    await expect(selection(reader)).toHaveText(name);
    await expect(reader.getByRole("tabpanel", { name: "Flame graph" })).toContainText(name);
    await expect(reader.locator(".chip")).toContainText("Hidden: malloc");
    await expect(reader.getByRole("searchbox")).toHaveValue(name);
    await reader.getByRole("searchbox").clear();
    await expect(names(reader)).toHaveText(["main", "parse", name]);
  });
}

test("the address, the title and storage hold nothing of a profile", async ({ page, context, site }) => {
  await visit(page, site.url);
  await installed(page);
  const title = await page.title();
  await explore(page);
  await chooseDarkTheme(page);
  expect([page.url(), await page.title()]).toEqual([site.url, title]);
  expect(await context.cookies()).toEqual([]);
  const { cached, ...stored } = await page.evaluate(async () => {
    const requests = await Promise.all((await caches.keys()).map(async (name) => (await caches.open(name)).keys()));
    return {
      local: Object.values(localStorage),
      session: Object.keys(sessionStorage),
      databases: await indexedDB.databases(),
      cached: requests.flat().map((request) => request.url),
    };
  });
  expect(stored).toEqual({ local: ["theme=dark"], session: [], databases: [] });
  const own = ["", ...(await site.files())].map((path) => site.url + path);
  expect(own).toEqual(expect.arrayContaining(cached));

  await page.reload();
  await expect(page.locator("html")).toHaveAttribute("data-theme", "dark");
  await expect(button(page, "Choose files")).toBeVisible();
});

test("all works where storage is blocked", async ({ page, site }) => {
  await page.addInitScript(() =>
    Object.defineProperty(window, "localStorage", {
      get() {
        throw new DOMException("Access is denied.", "SecurityError");
      },
    }),
  );
  await open(page, site.url, shop());
  await chooseDarkTheme(page);
  await expectColumn(page, "Self", SHOP_SELF);
});

test("the site reloads and opens a file with its server stopped", async ({ page, site }) => {
  await visit(page, site.url);
  await installed(page);
  await site.stop();
  await page.reload();
  await started(page);
  await pick(page, shop());
  await expectColumn(page, "Self", SHOP_SELF);
});

test("redaction leaves no path or name in a report or an export, and keeps the numbers", async ({ page, site }) => {
  const [name, paths] = ["forecast_merger", ["acme-private", "opensesame", "48151623", "Dear colleague", "quarterly"]];
  const file = shop({ name: "quarterly.out", render: name, folder: "/home/acme-private" });
  await open(page, site.url, { ...file, content: `Dear colleague, have a look.\n${file.content}` });
  const secrets = [...paths, name, "text.c"];
  /** @type {(item: string, redact: string) => Promise<{path: string, found: string[]}>} */
  async function save(item, redact) {
    const path = await exported(page, item, redact);
    const text = path + (await contents(path));
    return { path, found: secrets.filter((secret) => text.includes(secret)) };
  }
  await page.getByRole("searchbox").pressSequentially(name);
  await ready(page);
  expect((await save("Save report", "Nothing")).found).toEqual(secrets);
  expect((await save("Save report", "Paths")).found).toEqual([name, "text.c"]);
  for (const item of ["JSON", "CSV", "SVG", "DOT", "Callgrind", "Folded stacks", "pprof"]) {
    expect((await save(item, "Paths and names")).found, item).toEqual([]);
  }
  const { path, found } = await save("Save report", "Paths and names");
  expect(found).toEqual([]);

  await visit(page, pathToFileURL(path).href);
  await expect(names(page)).toHaveCount(4);
  const pseudonyms = await names(page).allTextContents();
  await expectColumn(
    page,
    "Self",
    Object.fromEntries(Object.values(SHOP_SELF).map((cost, index) => [pseudonyms[index], cost])),
  );
});

test("source enters a report only when asked for", async ({ page, site }) => {
  await open(page, site.url, shop());
  await showView(page, "Source");
  await drop(page, { name: "text.c", content: "{\n  trade_secret();\n}\n" });
  await button(page, "text.c").click();
  await expect(table(page, "Lines")).toContainText("trade_secret");
  expect((await contents(await exported(page, "Save report"))).includes("trade_secret")).toBe(false);
  await button(page, "Export").click();
  await page.getByLabel("Include source").check();
  await page.keyboard.press("Escape");
  await visit(page, pathToFileURL(await exported(page, "Save report")).href);
  await expect(table(page, "Lines")).toContainText("trade_secret");
});

test("a link opens a published profile, and Copy link adds the view", async ({ page, context, site }) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  site.extra.set("runs/shop.out", shop().content);
  const published = `${site.url}#profile=runs/shop.out`;
  await visit(page, published);
  await choose(page, "parse");
  await showView(page, "Treemap");
  await button(page, "Export").click();
  await button(page, "Copy link").click();
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toContain("#profile=");
  expect(page.url()).toBe(published);

  const link = await page.evaluate(() => navigator.clipboard.readText());
  const reader = await context.newPage();
  await visit(reader, link);
  await expectColumn(reader, "Self", SHOP_SELF);
  await expect(selection(reader)).toHaveText("parse");
  await expect(reader.getByRole("tabpanel", { name: "Treemap" })).toBeVisible();
});

test("a link that leads to no profile says why", async ({ page, site }) => {
  site.extra.set("sign-in", "<!DOCTYPE html><title>Sign in</title>");
  const otherOrigin = site.url.replace("127.0.0.1", "localhost");
  for (const [path, reason] of Object.entries({
    missing: "404",
    "sign-in": "HTML page",
    [otherOrigin]: "another origin",
  })) {
    await visit(page, `${site.url}#profile=${path}`);
    await expect(page.getByRole("alert")).toContainText(reason);
    await expect(profileTabs(page)).toHaveCount(0);
  }
});
