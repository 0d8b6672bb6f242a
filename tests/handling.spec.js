// Quick hands, the keyboard's focus, and little room.

import { expect, ready, test } from "./support/index.js";
import { numbered, shop, stalling } from "./support/profiles.js";
import { button, filterBox, names, open, profileTabs, selection, separateRuns, table } from "./support/viewer.js";

/** Whether an ellipsis takes the place of some of the element's text. */
const isCut = (element) => element.scrollWidth > element.clientWidth;

test("Enter selects the first match even if it comes before the rows do", async ({ page, site }) => {
  await open(page, site.url, numbered(500));
  await filterBox(page).evaluate(async (field) => {
    field.value = "f123";
    field.dispatchEvent(new InputEvent("input", { bubbles: true }));
    // The page hears of the filter within this task, and the worker cannot answer before it has ended.
    for (let turn = 0; turn < 10; turn++) await Promise.resolve();
    field.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", bubbles: true }));
  });
  await expect(selection(page)).toHaveText("f123");
});

test("a double click on a tab's × closes one tab, and the focus stays among the tabs", async ({ page, site }) => {
  await open(page, site.url, ...["a.out", "b.out", "c.out"].map((name) => shop({ name })));
  await separateRuns(page);
  await button(page, "Close a.out").dblclick();
  await ready(page);
  await expect(profileTabs(page)).toHaveText(["b.out", "c.out"]);
  await button(page, "Close c.out").press("Enter");
  await expect(profileTabs(page)).toBeFocused();
});

test("the focus goes back to the groups from one that was opened", async ({ page, site }) => {
  await open(page, site.url, shop());
  await page.getByLabel("Group").selectOption("object");
  await names(page).getByText("libc.so.6").click();
  await button(page, "‹ All groups").press("Enter");
  await expect(table(page)).toBeFocused();
});

test("tabs whose names start alike show how they differ", async ({ page, site }) => {
  const files = [1, 2, 3, 4, 5, 6, 7].map((number) => shop({ name: `before-the-change.heap${number}` }));
  await open(page, site.url, ...files);
  await separateRuns(page);
  await expect(profileTabs(page)).toHaveCount(7);
  await expect(button(page, "Merge these 7")).toBeVisible();
  expect(await profileTabs(page).nth(2).getByText("before").evaluate(isCut)).toBe(true);
  expect(await profileTabs(page).getByText("heap3", { exact: true }).evaluate(isCut)).toBe(false);
});

test.describe("on a phone", () => {
  test.use({ viewport: { width: 390, height: 844 } });

  test("the event's total is whole", async ({ page, site }) => {
    site.extra.set("perf.txt", stalling().content);
    await page.goto(`${site.url}#profile=perf.txt&time=0.1,0.5`);
    await ready(page);
    const missing = await page.getByLabel("Event").evaluate((menu) => {
      const width = menu.offsetWidth;
      menu.style.cssText = "flex: none; width: max-content; max-width: none";
      return menu.offsetWidth - width;
    });
    expect(missing).toBeLessThanOrEqual(0);
  });

  test("the names stay in view while more columns scroll", async ({ page, site }) => {
    await open(page, site.url, shop());
    const pane = page.locator("section.functions");
    await pane.getByRole("button", { name: /more column/ }).click();
    await expect
      .poll(() => table(page).evaluate((grid) => (grid.scrollTo(1000, 0), grid.scrollLeft)))
      .toBeGreaterThan(50);
    await expect(names(page).first()).toBeInViewport({ ratio: 1 });
  });
});
