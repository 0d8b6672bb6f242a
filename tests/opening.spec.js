// The ways in which a profile comes in, good or bad.

import { gzipSync } from "node:zlib";
import { drop, expect, fixture, pick, ready, test, visit } from "./support/index.js";
import { PROSE, SHOP_SELF, shop } from "./support/profiles.js";
import {
  VIEWS,
  button,
  expectColumn,
  names,
  inChart,
  open,
  profileTabs,
  selection,
  showView,
} from "./support/viewer.js";

test("a dropped file shows its table and graph", async ({ page, site }) => {
  await visit(page, site.url);
  await drop(page, fixture("callgrind/basic.callgrind"));
  await expectColumn(page, "Inclusive", { find: 559_051, execute: 1_177_331 });
  await expect(page.getByRole("img", { name: "Call graph" })).toContainText("execute");
});

test("a chosen file is told by its content, not its name", async ({ page, site }) => {
  await visit(page, site.url);
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), button(page, "Choose files").click()]);
  await chooser.setFiles({ name: "photo.png", mimeType: "image/png", buffer: gzipSync(shop().content) });
  await expectColumn(page, "Self", SHOP_SELF);
});

test("pasted text opens", async ({ page, context, site }) => {
  await context.grantPermissions(["clipboard-write"]);
  await visit(page, site.url);
  await page.evaluate((text) => navigator.clipboard.writeText(text), shop().content);
  await page.getByRole("textbox", { name: "Paste a profile" }).press("ControlOrMeta+v");
  await expectColumn(page, "Self", SHOP_SELF);
  await expect(profileTabs(page)).toHaveText(["Pasted text"]);
});

test("every example shows a table and a picture", async ({ page, site }) => {
  await visit(page, site.url);
  const languages = await page.getByRole("group", { name: "Language" }).getByRole("button").all();
  expect(languages.length).toBeGreaterThan(4);
  for (const language of languages) {
    await language.click();
    await expect(language).toHaveAttribute("aria-pressed", "true");
    await expect(page.locator(".recipes dd").first()).toBeVisible();
    const examples = await page.locator(".example").all();
    expect(examples.length).toBeGreaterThan(0);
    for (const example of examples) {
      await language.click();
      await test.step(await example.innerText(), async () => {
        await example.click();
        await ready(page);
        await expect(names(page).nth(2)).toBeVisible();
        await expect(page.locator("[role=tabpanel] [data-item]").nth(2)).toBeAttached();
        await expect(page.getByRole("alert")).toHaveCount(0);
        await visit(page, site.url);
      });
    }
  }
});

test("each tab keeps its own profile and selection", async ({ page, site }) => {
  await open(page, site.url, shop());
  await names(page).getByText("parse").click();
  await drop(page, fixture("opreport/one-line.txt"));
  await expect(selection(page)).toHaveText("scan_tokens");
  await button(page, "shop.out").click();
  await expect(selection(page)).toHaveText("parse");
  await button(page, "Close shop.out").click();
  await expectColumn(page, "Self", { scan_tokens: 120_000 });
  await button(page, "Close one-line.txt").click();
  await expect(button(page, "Choose files")).toBeVisible();
});

test("skipped lines are listed and change no number", async ({ page, site }) => {
  await open(page, site.url, { name: "mail.txt", content: `Here is the run of last night.\n${shop().content}` });
  await expectColumn(page, "Self", SHOP_SELF);
  await button(page, "1 line skipped").click();
  await expect(page.getByRole("dialog")).toContainText("Here is the run of last night.");
});

test("a cut-off file shows what it holds, with a warning", async ({ page, site }) => {
  const { content } = shop();
  await open(page, site.url, { name: "cut.out", content: content.slice(0, content.indexOf("calls=3") + 4) });
  await expectColumn(page, "Self", { render: 690, parse: 200 });
  await expect(page.locator(".functions .notice").first()).toContainText("cut");
});

test("what is no profile gets an error, and open profiles stay", async ({ page, site }) => {
  await open(page, site.url, shop());
  for (const { cause, ...file } of [
    { name: "a", content: "", cause: /empty/ },
    { name: "b", content: Buffer.from("89504e470d0a1a0a0000000d49484452", "hex"), cause: /picture|image/ },
    { name: "c", content: `PERFILE2${"\0".repeat(100)}`, cause: /perf.data is damaged/ },
    { ...PROSE, cause: /profile/ },
  ]) {
    await drop(page, file);
    await expect(page.getByRole("alert")).toContainText(`${file.name}: `);
    await expect(page.getByRole("alert")).toContainText(cause);
    await expect(profileTabs(page)).toHaveText(["shop.out"]);
    await expectColumn(page, "Self", SHOP_SELF);
  }
});

test("markup in a name stays text in every view", async ({ page, site }) => {
  const markup = "<img src=x onerror=alert(1)>";
  await open(page, site.url, shop({ name: markup, render: markup, folder: `/${markup}` }));
  await expect(selection(page)).toHaveText(markup);
  await expect(profileTabs(page)).toHaveText([markup]);
  for (const view of VIEWS) {
    await showView(page, view);
    if (view === "Call tree") await button(page, "Hottest path").click();
    if (view === "Source") await drop(page, { name: "text.c", content: `{\n${markup}\n}\n` });
    const name = page.getByRole("tabpanel").getByText(/<img src=x/);
    if (view === "Flame graph") {
      await page.mouse.move(...(await inChart(page, 0.3, 1)));
      await expect(page.getByRole("tooltip")).toContainText(markup);
    } else {
      await name.first().hover({ force: true });
    }
    await expect(page.locator("img")).toHaveCount(0);
  }
  await page.getByTitle("About this profile").click();
  await expect(page.getByRole("dialog")).toContainText(markup);
  await expect(page.locator("img")).toHaveCount(0);
});

for (const { first, second, request } of [
  { first: "gmon/pie.gmon.out", second: "gmon/src/pie", request: /executable/ },
  { first: "gmon/src/pie", second: "gmon/pie.gmon.out", request: /gmon\.out/ },
]) {
  test(`${first} asks for ${second}, and opens with it`, async ({ page, site }) => {
    await visit(page, site.url);
    await drop(page, fixture(first));
    await expect(page.getByRole("alert")).toContainText(request);
    await drop(page, fixture(second));
    await expectColumn(page, "Calls", { leaf: 10, other: 1 });
    await expect(page.getByRole("alert")).toHaveCount(0);
  });
}

test("gmon.out opens together with its executable, and not with another", async ({ page, site }) => {
  await open(page, site.url, fixture("gmon/src/pie"), fixture("gmon/pie.gmon.out"));
  await expectColumn(page, "Calls", { leaf: 10, other: 1 });
  await pick(page, fixture("gmon/no-pie.gmon.out"), fixture("gmon/src/pie"));
  await expect(page.getByRole("alert")).toContainText("no-pie.gmon.out");
  await expect(profileTabs(page)).toHaveText(["pie.gmon.out"]);
});

test("UTF-16 text opens", async ({ page, site }) => {
  await visit(page, site.url);
  const buffer = Buffer.from(`\ufeff${shop().content}`, "utf16le");
  await page.locator("input[type=file]").first().setInputFiles({ name: "wide.txt", mimeType: "text/plain", buffer });
  await expectColumn(page, "Self", SHOP_SELF);
});
