// Folders that are dragged onto the page from disk.

import { mkdir, symlink, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { SINGLE_FILE, drop, expect, scratchFolder, test, visit } from "./support/index.js";
import { SHOP_SELF, shop } from "./support/profiles.js";
import { choose, expectColumn, open, showView } from "./support/viewer.js";

/** More than the hundred entries that Chromium lists at a time. */
const MANY = 130;

/** @param {Record<string, string>} files contents by path */
async function folderOf(files) {
  const root = await scratchFolder();
  for (const [path, content] of Object.entries(files)) {
    await mkdir(dirname(join(root, path)), { recursive: true });
    await writeFile(join(root, path), content);
  }
  return root;
}

/** @type {(path: (index: number) => string, content: string) => Record<string, string>} */
const many = (path, content) => Object.fromEntries(Array.from({ length: MANY }, (_, index) => [path(index), content]));

for (const build of ["hosted", "single file"]) {
  test(`every profile in a nested folder counts once (${build})`, async ({ page, site }) => {
    const { content } = shop();
    const folder = await folderOf({
      "first.out": content,
      ...many((index) => `monday/${index}.out`, content),
      "monday/night/late/first.out": content,
      ".trash/old.out": content,
    });
    await mkdir(join(folder, "empty"));
    await visit(page, build === "hosted" ? site.url : SINGLE_FILE);
    await drop(page, folder);
    await expectColumn(page, "Self", { render: (MANY + 2) * 690, main: (MANY + 2) * 10 });
    await expect(page.getByRole("alert")).toHaveCount(0);
  });

  test(`a broken link and a link in a circle do not keep a folder from opening (${build})`, async ({ page, site }) => {
    const folder = await folderOf({ "shop.out": shop().content });
    await symlink("gone.out", join(folder, "broken.out"));
    await symlink(".", join(folder, "again"));
    await visit(page, build === "hosted" ? site.url : SINGLE_FILE);
    await drop(page, folder);
    await expectColumn(page, "Self", SHOP_SELF);
    await expect(page.getByRole("button", { name: /^Close / })).toHaveCount(1);
  });
}

test("each function finds its own file in a dropped source tree", async ({ page, site }) => {
  const folder = await folderOf({
    ...many((index) => `src/input/part${index}.c`, "\n"),
    "src/input/text.c": "{\n  read_a_token();\n}\n",
    "src/output/text.c": "{\n  draw_everything();\n}\n",
  });
  await open(page, site.url, shop());
  await showView(page, "Source");
  await drop(page, folder);
  await expect(page.getByRole("tabpanel")).toContainText("draw_everything();");
  await choose(page, "parse");
  await expect(page.getByRole("tabpanel")).toContainText("read_a_token();");
});

test("an entry that cannot be read is named", async ({ page, site }) => {
  const folder = await folderOf({ "runs/gone.out": shop().content, "runs/shop.out": shop().content });
  // This is what a browser does for a file that vanishes between the listing of its folder and its own turn.
  await page.addInitScript(() => {
    const { webkitGetAsEntry } = DataTransferItem.prototype;
    DataTransferItem.prototype.webkitGetAsEntry = function () {
      const entry = webkitGetAsEntry.call(this);
      const reader = entry.createReader();
      const { readEntries } = reader;
      reader.readEntries = (give) =>
        readEntries.call(reader, (children) => {
          for (const child of children.filter(({ name }) => name === "gone.out")) {
            child.file = (_, fail) => fail(new DOMException("A file could not be found.", "NotFoundError"));
          }
          give(children);
        });
      return Object.assign(entry, { createReader: () => reader });
    };
  });
  await visit(page, site.url);
  await drop(page, join(folder, "runs"));
  await expect(page.getByRole("alert")).toContainText("runs/gone.out");
});
