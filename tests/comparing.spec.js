// Comparing two runs, and merging many.

import { copyFile, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { pathToFileURL } from "node:url";
import { drop, expect, fixture, scratchFolder, test, visit } from "./support/index.js";
import { PROSE, shop } from "./support/profiles.js";
import { button, choose, expectColumn, exported, names, open, profileTabs, row, selection } from "./support/viewer.js";

const THREADS = [1, 2, 3].map((thread) => fixture(`callgrind/threads.callgrind-0${thread}`));

test("from two dropped files to a saved comparison", async ({ page, site }) => {
  await visit(page, site.url);
  await drop(page, fixture("callgrind/basic.callgrind"), fixture("callgrind/basic-after.callgrind"));
  await button(page, "Compare these two").click();
  // The totals are 1,468,886 and 947,120, and only `find` changed.
  await expect(page.locator(".verdict")).toContainText("fell by 35.5%");
  await expect(names(page).first()).toHaveText("find");
  await expectColumn(page, "Δ self", { find: "559,051 → 37,285 (−521,766)" });

  await button(page, "Swap").click();
  await expectColumn(page, "Δ self", { find: "37,285 → 559,051 (+521,766)" });

  await visit(page, pathToFileURL(await exported(page, "Save report")).href);
  await expectColumn(page, "Δ self", { find: "37,285 → 559,051 (+521,766)" });
  await expect(page.locator(".verdict")).toContainText("55.1%");
});

test("a redacted report can stop comparing, and Back brings its baseline back", async ({ page, site }) => {
  await open(page, site.url, shop({ name: "old.out" }), shop({ name: "new.out", renderCost: 890 }));
  await button(page, "Compare these two").click();
  await visit(page, pathToFileURL(await exported(page, "Save report", "Paths")).href);
  await button(page, "Stop comparing").click();
  await expectColumn(page, "Self", { render: 890 });
  await page.goBack();
  await expectColumn(page, "Δ self", { render: "690 → 890 (+200)" });
});

test("what is hidden stays hidden when a baseline is chosen, and when it is taken away", async ({ page, site }) => {
  await open(page, site.url, shop({ name: "old.out" }), shop({ name: "new.out", renderCost: 890 }));
  await profileTabs(page).last().click();
  await choose(page, "render");
  await page.keyboard.press("x");
  await expect(row(page, "render")).toHaveCount(0);
  await button(page, "Compare these two").click();
  await expectColumn(page, "Δ self", { parse: "200 → 200 (0)" });
  await expect(row(page, "render")).toHaveCount(0);
  await button(page, "Stop comparing").click();
  await expectColumn(page, "Self", { parse: 200 });
  await expect(row(page, "render")).toHaveCount(0);
});

test("a link that names a function works for another run of the program", async ({ page, site }) => {
  site.extra.set("old.folded", "main;parse 5\nmain;render 7\n");
  site.extra.set("new.folded", "main;load 1\nmain;render 9\nmain;parse 2\n");
  for (const [file, cost] of Object.entries({ "old.folded": 7, "new.folded": 9 })) {
    await visit(page, `${site.url}#profile=${file}&select=render`);
    await expectColumn(page, "Self", { render: cost });
    await expect(selection(page)).toHaveText("render");
  }
});

test("a link carries a comparison", async ({ page, site }) => {
  site.extra.set("old.out", shop().content);
  site.extra.set("new.out", shop({ renderCost: 890, folder: "/tmp/rebuilt" }).content);
  await visit(page, `${site.url}#profile=new.out&baseline=old.out`);
  await expectColumn(page, "Δ self", { render: "690 → 890 (+200)", parse: "200 → 200 (0)" });
  await button(page, "Stop comparing").click();
  await expectColumn(page, "Self", { render: 890 });
});

test("any open profile can be the baseline, if it shares an event", async ({ page, site }) => {
  await open(page, site.url, shop({ name: "new.out", render: "draw" }), shop(), fixture("massif/thumbs.out"));
  await expect(page.locator(".profile-tab.loading")).toHaveCount(0);
  /** @param {string} name */
  async function compareWith(name) {
    await button(page, "Compare").click();
    await button(page.locator(".menu-items"), name).click();
  }
  await compareWith("thumbs.out");
  await expect(page.getByRole("alert")).toContainText("event");
  await compareWith("shop.out");
  await expectColumn(page, "Δ self", { draw: "0 → 690 (+690)", render: "690 → 0 (−690)" });
});

test("the files of three threads merge to their sum, and one can still be chosen", async ({ page, site }) => {
  await open(page, site.url, ...THREADS);
  await button(page, "Merge these 3").click();
  await expect(profileTabs(page)).toHaveCount(4);
  await expectColumn(page, "Inclusive", { count_primes: 32_155 + 182_624 });
  const filter = page.getByRole("searchbox");
  await filter.pressSequentially("main");
  await expectColumn(page, "Inclusive", { main: 4953 });
  await filter.clear();
  await button(page, "View").click();
  await page
    .getByRole("button", { name: /^Only / })
    .last()
    .click();
  await expectColumn(page, "Inclusive", { count_primes: 182_624 });
});

test("a folder's profiles open, and its bad file is named", async ({ page, site }) => {
  const folder = await scratchFolder();
  for (const path of THREADS) await copyFile(path, join(folder, basename(path)));
  await writeFile(join(folder, PROSE.name), PROSE.content);
  await visit(page, site.url);
  await drop(page, folder);
  await expect(page.getByRole("status")).toContainText(PROSE.name);
  await expect(profileTabs(page)).toHaveText(THREADS.map((path) => basename(path)));
  await expect(button(page, "Merge these 3")).toBeVisible();
});

test("many files open as one profile, without the bad one", async ({ page, site }) => {
  const requests = Array.from({ length: 20 }, (_, index) => shop({ name: `request-${index}.out` }));
  await open(page, site.url, PROSE, ...requests);
  await expectColumn(page, "Self", { render: 20 * 690, main: 20 * 10 });
  await expect(page.getByRole("alert")).toContainText(PROSE.name);
  await expect(profileTabs(page)).toHaveCount(1);
});
