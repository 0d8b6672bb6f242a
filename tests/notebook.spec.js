// The wheel in a real JupyterLab.

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { expect } from "./support/index.js";
import { installWheel } from "./support/packages.js";
import { test } from "./support/tool.js";
import { button, choose, names, showView, table } from "./support/viewer.js";

const MOST_VIEWER_BYTES = 1_600_000;

const CELLS = [
  "%load_ext profscope\nimport helper\ndef absorb(count):\n    return helper.tally(count)",
  `%%profscope
def zigzag():
    total = 0
    for number in range(3_000_000): total += number  # the hot line
    return total
absorb(10)
zigzag()`,
  "%%profscope --hdie x\ndef typed(x: int): pass\nassert typed.__annotations__ == {'x': int}\n'kept'",
  "%%profscope\nabsorb(5)\nraise KeyError('planted')",
];

/** Starts JupyterLab, which `./dev test` installs, with the wheel on its path. Gives the address of the notebook. */
async function startLab(machine) {
  installWheel(machine);
  const script = "import sysconfig; print(sysconfig.get_path('platlib'))";
  const PYTHONPATH = execFileSync(machine.path("python/bin/python"), ["-c", script], { encoding: "utf8" }).trim();
  const offline = ["news_url=", "check_for_updates_class=jupyterlab.NeverCheckForUpdate", "extension_manager=readonly"];
  const options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", ...offline.map((option) => `--LabApp.${option}`)];
  machine.tool = "jupyter-lab";
  const lab = machine.start(options, { PATH: process.env.PATH, HOME: machine.path("home"), PYTHONPATH });
  const address = /(http:\/\/127\.0\.0\.1:\d+\/lab)(\?token=\w+)/;
  await expect.poll(() => lab.errors).toMatch(address);
  const [, start, token] = address.exec(lab.errors);
  return { lab, url: `${start}/tree/slow.ipynb${token}` };
}

test("%%profscope shows a cell's findings and source, and they stay in the saved notebook", async ({
  page,
  machine,
}) => {
  const cell = (source, place) => ({
    cell_type: "code",
    id: `cell-${place}`,
    source,
    metadata: {},
    outputs: [],
    execution_count: null,
  });
  const metadata = { kernelspec: { name: "python3", display_name: "Python 3" } };
  const path = machine.write(
    "project/slow.ipynb",
    JSON.stringify({ nbformat: 4, nbformat_minor: 5, metadata, cells: CELLS.map(cell) }),
  );
  machine.write("project/helper.py", "def tally(count):\n    return sum(range(count))  # not for the notebook\n");
  const { lab, url } = await startLab(machine);
  await page.goto(url);
  await expect(page.getByText("| Idle")).toBeVisible();
  // JupyterLab asks whether to fetch news.
  await button(page, "No").click();
  await page.getByRole("menuitem", { name: "Run", exact: true }).click();
  await page.getByText("Run All Cells", { exact: true }).click();
  await expect(page.locator(".jp-OutputArea")).toContainText([
    "4499998500000",
    /--hdie.*The profile is kept.*'kept'/s,
    "KeyError",
  ]);

  const viewer = page.frameLocator("iframe[title=Profscope]").first();
  await expect(viewer.locator(".findings")).toContainText(/zigzag spends it in its own code.*In\[2\]\.py:2/);
  await expect(names(viewer).first()).toHaveText("zigzag");
  await button(table(viewer), "Function").click();
  await expect(names(viewer).first()).not.toHaveText("zigzag");
  await expect(table(viewer).locator("[aria-sort=ascending]")).toContainText("Function");
  await button(table(viewer), "Self").click();

  await showView(viewer, "Source");
  await choose(viewer, "zigzag");
  await expect(viewer.getByText("the hot line")).toBeVisible();
  await viewer.getByRole("searchbox").fill("absorb");
  await choose(viewer, "absorb");
  await expect(viewer.getByText("helper.tally(count)")).toBeVisible();
  await viewer.getByRole("searchbox").fill("tally");
  await choose(viewer, "tally");
  await expect(viewer.getByRole("tabpanel")).toContainText("no costs by line");
  await expect(viewer.getByText("helper.tally(count)")).toHaveCount(0);
  await expect(viewer.getByText("not for the notebook")).toHaveCount(0);

  await page.getByRole("menuitem", { name: "File", exact: true }).click();
  await page.getByText("Save Notebook", { exact: true }).click();
  const outputs = () =>
    JSON.parse(readFileSync(path, "utf8")).cells.map((cell) => cell.outputs.map((output) => output.output_type));
  const expected = [[], ["display_data", "execute_result"], ["stream", "execute_result"], ["display_data", "error"]];
  // The file cannot be parsed while it is being written.
  await expect(() => expect(outputs()).toEqual(expected)).toPass({ timeout: 30_000 });
  const output = JSON.parse(readFileSync(path, "utf8")).cells[1].outputs[0];
  const profile = /profiles&quot;:\[&quot;([^&]+)/.exec([output.data["text/html"]].flat().join(""))[1];
  const viewerBytes = JSON.stringify(output).length - profile.length;
  console.log(`The viewer in a cell has ${viewerBytes} bytes.`);
  expect(viewerBytes).toBeLessThanOrEqual(MOST_VIEWER_BYTES);

  await page.reload();
  await expect(names(viewer).first()).toHaveText("zigzag");
  lab.child.kill("SIGTERM");
  await lab.ended;
});
