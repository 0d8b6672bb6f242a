// Many runs of one program, from the drop of their folder to a saved report.

import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { drop, expect, ready, scratchFolder, test, visit } from "./support/index.js";
import { shop } from "./support/profiles.js";
import { button, choose, expectColumn, exported, open, profileTabs, selection } from "./support/viewer.js";

/** `render` costs 690 in the first eight runs, and 890 in the last four. By its letters, `run-10` would come second. */
const HISTORY = [690, 690, 690, 690, 690, 690, 690, 690, 890, 890, 890, 890];

const runs = (costs) => costs.map((renderCost, place) => shop({ name: `run-${place + 1}.out`, renderCost }));
const findings = (page) => page.getByRole("group", { name: "Summary" });
const bars = (page) => page.getByRole("slider", { name: "Run" });

async function folderOf(name, files) {
  const folder = join(await scratchFolder(), name);
  await mkdir(folder);
  for (const file of files) await writeFile(join(folder, file.name), file.content);
  return folder;
}

/** Presses on one bar of `HISTORY` and lets go on another. Runs count from 1. */
async function chooseRuns(page, first, last = first) {
  const plot = await bars(page).boundingBox();
  const middle = (run) => [plot.x + ((run - 0.5) / HISTORY.length) * plot.width, plot.y + plot.height / 2];
  await page.mouse.move(...middle(first));
  await page.mouse.down();
  await page.mouse.move(...middle(last), { steps: 3 });
  await page.mouse.up();
  await ready(page);
}

test("a dropped folder opens on its step, and any runs can be shown or compared", async ({ page, site }) => {
  await visit(page, site.url);
  await drop(page, await folderOf("nightly", runs(HISTORY)));
  await expect(findings(page)).toContainText("The series steps at run-9.out");
  await expect(profileTabs(page)).toHaveCount(1);
  await expect(selection(page)).toHaveText("render");
  await expectColumn(page, "Δ self", { render: "690 → 890 (+200)" });

  await chooseRuns(page, 3);
  await expectColumn(page, "Self", { render: 690 });
  await chooseRuns(page, 7, 9);
  await expectColumn(page, "Self", { render: 690 + 690 + 890 });
  await page.keyboard.press("ArrowRight");
  await expectColumn(page, "Self", { render: 690 + 890 + 890 });
  await page.keyboard.down("Shift");
  await chooseRuns(page, 1, 3);
  await page.keyboard.up("Shift");
  await expectColumn(page, "Δ self", { render: "690 → 890 (+200)" });
  await page.goBack();
  await expectColumn(page, "Self", { render: 690 + 890 + 890 });

  await button(bars(page).locator("../.."), "All runs").click();
  await expectColumn(page, "Self", { render: 8 * 690 + 4 * 890 });
  await expect(findings(page)).toContainText("12 runs, ordered by name. Slower from run-9.out on");
});

test("the order can be turned round, and hiding holds for every run", async ({ page, site }) => {
  await open(page, site.url, ...runs(HISTORY));
  await button(page, "View").click();
  await page.getByRole("checkbox", { name: "In reverse" }).check();
  await page.keyboard.press("Escape");
  await expect(findings(page)).toContainText("Faster from run-8.out on");
  await choose(page, "render");
  await page.keyboard.press("x");
  await expect(findings(page)).toContainText("From run-8.out on, main costs less");
});

test("sizes that are typed key by key name what grows faster than the input", async ({ page, site }) => {
  await open(page, site.url, ...runs([1000, 4000, 16_000]));
  await button(page, "View").click();
  const field = page.getByLabel("Sizes of the inputs");
  await field.pressSequentially("1, 2");
  await field.press("Enter");
  await expect(page.getByRole("alert")).toContainText("Give 3 numbers");
  await field.pressSequentially(", 4");
  await field.press("Enter");
  await expect(findings(page)).toContainText("render grows faster than the input");
  await expect(findings(page)).toContainText("n^2.0");
});

test("two folders are compared by their medians, and so they are in a report", async ({ page, site }) => {
  const before = await folderOf("before", runs([690, 700, 5000, 680, 685]));
  const after = await folderOf("after", runs([890, 880, 900]));
  await visit(page, site.url);
  await drop(page, after, before);
  await button(page, "Compare these two").click();
  await expectColumn(page, "Δ self", { render: "690 → 890 (+200)" });
  await expect(page.locator(".verdict")).toContainText("median total grew by 20.0%");
  await visit(page, pathToFileURL(await exported(page, "Save report")).href);
  await expectColumn(page, "Δ self", { render: "690 → 890 (+200)" });
});

test("a redacted report holds every run, and none of their names", async ({ page, site }) => {
  await open(page, site.url, ...runs(HISTORY));
  await visit(page, pathToFileURL(await exported(page, "Save report", "Paths")).href);
  await expect(findings(page)).toContainText("The series steps at Run 9");
  await chooseRuns(page, 12);
  await expectColumn(page, "Self", { render: 890 });
  await expect(page.locator("#app")).not.toContainText("run-");
});

test("a damaged file among 1,000 is named, and the rest open", async ({ page, site }) => {
  const files = runs(Array(1000).fill(690));
  // Together they are large enough for helper workers.
  for (const file of files) file.content = file.content.replace("\n\n", `\n${"# filling\n".repeat(1000)}\n`);
  files[616].content = "# callgrind format\nevents: Ir\nfn=main\n1 99999999999999999999999\n";
  await visit(page, site.url);
  await drop(page, await folderOf("day", files));
  await expect(page.getByText(/run-617\.out/)).toBeVisible({ timeout: 30_000 });
  await expectColumn(page, "Self", { render: 999 * 690 });
});

test("cancelling stops every worker", async ({ page, site, browser }) => {
  const devtools = await browser.newBrowserCDPSession();
  const helperCount = async () => {
    const { targetInfos } = await devtools.send("Target.getTargets");
    return targetInfos.filter((target) => target.title === "profscope helper").length;
  };
  await open(page, site.url, shop());
  await expect.poll(() => page.workers().length).toBe(2);
  // The helpers get no file, so the read cannot end before it is cancelled.
  await page.workers()[1].evaluate(() => {
    Object.defineProperty(navigator, "hardwareConcurrency", { value: 3 });
    const { postMessage } = Worker.prototype;
    Worker.prototype.postMessage = function (message) {
      if (!message.unaided) postMessage.call(this, message);
    };
  });
  const files = runs(HISTORY).map((file) => ({ ...file, content: file.content + "# filling\n".repeat(100_000) }));
  await drop(page, ...files);
  await expect.poll(helperCount).toBe(3);
  await button(page, "Cancel").click();
  await expect.poll(helperCount).toBe(0);
  await expect(profileTabs(page)).toHaveText(["shop.out"]);
});
