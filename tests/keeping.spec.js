// Nothing that the user has done is lost: not by Back, a notice, a refused file or another tab.

import { mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { drop, expect, fixture, pick, ready, scratchFolder, test, visit } from "./support/index.js";
import { PROSE, SHOP_SELF, STACKS, numbered, shop } from "./support/profiles.js";
import {
  button,
  choose,
  expectColumn,
  filterBox,
  hide,
  inChart,
  names,
  open,
  profileTabs,
  row,
  selection,
  showView,
  table,
} from "./support/viewer.js";

const PICTURE = { name: "photo.png", content: Uint8Array.from([0x89, 0x50, 0x4e, 0x47, 13, 10, 26, 10, 0, 0, 0, 13]) };

/** All that tells one view from another. */
async function seen(page) {
  await ready(page);
  return {
    tab: await page.locator(".profile-tab [aria-current]").textContent(),
    event: await page.getByLabel("Event").inputValue(),
    view: await page.getByRole("tab", { selected: true }).textContent(),
    filter: await filterBox(page).inputValue(),
    rows: await table(page).locator(".row").allTextContents(),
    texts: await page.locator(".chips, .crumbs, .verdict-bar, .selection h2").allTextContents(),
  };
}

test("every change of the view is a step of Back and Forward", async ({ page, site }) => {
  await open(page, site.url, shop());
  const changes = [
    () => choose(page, "malloc"),
    () => hide(page, "function"),
    () => page.getByLabel("Event").selectOption("Dr"),
    () => button(page, "Focus").click(),
    () => page.keyboard.press("Escape"),
    () => showView(page, "Flame graph"),
    async () => page.mouse.click(...(await inChart(page, 0.9, 1))),
    async () => page.mouse.dblclick(...(await inChart(page, 0.9, 1))),
    () => button(table(page), "Inclusive").click(),
    () => filterBox(page).pressSequentially("rend"),
    () => page.keyboard.press("Escape"),
    () => page.getByLabel("Group", { exact: true }).selectOption("file"),
    () => pick(page, shop({ name: "faster.out", renderCost: 190 })),
    async () => {
      await button(page, "Compare").click();
      await button(page.locator(".menu-items"), "shop.out").click();
    },
    () => button(page, "Swap").click(),
    () => button(page, "Stop comparing").click(),
    () => profileTabs(page).first().click(),
  ];
  const views = [await seen(page)];
  for (const change of changes) {
    await change();
    await expect.poll(() => seen(page)).not.toEqual(views.at(-1));
    views.push(await seen(page));
  }
  for (const view of views.slice(0, -1).reverse()) {
    await page.goBack();
    await expect.poll(() => seen(page)).toEqual(view);
  }
  for (const view of views.slice(1)) {
    await page.goForward();
    await expect.poll(() => seen(page)).toEqual(view);
  }
});

test.describe("after a profile with three steps is closed", () => {
  test.beforeEach(async ({ page, site }) => {
    await open(page, site.url, shop());
    await choose(page, "parse");
    await pick(page, numbered(3));
    await choose(page, "f1");
    await choose(page, "f2");
    await button(page, "Close numbered.out").click();
    await expect(selection(page)).toHaveText("parse");
  });

  test("Back and Forward pass over its steps", async ({ page }) => {
    await page.goBack();
    await expect(selection(page)).toHaveText("render");
    await page.goForward();
    await expect(selection(page)).toHaveText("parse");
  });

  test("one press of Back for each step, the closed ones too, stays on the page", async ({ page }) => {
    for (let step = 0; step < 4; step++) await page.goBack();
    await expect(selection(page)).toHaveText("render");
    await page.goForward();
    await expect(selection(page)).toHaveText("parse");
  });
});

test.describe("with links followed within the page", () => {
  async function expectLink(page, site, name) {
    await expect(page.locator(".profile-tab [aria-current]")).toContainText(name);
    await ready(page);
    await expect(page).toHaveURL(`${site.url}#profile=${name}`);
  }

  async function follow(page, site, name) {
    await page.goto(`${site.url}#profile=${name}`);
    await expectLink(page, site, name);
  }

  test.beforeEach(async ({ page, site }) => {
    for (const name of ["a.out", "b.out", "c.out"]) site.extra.set(name, { body: shop().content });
    await follow(page, site, "a.out");
    await choose(page, "parse");
    await choose(page, "malloc");
    await follow(page, site, "b.out");
  });

  test("a link to the present address is no further step", async ({ page, site }) => {
    site.extra.set("b.out", { body: shop({ renderCost: 190 }).content });
    await page.evaluate(() => Object.assign(document.createElement("a"), { href: location.href }).click());
    await expectColumn(page, "Self", { render: 190 });
    await page.goBack();
    await expect(selection(page)).toHaveText("malloc");
  });

  test("after a reload, Back and Forward keep their directions and each entry its link", async ({ page, site }) => {
    await page.reload();
    await expectLink(page, site, "b.out");
    await page.goBack();
    await expectLink(page, site, "a.out");
    await page.goForward();
    await expectLink(page, site, "b.out");
    await choose(page, "parse");
    await page.goBack();
    await expect(selection(page)).toHaveText("render");
    await page.goBack();
    await expectLink(page, site, "a.out");
  });

  test("Back past a closed link restores the address of what it shows", async ({ page, site }) => {
    await follow(page, site, "c.out");
    await button(page, "Close b.out").click();
    await page.goBack();
    await expect(selection(page)).toHaveText("malloc");
    await expect(page).toHaveURL(`${site.url}#profile=a.out`);
  });
});

test("leaving asks first only if text was pasted", async ({ page, site }) => {
  const asks = () => page.evaluate(() => !dispatchEvent(new Event("beforeunload", { cancelable: true })));
  await visit(page, site.url);
  await page.getByLabel("Paste a profile").pressSequentially("ma");
  await expect(page.getByRole("alert")).toHaveCount(0);
  await page.getByLabel("Paste a profile").clear();
  // A touch keyboard inserts the clipboard's text, and there is no paste event.
  await page.keyboard.insertText("main;work 7");
  await expectColumn(page, "Self", { work: 7 });
  expect(await asks()).toBe(true);
  await pick(page, shop());
  await button(page, "Close Pasted text").click();
  await ready(page);
  expect(await asks()).toBe(false);
});

test("an expression can be typed key by key, through states in which it is faulty", async ({ page, site }) => {
  await open(page, site.url, shop());
  await button(page, "Regular expression").click();
  await filterBox(page).click();
  for (const key of "^(malloc|fix|main)$") {
    await page.keyboard.press(key);
    await ready(page);
    await expect(filterBox(page)).toBeFocused();
  }
  await expect(names(page)).toHaveText(["malloc", "main"]);
  await expect(page.locator(".chip")).toHaveCount(0);
});

test("a new filter takes the place of one that would take very long", async ({ page, site }) => {
  const name = (index) => `f${index}${"<a".repeat(1500)}${">".repeat(1500)}`;
  const functions = Array.from({ length: 20_000 }, (_, index) => `fn=${name(index)}\n1 ${index + 1}\n`);
  await open(page, site.url, { name: "templates.out", content: `events: Ir\n${functions.join("")}fn=needle\n1 1\n` });
  await button(page, "Regular expression").click();
  await filterBox(page).click();
  // Run to its end, this would outlast the test many times over.
  await page.keyboard.insertText("(.*<.*){300}zz");
  await expect(page.locator("section.functions[data-busy]")).toBeAttached();
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.type("needle");
  await expect(names(page)).toHaveText(["needle"]);
});

test("a refused file, a notice and another tab leave scroll, columns and zoom as they were", async ({ page, site }) => {
  const calls = Array.from({ length: 300 }, (_, index) => `cfn=f${index + 1}\ncalls=1 1\n1 ${index + 1}\n`);
  const profile = numbered(300);
  await open(page, site.url, { ...profile, content: `${profile.content}fn=main\n${calls.join("")}` });
  await page
    .locator(".functions .table-foot")
    .getByRole("button", { name: /more column/ })
    .click();
  await table(page).evaluate((grid) => grid.scrollTo(0, 2400));
  await page.locator(".canvas").hover();
  await page.mouse.wheel(0, -400);
  const stage = page.locator("svg.picture > g");
  await expect(stage).not.toHaveAttribute("transform", /scale\((1\.15|1|0\.\d+)\)/);
  const positions = async () => {
    await ready(page);
    return {
      top: await table(page).evaluate((grid) => grid.scrollTop),
      columns: await table(page).getByRole("columnheader").allTextContents(),
      camera: await stage.getAttribute("transform"),
    };
  };
  const before = await positions();
  expect(before.top).toBe(2400);

  await drop(page, PICTURE);
  await expect(page.getByRole("alert")).toContainText("This is a picture");
  await expect(table(page)).toBeVisible();
  await button(page, "Dismiss").click();
  await expect.poll(positions).toEqual(before);
  await showView(page, "Treemap");
  await showView(page, "Call graph");
  await expect.poll(positions).toEqual(before);
  await pick(page, shop());
  await expect(selection(page)).toHaveText("render");
  await profileTabs(page).first().click();
  await expect.poll(positions).toEqual(before);
  await expect(row(page, "f195")).toBeInViewport();
});

test.describe("a gmon.out", () => {
  const [gmon, right, wrong] = ["pie.gmon.out", "src/pie", "src/no-pie"].map((name) => fixture(`gmon/${name}`));

  for (const [order, files] of Object.entries({ "comes first": [gmon, wrong], "comes second": [wrong, gmon] })) {
    test(`waits for the right program if it ${order}`, async ({ page, site }) => {
      await visit(page, site.url);
      await pick(page, files[0]);
      await expect(page.getByRole("alert")).toContainText("Add the");
      await pick(page, files[1]);
      await expect(page.getByRole("alert")).toContainText("pie.gmon.out: It cannot be read with no-pie.");
      await pick(page, right);
      await ready(page);
      await expect(profileTabs(page)).toHaveText(["pie.gmon.out"]);
      await expect(page.getByRole("status")).toHaveText("Matched by its addresses: pie.");
    });
  }

  for (const objects of [2, 20]) {
    test(`opens from a build folder with ${objects} object files`, async ({ page, site }) => {
      const folder = join(await scratchFolder(), "build");
      const object = await readFile(wrong);
      // The type of an ELF file is at byte 16, and 1 is an object file.
      object[16] = 1;
      const files = {
        Makefile: "all: pie\n\tcc -pg -o pie pie.c\n",
        "pie.c": "int main() {}\n",
        "gmon.out": await readFile(gmon),
        other: await readFile(wrong),
        pie: await readFile(right),
        ...Object.fromEntries(Array.from({ length: objects }, (_, index) => [`part${index}.o`, object])),
      };
      await mkdir(folder);
      for (const [name, content] of Object.entries(files)) await writeFile(join(folder, name), content);
      await visit(page, site.url);
      await drop(page, folder);
      await expect(page.getByRole("status")).toContainText([`Left out ${objects + 1} files without a profile`]);
      await ready(page);
      await expect(profileTabs(page)).toHaveText(["gmon.out"]);
      await expect(page.getByRole("alert")).toHaveCount(0);
    });
  }
});

test.describe("tabs", () => {
  test("namesakes are told apart, and closing one returns to the last that was seen", async ({ page, site }) => {
    await page.setViewportSize({ width: 800, height: 700 });
    await open(page, site.url, shop());
    // Three at once would share a tab, as a series.
    for (const count of [3, 5]) {
      await pick(page, shop(), shop());
      await expect(profileTabs(page)).toHaveCount(count);
    }
    await pick(page, shop(), STACKS);
    await expect(profileTabs(page)).toHaveText([
      "shop.out",
      ...[2, 3, 4, 5, 6].map((n) => `shop.out (${n})`),
      STACKS.name,
    ]);
    await profileTabs(page).first().click();
    await pick(page, numbered(3));
    const current = page.locator(".profile-tab [aria-current]");
    await expect(current).toHaveText("numbered.out");
    await expect(current).toBeInViewport({ ratio: 0.95 });
    await button(page, "Close numbered.out").click();
    await expect(current).toHaveText("shop.out");
    await expect(current).toBeInViewport({ ratio: 0.95 });
  });

  test("runs of one name in two folders go by their folders", async ({ page, site }) => {
    const root = await scratchFolder();
    for (const run of ["old", "new"]) {
      await mkdir(join(root, run));
      await writeFile(join(root, run, "shop.out"), shop().content);
    }
    await visit(page, site.url);
    await drop(page, join(root, "old"), join(root, "new"));
    await expect(profileTabs(page)).toHaveText(["old/shop.out", "new/shop.out"]);
  });

  test("files that name no program are not said to be of one", async ({ page, site }) => {
    await open(page, site.url, STACKS, { name: "other.folded", content: "boot;serve 5\nboot;log 2\n" });
    await expect(page.locator(".offer > span")).toHaveText("Two profiles were opened together.");
  });
});

test("with Source open, a damaged profile is an error and only other text is source", async ({ page, site }) => {
  await open(page, site.url, shop());
  await showView(page, "Source");
  await drop(page, { name: "broken.out", content: "events: Ir\nfn=a\n1 2x\n" });
  await expect(page.getByRole("alert")).toContainText("broken.out: Line 3");
  await drop(page, PROSE);
  await expect(page.getByRole("status")).toContainText("taken as a source file");
  await expectColumn(page, "Self", SHOP_SELF);
});

test("x hides the group at the cursor, never a function that the table does not list", async ({ page, site }) => {
  await open(page, site.url, shop());
  await page.getByLabel("Group", { exact: true }).selectOption("object");
  await choose(page, "libc.so.6");
  await page.keyboard.press("x");
  await expect(page.locator(".chip")).toHaveText(["Hidden: libc.so.6×"]);
  await page.goBack();
  await page.goBack();
  await expect(names(page)).toHaveText(["shop", "libc.so.6"]);
  await table(page).press("End");
  await page.keyboard.press("x");
  await expect(page.locator(".chip")).toHaveText(["Hidden: libc.so.6×"]);
});

test.describe("on a phone", () => {
  test.use({ viewport: { width: 390, height: 700 }, hasTouch: true, isMobile: true });

  test("a swipe over the graph scrolls on to the details", async ({ page, site }) => {
    await open(page, site.url, shop());
    await page.getByRole("tablist").evaluate((tabs) => tabs.scrollIntoView());
    const devtools = await page.context().newCDPSession(page);
    const { x, y, width } = await page.locator(".canvas").boundingBox();
    await expect(table(page, "Callees")).not.toBeInViewport();
    for (let swipe = 0; swipe < 2; swipe++) {
      const at = (step) => [{ x: x + width / 2, y: y + 220 - 20 * step }];
      await devtools.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: at(0) });
      for (let step = 1; step <= 10; step++) {
        await devtools.send("Input.dispatchTouchEvent", { type: "touchMove", touchPoints: at(step) });
      }
      await devtools.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
    }
    await expect(selection(page)).toBeInViewport();
  });
});
