// perf.data, and executables that are added to a profile. The right values are counted in the text of `perf script`.

import { copyFile, mkdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { SINGLE_FILE, drop, expect, fixture, ready, scratchFolder, test, visit } from "./support/index.js";
import {
  button,
  choose,
  expectColumn,
  exported,
  filterBox,
  open,
  profileTabs,
  row,
  selection,
  showView,
  table,
} from "./support/viewer.js";

const RECORDING = fixture("perf_data/dwarf.data");
const kiln = (/** @type {string} */ name) => fixture(`perf_data/src/${name}`);
const SCRIPT = await readFile(kiln("dwarf.txt"), "utf8");
const samplesIn = (/** @type {string} */ name) =>
  SCRIPT.split("\n\n").filter((sample) => sample.includes(` ${name}+`)).length;

/** @param {import("@playwright/test").Page} page */
async function countSamples(page) {
  await page.getByRole("combobox", { name: "Event" }).selectOption("samples");
  await ready(page);
}

/** @param {import("@playwright/test").Page} page */
async function showInstructions(page) {
  await showView(page, "Source");
  await button(page, "Instructions").click();
  await ready(page);
}

for (const build of ["hosted", "single file"]) {
  test(`a recording that comes with its binaries opens with their names (${build})`, async ({ page, site }) => {
    await open(page, build === "hosted" ? site.url : SINGLE_FILE, kiln("kiln"), RECORDING, kiln("libglaze.so"));
    await expect(page.getByRole("status")).toHaveText("Matched by build id: kiln, libglaze.so.");
    await countSamples(page);
    await expectColumn(page, "Inclusive", {
      stir: samplesIn("stir"),
      glaze: samplesIn("glaze"),
      main: samplesIn("main"),
    });
    await expect(profileTabs(page)).toHaveCount(1);
    await expect(page.locator(".banner.wanted")).toHaveCount(0);
  });
}

test("alone it asks for files, and the view stays as they come, also for Back", async ({ page, site }) => {
  await open(page, site.url, RECORDING);
  await expect(page.locator(".banner.wanted")).toContainText(/add libglaze\.so \(.*kiln \(/);
  await drop(page, kiln("kiln"));
  await expect(page.locator(".banner.wanted")).toContainText(/add libglaze\.so/);
  await countSamples(page);
  await choose(page, "coat");
  await page.keyboard.press("x");
  await expect(row(page, "coat")).toHaveCount(0);
  await choose(page, "fire");
  await showView(page, "Call tree");
  await drop(page, kiln("libglaze.so"));
  await expectColumn(page, "Inclusive", { glaze: samplesIn("glaze") });
  await expect(selection(page)).toContainText("fire");
  await expect(page.getByRole("tabpanel", { name: "Call tree" })).toBeVisible();
  await expect(row(page, "coat")).toHaveCount(0);
  for (let step = 0; step < 3; step++) await page.goBack();
  await expect(selection(page)).toContainText("coat");
});

test("no link is copied once an executable was added, since it would open without the names", async ({
  page,
  site,
}) => {
  site.extra.set("pipe.data", await readFile(fixture("perf_data/pipe.data")));
  await visit(page, `${site.url}#profile=pipe.data`);
  await ready(page);
  await drop(page, kiln("kiln"));
  await choose(page, "fire");
  await button(page, "Export").click();
  await button(page, "Copy link").click();
  await expect(page.getByText("use Save report")).toBeVisible();
});

test("an executable names both runs of a comparison", async ({ page, site }) => {
  const content = await readFile(fixture("perf_data/pipe.data"));
  await open(page, site.url, { name: "old.data", content }, { name: "new.data", content });
  await button(page, "Compare these two").click();
  await expect(page.locator(".verdict")).toContainText("unchanged");
  await drop(page, kiln("kiln"));
  await filterBox(page).fill("fire");
  await expect(row(page, "fire")).toHaveCount(1);
  await expect(row(page, "fire").locator(".badge")).toHaveCount(0);
});

test("the folder of a recording is searched for its binaries, and opens no second tab", async ({ page, site }) => {
  const folder = await scratchFolder();
  await copyFile(RECORDING, join(folder, "perf.data"));
  for (const name of ["kiln", "libglaze.so", "kiln.c", "dwarf.txt"]) await copyFile(kiln(name), join(folder, name));
  await open(page, site.url, join(folder, "perf.data"));
  await drop(page, folder);
  await choose(page, "stir");
  await expect(profileTabs(page)).toHaveCount(1);
  await showView(page, "Source");
  await expect(table(page, "Lines")).toContainText("clay * 1103515245");
});

test("a source file that is dropped with a recording and its executable is the source", async ({ page, site }) => {
  await open(page, site.url, kiln("kiln.c"), RECORDING, kiln("kiln"));
  await choose(page, "stir");
  await showView(page, "Source");
  await expect(table(page, "Lines")).toContainText("clay * 1103515245");
  await expect(page.getByRole("alert")).toHaveCount(0);
});

test("of namesakes in a folder, the one is taken whose path is most like the recorded one", async ({ page, site }) => {
  const folder = await scratchFolder();
  for (const [path, source] of [
    ["a", "other/kiln"],
    ["kiln", "kiln"],
    ["z", "other/kiln"],
  ]) {
    await mkdir(join(folder, path));
    await copyFile(kiln(source), join(folder, path, "kiln"));
  }
  await open(page, site.url, fixture("perf_data/pipe.data"));
  await drop(page, folder);
  await expect(page.getByRole("status")).toHaveText("Matched by name only: kiln.");
  await expect(page.locator(".banner.wanted")).not.toContainText("recorded build");
});

test("each of three executables of one name gets its own answer, and the one that fits stays", async ({
  page,
  site,
}) => {
  await open(page, site.url, fixture("perf_data/pipe.data"));
  await drop(page, kiln("other/kiln"));
  await expect(page.getByRole("status")).toContainText("most likely another build: kiln");
  await ready(page);
  await drop(page, kiln("kiln"));
  await expect(page.getByRole("status")).toContainText("This kiln is now used in place of the one");
  await ready(page);
  const rows = await table(page).locator(".body").innerText();
  await drop(page, kiln("other/kiln"));
  await expect(page.getByRole("alert")).toContainText("the one that you added before stays in use");
  await ready(page);
  expect(await table(page).locator(".body").innerText()).toBe(rows);
});

test("a companion that has changed on disk is named when the profile is read again", async ({ page, site }) => {
  const library = join(await scratchFolder(), "libglaze.so");
  await copyFile(kiln("libglaze.so"), library);
  await open(page, site.url, RECORDING, library);
  await copyFile(kiln("ash"), library);
  await drop(page, kiln("kiln"));
  await expect(page.getByRole("alert")).toContainText(/libglaze.so was left out.*changed/);
});

test("another build is refused, and the profile stays", async ({ page, site }) => {
  await open(page, site.url, RECORDING);
  await drop(page, kiln("other/kiln"));
  await expect(page.getByRole("alert")).toContainText("not the build that was recorded");
  await expect(page.locator(".banner.wanted")).toContainText("the recorded build of kiln");
  await drop(page, { name: "kiln.exe", content: "MZ\0\0\0\0\0\0" });
  await expect(page.getByRole("alert")).toContainText("damaged or cut off");
  await expect(profileTabs(page)).toHaveCount(1);
});

test("inlined code goes to its host at the user's wish, while a comparison goes on", async ({ page, site }) => {
  await open(page, site.url, kiln("dwarf-no-inline.txt"), RECORDING, kiln("kiln"), kiln("libglaze.so"));
  await button(page, "Compare these two").click();
  await expect(page.locator(".findings")).toContainText("stir");
  await button(page, "View").click();
  await page.getByRole("checkbox", { name: "Inlined code under its own name" }).click();
  await expect(page.locator(".verdict")).toContainText("No function changed");
});

test("a recording and its copy stay alike as executables are added and inlining is switched", async ({
  page,
  site,
}) => {
  await open(page, site.url, RECORDING, { name: "copy.data", content: await readFile(RECORDING) });
  await button(page, "Compare these two").click();
  await expect(page.locator(".verdict")).toContainText("No function changed");
  await drop(page, kiln("kiln"), kiln("libglaze.so"));
  await expect(page.getByText(/^For (dwarf|copy)\.data: Matched by build id/)).toHaveCount(2);
  await expect(page.locator(".verdict")).toContainText("No function changed");
  await filterBox(page).fill("stir");
  await expect(row(page, "stir")).toBeVisible();
  await button(page, "View").click();
  await page.getByRole("checkbox", { name: "Inlined code under its own name" }).click();
  await expect(table(page).locator("..")).toContainText("No function matches");
  await expect(page.locator(".verdict")).toContainText("No function changed");
});

test("instructions show in either syntax, and reach a report only if asked for and not redacted", async ({
  page,
  site,
  context,
}) => {
  await open(page, site.url, kiln("kiln.callgrind.gz"));
  await choose(page, "coat");
  await showInstructions(page);
  await expect(page.getByText("Add the executable or library")).toBeVisible();
  await drop(page, kiln("kiln"));
  const listing = table(page, "Instructions");
  await expect(listing).toContainText(/imul +\$0x41c64e6d,%e/);
  await expect(listing.locator(".jumps .backward").first()).toBeAttached();
  await button(page, "Intel").click();
  await expect(listing).toContainText(/imul +e.*,0x41c64e6d/);
  await button(page, "AT&T").click();

  const reported = async (/** @type {string} */ redact) => {
    const report = await context.newPage();
    await visit(report, pathToFileURL(await exported(page, "Save report", redact)).href);
    await ready(report);
    await expect(table(report, "Instructions")).toContainText("0x3f0");
    return table(report, "Instructions");
  };
  await expect(await reported("Nothing")).not.toContainText("imul");
  await button(page, "Export").click();
  await page.getByRole("checkbox", { name: "Include disassembly" }).check();
  await page.keyboard.press("Escape");
  await expect(await reported("Nothing")).toContainText("imul");
  await expect(await reported("Paths")).not.toContainText("imul");
});

test("a source map that came first is applied to the profile that follows", async ({ page, site }) => {
  await visit(page, site.url);
  await drop(page, fixture("cpuprofile/src/mapped/loom.js.map"));
  await expect(page.getByRole("alert")).toContainText("This is a source map");
  await drop(page, fixture("cpuprofile/src/mapped/loom.cpuprofile"));
  await expect(row(page, "twistThread")).toContainText("weave.ts");
});
