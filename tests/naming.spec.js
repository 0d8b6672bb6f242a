// Each figure and each line of source belongs to what the page says it belongs to.

import { pathToFileURL } from "node:url";
import { drop, expect, pick, ready, started, test, visit } from "./support/index.js";
import { shop } from "./support/profiles.js";
import { button, choose, expectColumn, exported, names, open, showView, table } from "./support/viewer.js";

const THREADS = {
  name: "threads.out",
  content: "thread: 1\nevents: Ir\nfn=main\n1 700\ntotals: 700\nthread: 2\nevents: Ir\nfn=work\n1 300\ntotals: 300\n",
};

const eventLabel = (page) => page.getByLabel("Event").locator("option:checked");

async function compare(page, site, before, after) {
  await open(page, site.url, before, after);
  await button(page, "Compare these two").click();
  await expect(page.locator(".verdict")).toContainText("The total");
}

test("the header, the facts and the baseline follow the chosen thread", async ({ page, site }) => {
  await compare(page, site, THREADS, THREADS);
  await expect(eventLabel(page)).toContainText("· 1,000");
  await page.getByRole("checkbox", { name: "Thread 1" }).uncheck();
  await expect(eventLabel(page)).toContainText("· 300");
  await expect(page.locator(".verdict")).toContainText("The total is unchanged at 300.");
  await expect(page.getByRole("checkbox", { name: "Thread 2" })).toBeDisabled();
  await button(page, "View").click();
  await button(page.locator(".menu-items"), "About this profile").click();
  await expect(page.getByRole("dialog")).toContainText("Totals are ofThread 2Instructions (Ir)300");
});

test("after a swap, the header and Source show the run that is named After", async ({ page, site }) => {
  await compare(page, site, shop(), shop({ name: "faster.out", renderCost: 190 }));
  await showView(page, "Source");
  await expect(eventLabel(page)).toContainText("· 500");
  await expectColumn(page, "Self", { 2: "100 (20.00%)" }, "Lines");
  await button(page, "Swap").click();
  await expect(page.locator(".verdict-bar")).toContainText("After: shop.out");
  await expect(eventLabel(page)).toContainText("· 1,000");
  await expectColumn(page, "Self", { 2: "600 (60.00%)" }, "Lines");
});

test("a cut baseline is named beside the verdict", async ({ page, site }) => {
  const { content } = shop();
  await compare(page, site, { name: "cut.out", content: content.slice(0, content.indexOf("calls=6") + 4) }, shop());
  await expect(page.locator(".verdict")).toContainText("The earlier run is incomplete");
  await expect(page.locator(".functions .notice").first()).toContainText(/^Before: .*cut off/);
});

test("a source file that might be a namesake is asked about, and the answer can be changed", async ({ page, site }) => {
  await open(page, site.url, shop());
  await showView(page, "Source");
  const question = page.locator(".notice", { hasText: "Which file is /build/shop/src/output/text.c?" });
  await drop(page, { name: "text.c", content: "" });
  await expect(question).toBeVisible();
  await button(question, "text.c").click();
  await expect(page.getByText("ends before lines that have costs")).toBeVisible();
  await drop(page, { name: "text.c", content: "void render() {\n  draw();\n  malloc(1);\n" });
  await button(question, "text.c (2)").click();
  await expect(table(page, "Lines")).toContainText("draw();");
  await expect(page.getByText("ends before lines that have costs")).toHaveCount(0);
  await choose(page, "parse");
  await expect(page.getByText("Which file is /build/shop/src/input/text.c?")).toBeVisible();
  await expect(table(page, "Lines")).not.toContainText("draw();");
  await choose(page, "render");
  await button(question, "None of these").click();
  await expect(table(page, "Lines")).not.toContainText("draw();");
});

