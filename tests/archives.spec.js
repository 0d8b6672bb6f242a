// An archive opens like a dropped folder.

import { execFileSync } from "node:child_process";
import { copyFile, mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { SINGLE_FILE, drop, expect, fixture, pick, ready, scratchFolder, test, visit } from "./support/index.js";
import { SHOP_SELF, shop } from "./support/profiles.js";
import { button, expectColumn, open, profileTabs, row } from "./support/viewer.js";

/** Two runs and a log, as a CI job might leave them. */
async function artifact() {
  const [root, { content }] = [await scratchFolder(), shop()];
  for (const [path, text] of Object.entries({ "1/shop.out": content, "2/shop.out": content, "build.log": "Done.\n" })) {
    await mkdir(dirname(join(root, "runs", path)), { recursive: true });
    await writeFile(join(root, "runs", path), text);
  }
  execFileSync("tar", ["-czf", "runs.tar.gz", "runs"], { cwd: root });
  return join(root, "runs.tar.gz");
}

for (const build of ["hosted", "single file"]) {
  for (const [way, give] of Object.entries({ dropped: drop, chosen: pick })) {
    test(`the profiles of a ${way} archive open as those of a folder do (${build})`, async ({ page, site }) => {
      await visit(page, build === "hosted" ? site.url : SINGLE_FILE);
      await give(page, await artifact());
      await expect(page.getByText("Left out 1 file without a profile: build.log")).toBeVisible();
      await button(page, "Merge these 2").click();
      await expectColumn(page, "Self", { render: 2 * 690, main: 2 * 10 });
      await expect(page.getByRole("alert")).toHaveCount(0);
    });
  }
}

test("a link compares the profiles of one archive with those of another", async ({ page, site }) => {
  for (const name of ["a.tgz", "b.tgz"]) site.extra.set(name, await readFile(await artifact()));
  await visit(page, `${site.url}#profile=a.tgz&baseline=b.tgz`);
  await expect(page.locator(".verdict-bar")).toContainText("Before: b.tgz · After: a.tgz");
  await expect(page.locator(".verdict")).toContainText("2,000");
  await expect(page.getByText("The 2 profiles in a.tgz are added up.")).toBeVisible();
  await expect(profileTabs(page)).toHaveText(["a.tgz", "b.tgz"]);
  await expect(page.getByRole("alert")).toHaveCount(0);
});

/** Two folders, each with one recording and a program that calls its hottest function by the folder's name. */
async function twoBuilds() {
  const root = await scratchFolder();
  const program = (await readFile(fixture("perf_data/src/kiln"))).toString("latin1");
  for (const name of ["past", "next"]) {
    await mkdir(join(root, "builds", name), { recursive: true });
    await copyFile(fixture("perf_data/pipe.data"), join(root, "builds", name, `${name}.data`));
    await writeFile(join(root, "builds", name, "kiln"), program.replaceAll("fire\0", `${name}\0`), "latin1");
    execFileSync("tar", ["-cf", `${name}.tar`, "-C", "builds", name], { cwd: root });
  }
  return root;
}

for (const given of [["builds"], ["past.tar", "next.tar"]]) {
  test(`each recording is named by the executable beside it (${given.join(", ")})`, async ({ page, site }) => {
    const root = await twoBuilds();
    await visit(page, site.url);
    await drop(page, ...given.map((name) => join(root, name)));
    for (const name of ["past", "next"]) {
      await profileTabs(page).filter({ hasText: name }).click();
      await ready(page);
      await expect(row(page, name)).toHaveCount(1);
    }
  });
}

test("each archive of a linked comparison is named by its own executable", async ({ page, site }) => {
  const root = await twoBuilds();
  for (const name of ["past.tar", "next.tar"]) site.extra.set(name, await readFile(join(root, name)));
  await visit(page, `${site.url}#profile=next.tar&baseline=past.tar`);
  await expect(page.locator(".verdict")).toBeVisible();
  for (const name of ["past", "next"]) await expect(row(page, name)).toHaveCount(1);
});

test("an archive of source files gives the source of the open profile", async ({ page, site }) => {
  const archive = join(await scratchFolder(), "source.tar");
  execFileSync("tar", ["-cf", archive, "-C", fixture("callgrind/src"), "table.c"]);
  await open(page, site.url, fixture("callgrind/basic.callgrind"));
  await drop(page, archive);
  await expect(page.getByRole("status")).toContainText("taken as a source file");
  await expect(profileTabs(page)).toHaveCount(1);
});

test("an archive that is cut off is refused, and what is open stays", async ({ page, site }) => {
  await open(page, site.url, shop());
  const whole = await readFile(await artifact());
  await drop(page, { name: "runs.tar.gz", content: whole.subarray(0, whole.length - 30) });
  await expect(page.getByRole("alert")).toContainText("damaged or cut off");
  await expectColumn(page, "Self", SHOP_SELF);
});
