// The wheel and the npm packages, outside the checkout.

import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, ready, serve, visit } from "./support/index.js";
import { installTarballs, installWheel } from "./support/packages.js";
import { SHOP_SELF, shop } from "./support/profiles.js";
import { test } from "./support/tool.js";
import { expectColumn, names } from "./support/viewer.js";

const { PATH } = process.env;

/** Starts the machine's tool with a browser that only notes its page, and shows that page. */
async function showOpened(page, machine, args) {
  const BROWSER = machine.write(
    "browser",
    `#!/bin/sh\ncp "$1" ${machine.path("part")} && mv ${machine.path("part")} ${machine.path("opened.html")}\n`,
  );
  const running = machine.start(args, { PATH, BROWSER });
  await expect.poll(() => existsSync(machine.path("opened.html")) || running.errors).toBe(true);
  await visit(page, pathToFileURL(machine.path("opened.html")).href);
  await ready(page);
  return running;
}

for (const [name, install] of Object.entries({ pip: installWheel, npm: installTarballs })) {
  test(`the command from ${name} prints, reports and opens`, async ({ page, machine }) => {
    machine.tool = install(machine);
    machine.write("project/shop.out", shop().content);
    const top = await machine.run(["top", "shop.out", "--format", "json"], { PATH });
    expect(JSON.parse(top.output).rows[0]).toMatchObject({ name: "render", self: 690 });
    expect((await machine.run(["top", "missing.out"], { PATH })).code).toBe(2);

    expect((await machine.run(["report", "shop.out", "-o", "report.html"], { PATH })).code).toBe(0);
    await visit(page, pathToFileURL(machine.path("project/report.html")).href);
    await expectColumn(page, "Self", SHOP_SELF);

    const running = await showOpened(page, machine, name === "npm" ? ["shop.out"] : ["open", "shop.out"]);
    await expectColumn(page, "Self", SHOP_SELF);
    running.child.kill("SIGINT");
    expect(await running.ended).toBe(0);
  });
}

test("outside a notebook, show opens a profiler's objects in the browser", async ({ page, machine }) => {
  installWheel(machine);
  machine.tool = machine.path("python/bin/python");
  machine.write(
    "project/script.py",
    `import cProfile, pstats, profscope
def step(): pass
def profiled(count):
    with cProfile.Profile() as profile:
        for _ in range(count): step()
    return profile
profscope.show(profiled(7), baseline=pstats.Stats(profiled(3)), options=["--filter", "step"])
`,
  );
  const running = await showOpened(page, machine, ["script.py"]);
  await expect(names(page)).toHaveText(["step"]);
  await expect(page.locator(".selection")).toBeVisible();
  await names(page).click();
  await expect(page.locator(".selection")).toContainText("3 → 7");
  expect(await running.ended).toBe(0);
});

test("the npm package has a typed module, which finds its viewer and can be imported on a server", async ({
  page,
  machine,
}) => {
  installTarballs(machine);
  const cwd = machine.path("project");
  expect(spawnSync("node", ["--input-type=module", "-e", 'import { mount } from "profscope"'], { cwd }).status).toBe(0);

  const check = (field) => {
    machine.write(
      "project/use.ts",
      `import { mount } from "profscope";\nmount(document.body).on("select", (selection) => selection.${field});\n`,
    );
    const tsc = join(import.meta.dirname, "../node_modules/.bin/tsc");
    return spawnSync(tsc, ["--strict", "--noEmit", "--module", "nodenext", "use.ts"], { cwd, encoding: "utf8" }).stdout;
  };
  expect(check("line")).toBe("");
  expect(check("column")).toContain("'column' does not exist");

  machine.write("project/shop.out", shop().content);
  const example = /```html\n(.*?)```/s.exec(readFileSync(join(cwd, "node_modules/profscope/README.md"), "utf8"))[1];
  machine.write("project/index.html", example.replace("app.cpuprofile", "shop.out"));
  const site = await serve(cwd);
  await page.goto(site.url);
  await expect(names(page.frameLocator("iframe")).first()).toHaveText("render");
  await site.stop();
});