test("each of several close dots of the heap's chart opens its own snapshot", async ({ page, site }) => {
  const snapshot = (number, time, bytes, hasTree) =>
    `snapshot=${number}\ntime=${time}\nmem_heap_B=${bytes}\nmem_heap_extra_B=0\nmem_stacks_B=0\n` +
    (hasTree
      ? `heap_tree=detailed\nn1: ${bytes} (heap allocation functions)\n n0: ${bytes} 0x1: grow (a.c:1)\n`
      : "heap_tree=empty\n");
  const snapshots = [
    [0, 0, false],
    [500, 100, true],
    [504, 110, true],
    [504, 600, true],
    [1000, 900, true],
  ];
  const content = `desc: (none)\ncmd: ./a\ntime_unit: i\n${snapshots.map((each, number) => snapshot(number, ...each)).join("")}`;
  await open(page, site.url, { name: "massif.out", content });
  for (const [dot, bytes] of [100, 110, 600].entries()) {
    const { x, y, width, height } = await page.locator(".timeline .dot").nth(dot).boundingBox();
    await page.mouse.click(x + width / 2, y + height / 2);
    await expect(page.locator(".chip")).toContainText(`Snapshot ${dot + 1}`);
    await expect(eventLabel(page)).toContainText(`· ${bytes} B`);
  }
  await expect(page.getByLabel("Snapshot", { exact: true }).locator("option")).toHaveText([
    /size only$/,
    /1$/,
    /2$/,
    /3$/,
    /4/,
  ]);
});

test("a link that is followed again shows the file as it is now", async ({ page, site }) => {
  const follow = (rest) =>
    page.evaluate((href) => Object.assign(document.createElement("a"), { href }).click(), `#profile=run.out${rest}`);
  site.extra.set("run.out", shop().content);
  await visit(page, `${site.url}#profile=run.out`);
  await expectColumn(page, "Self", { render: 690 });
  for (const [renderCost, rest] of [
    [190, ""],
    [390, "&view=flame"],
  ]) {
    site.extra.set("run.out", shop({ renderCost }).content);
    await follow(rest);
    await expectColumn(page, "Self", { render: renderCost });
  }
  await expect(page.locator(".profile-tab > button:first-child")).toHaveText(["run.out"]);
  await follow("&view=tree");
  await expect(page.getByRole("tabpanel", { name: "Call tree" })).toBeVisible();
  await ready(page);
  await page.goBack();
  await expect(page.getByRole("tabpanel", { name: "Flame graph" })).toBeVisible();
  site.extra.set("run.out", "");
  await follow("");
  await expect(page.getByRole("alert")).toContainText("The file is empty");
  await expectColumn(page, "Self", { render: 390 });

  await button(page, "Export").click();
  await page.getByRole("radio", { name: "Paths", exact: true }).check();
  await button(page, "Copy link").click();
  await expect(page.getByRole("status")).toContainText("No link was copied");
});

test("a report of a comparison keeps the names of its runs, each sort and unseen source", async ({ page, site }) => {
  await compare(page, site, shop(), shop({ name: "faster.out", renderCost: 190 }));
  await showView(page, "Source");
  await drop(page, { name: "malloc.c", content: "void *malloc(size_t unseen) {\n" });
  await choose(page, "main");
  await button(table(page, "Callees"), "Callees").click();
  await expect(names(page, "Callees")).toHaveText(["parse", "render"]);
  await button(page, "Export").click();
  await page.getByLabel("Include source").check();
  await page.keyboard.press("Escape");
  await page.goto(pathToFileURL(await exported(page, "Save report")).href);
  await started(page);
  await expect(page.locator(".verdict-bar")).toContainText("Before: shop.out · After: faster.out");
  await expect(names(page, "Callees")).toHaveText(["parse", "render"]);
  await choose(page, "malloc");
  await expect(table(page, "Lines")).toContainText("size_t unseen");
  await button(page, "Stop comparing").click();
  await expectColumn(page, "Self", { render: 190 });
  await page.goBack();
  await expect(page.locator(".verdict")).toContainText("1,000 → 500");
});

test("the Export menu says that conversions apply hiding", async ({ page, site }) => {
  await visit(page, site.url);
  await pick(page, shop());
  await ready(page);
  await page.keyboard.press("x");
  await button(page, "Export").click();
  await expect(page.getByRole("group", { name: "Download the profile after hiding and focus" })).toBeVisible();
});
