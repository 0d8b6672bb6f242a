// What makes a real program readable: short names, the summary, packages, chains and room.

import { readFile } from "node:fs/promises";
import { pathToFileURL } from "node:url";
import { drop, expect, fixture, ready, test, visit } from "./support/index.js";
import { STACKS } from "./support/profiles.js";
import {
  box,
  button,
  choose,
  expectColumn,
  exported,
  filterBox,
  hide,
  names,
  open,
  selection,
  showView,
  table,
} from "./support/viewer.js";

test.describe("a program with packages", () => {
  test.beforeEach(({ page, site }) => open(page, site.url, STACKS));

  test("the summary's names are links, and Back returns", async ({ page }) => {
    const summary = page.getByRole("group", { name: "Summary" });
    await expect(summary).toContainText("Writer::write spends it in its own code");
    await summary.getByRole("link", { name: "till::save" }).click();
    await expect(selection(page)).toHaveText("till::save");
    await page.goBack();
    await expect(selection(page)).toHaveText("Lexer::scan");
  });

  test("the whole name is in the details, and can be copied", async ({ page, context }) => {
    await context.grantPermissions(["clipboard-read", "clipboard-write"]);
    await expect(page.locator(".full-name")).toHaveText("json::Lexer<u8>::scan");
    await button(page, "Copy name").click();
    await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toBe("json::Lexer<u8>::scan");
  });

  test("a package opens from the bar, and can be focused on or hidden", async ({ page }) => {
    await button(page, "json 85.0%").click();
    await expect(names(page)).toHaveText(["Lexer::scan", "Writer::write"]);
    await button(page.locator(".crumbs"), "Focus").click();
    await expect(names(page)).toHaveText(["Lexer::scan", "Writer::write", "malloc"]);
    await button(page, "Remove Focus: package json").click();
    await ready(page);
    await hide(page, "package");
    await expectColumn(page, "Self", { "pool::run": 450, "till::save": 400 });
  });

  test("what the filter finds can be hidden, also in a redacted report", async ({ page }) => {
    await filterBox(page).pressSequentially("json");
    await button(page, "Hide these functions").click();
    await expectColumn(page, "Self", { "pool::run": 450, "till::save": 400 });
    const report = await exported(page, "Save report", "Paths and names");
    expect(await readFile(report, "utf8")).not.toContain("hide-text=");
    await visit(page, pathToFileURL(report).href);
    await ready(page);
    await expect(table(page).locator(".body .row > :nth-child(2) .value")).toContainText(["450", "400", "150"]);
    await expect(filterBox(page)).toHaveAttribute("placeholder", "Filter 7 functions");
  });

  test("a chain opens on a click, and closes again", async ({ page }) => {
    await expect(box(page, "pool")).toHaveCount(0);
    const label = await page.getByText("via 3 calls").boundingBox();
    await page.mouse.click(label.x + label.width / 2, label.y + label.height / 2);
    await expect(box(page, "pool")).toHaveCount(2);
    await button(page, "Close chains").click();
    await expect(box(page, "pool")).toHaveCount(0);
  });

  test("the call tree opens below the start-up frames, and heeds the filter", async ({ page }) => {
    await showView(page, "Call tree");
    await expect(names(page, "Call tree").first()).toHaveText("till::main");
    await filterBox(page).pressSequentially("write");
    await expect(names(page, "Call tree")).toHaveText(["till::main", "till::save", "Writer::write"]);
    await button(page, "1 start-up frame").click();
    await expect(names(page, "Call tree").first()).toHaveText("_start");
  });

  test("a dragged divider and a maximised pane are remembered", async ({ page, site }) => {
    const width = async (pane) => Math.round((await page.locator(`section.${pane}`).boundingBox()).width);
    await page.getByRole("separator", { name: "Width of the tables" }).hover();
    await page.mouse.down();
    await page.mouse.move(864, 400, { steps: 4 });
    await page.mouse.up();
    await expect.poll(() => width("functions")).toBe(864);
    await button(page, "Maximise this view").click();
    await open(page, site.url, STACKS);
    expect(await width("picture")).toBe(1440);
    await expect(table(page)).toBeHidden();
    await page.keyboard.press("m");
    await expect(table(page)).toBeVisible();
    expect(await width("functions")).toBe(864);
  });
});

test("settings of the first release still hold", async ({ page, site }) => {
  await page.addInitScript(() => localStorage.setItem("profscope.settings.1", "theme=dark&names=full"));
  await open(page, site.url, STACKS);
  await expect(page.locator("html")).toHaveAttribute("data-theme", "dark");
  await expect(names(page).first()).toHaveText("json::Lexer<u8>::scan");
});

test("recursion opens joined, unless the link says otherwise", async ({ page, site }) => {
  site.extra.set(
    "levels.out",
    "creator: callgrind-3\nevents: Ir\nfn=f\n1 10\ncfn=f'2\ncalls=1 1\n1 20\nfn=f'2\n1 20\n",
  );
  await visit(page, `${site.url}#profile=levels.out`);
  await expectColumn(page, "Self", { f: 30 });
  await page.goto(`${site.url}#profile=levels.out&v=1&fold=0&select=1`);
  await expect(selection(page)).toHaveText("f'2");
  await expectColumn(page, "Self", { f: 10, "f'2": 20 });
});

test("a costliest line leads to its place in the source", async ({ page, site }) => {
  await open(page, site.url, fixture("callgrind/basic.callgrind"));
  await showView(page, "Source");
  await drop(page, fixture("callgrind/src/table.c"));
  await button(page, "Costliest lines").click();
  await choose(page, "table.c:23", "Costliest lines");
  const source = (await readFile(fixture("callgrind/src/table.c"), "utf8")).split("\n");
  await expect(table(page, "Lines").locator("[aria-selected=true] .code")).toHaveText(source[22].trim());
});

for (const width of [1280, 390]) {
  test(`at ${width} px no figure and no own name is cut`, async ({ page, site }) => {
    const name = "void shop::billing::Invoice<std::vector<int, std::allocator<int> > >::recalculate_line_totals(int)";
    const content = `events: Ir\nfn=main\ncfn=${name}\ncalls=16152848 1\n1 987654321098\nfn=${name}\n1 987654321098\n`;
    await page.setViewportSize({ width, height: 720 });
    await open(page, site.url, { name: "large.out", content });
    const cut = await page.locator(".grid .body :is(.own, .number > *, .cost > *)").evaluateAll((parts) => {
      const isCut = (part) => {
        const [own, cell, grid] = [part, part.closest("[role=gridcell]"), part.closest(".grid")].map((each) =>
          each.getBoundingClientRect(),
        );
        return part.scrollWidth > own.width + 1 || own.left < cell.left || own.right > Math.min(cell.right, grid.right);
      };
      return { count: parts.length, cut: parts.filter(isCut).map((part) => part.textContent) };
    });
    expect(cut.count).toBeGreaterThan(4);
    expect(cut.cut).toEqual([]);
  });
}
