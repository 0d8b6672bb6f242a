// The viewer in a page of another origin, in Chromium, Firefox and WebKit.

import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { pageModule } from "../tools/pages.js";
import { test as base } from "./support/any-browser.js";
import { DIST, expect, serve } from "./support/index.js";
import { SHOP_SELF, shop } from "./support/profiles.js";

/** It notes every message that it gets, and each event of its viewers. */
const PAGE = `<!doctype html>
<body style="margin: 0">
<script type="module">
  import { mount } from "./index.js";
  Object.assign(window, { messages: [], events: [], viewers: [], lengthAtStart: history.length });
  addEventListener("message", ({ data }) => messages.push(data));
  window.add = (url) => {
    const box = document.body.appendChild(document.createElement("div"));
    box.style.height = "800px";
    const viewer = mount(box, { url: url ?? undefined });
    const place = viewers.push(viewer) - 1;
    for (const type of ["select", "error"]) viewer.on(type, (detail) => events.push({ place, type, ...detail }));
  };
  window.given = ({ name, content }) => ({ name, bytes: new TextEncoder().encode(content) });
</script>`;

/** Adds `host`, a site with that page and the files of the npm package. */
const test = base.extend({
  async host({ viewer }, use) {
    const host = await serve(join(import.meta.dirname, "../packages/npm"));
    host.extra.set("page.js", pageModule());
    host.extra.set("index.html", PAGE).set("profscope.html", await readFile(join(DIST, "profscope.html")));
    const { driver } = viewer;
    const run = async (script, argument) => (await driver.enter(null), driver.evaluate(script, argument));
    await use({
      ...host,
      run,
      async visit() {
        await driver.enter(null);
        await driver.goto(host.url);
        await expect.poll(() => run(() => Boolean(window.add))).toBe(true);
      },
      add: (url = null) => run((url) => window.add(url), url),
      /** Gives the error's message, or null. */
      open: (file, { place = 0, baseline = [], view = {} } = {}) =>
        run(
          ({ place, file, baseline, view }) =>
            window.viewers[place].open(window.given(file), { baseline: baseline.map(window.given), view }).then(
              () => null,
              (error) => error.message,
            ),
          { place, file, baseline, view },
        ),
      events: () => run(() => window.events),
    });
    await host.stop();
  },
});

const rowOf = (name) => `//*[@aria-label="Functions"]//*[contains(@class, "value") and normalize-space()="${name}"]`;
const PARSE = { type: "select", function: "parse", file: "/build/shop/src/input/text.c", line: 2 };

for (const kind of ["the single file in a sandbox", "a hosted viewer"]) {
  test.describe(kind, () => {
    test.beforeEach(async ({ host, site }) => {
      await host.visit();
      await host.add(kind === "a hosted viewer" ? site.url : null);
    });

    test("opens bytes with a baseline and a view, tells the selection, and leaves the history alone", async ({
      host,
      viewer,
    }) => {
      const options = { baseline: [shop({ name: "old.out" })], view: { select: "render", view: "flame" } };
      expect(await host.open(shop({ renderCost: 890 }), options)).toBe(null);
      await viewer.driver.enter(0);
      await viewer.expectColumn("Δ self", { render: "690 → 890 (+200)" });
      expect(await viewer.texts("[role=tab][aria-selected=true]")).toContain("Flame graph");
      await viewer.driver.click(rowOf("parse"));
      await viewer.press("Treemap");
      await expect.poll(host.events).toEqual([
        { place: 0, type: "select", function: "render", file: "/build/shop/src/output/text.c", line: 2 },
        { place: 0, ...PARSE },
      ]);
      expect(await host.run(() => history.length - window.lengthAtStart)).toBe(0);
    });

    test("tells nothing of a dropped file", async ({ host, viewer }) => {
      await host.open(shop());
      await viewer.driver.enter(0);
      for (const file of [
        { name: "secret.txt", content: "no profile" },
        shop({ name: "secret.out", render: "secret" }),
      ]) {
        await viewer.driver.evaluate(({ name, content }) => {
          const dataTransfer = new DataTransfer();
          dataTransfer.items.add(new File([content], name));
          document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
        }, file);
        if (file.name === "secret.txt") await viewer.expectText("alert", "secret.txt");
      }
      await viewer.driver.click(rowOf("secret"));
      await expect.poll(() => viewer.texts(".selection h2")).toEqual(["secret"]);
      // Messages arrive in order, so any about the dropped file would come before that of this selection.
      await viewer.press("shop.out");
      await viewer.expectColumn("Self", SHOP_SELF);
      await viewer.driver.click(rowOf("parse"));
      await expect.poll(host.events).toEqual([{ place: 0, ...PARSE }]);
      expect(await host.run(() => window.messages.map((message) => message.type))).toEqual([
        "ready",
        "opened",
        "select",
      ]);
      expect(await host.run(() => window.viewers[0].frame.contentDocument)).toBe(null);
    });

    test("answers bad bytes and an unknown version with an error, and keeps its profile", async ({ host, viewer }) => {
      await host.open(shop());
      expect(await host.open({ name: "bad.out", content: "\0\x01\x02" })).toContain("bad.out");
      await host.run(() => window.viewers[0].frame.contentWindow.postMessage({ profscope: 99, type: "open" }, "*"));
      await expect.poll(host.events).toMatchObject([
        { type: "error", message: expect.stringContaining("bad.out") },
        { type: "error", message: "This viewer takes messages of version 1, not 99." },
      ]);
      await viewer.driver.enter(0);
      await viewer.expectColumn("Self", SHOP_SELF);
    });
  });
}

test("two viewers keep apart, and neither takes a message from another window", async ({ host, viewer, site }) => {
  await host.visit();
  await host.add();
  await host.add(site.url);
  await host.open(shop());
  await host.open(shop({ render: "paint" }), { place: 1, view: { select: "paint" } });
  await viewer.driver.enter(1);
  await viewer.driver.evaluate((file) => {
    const files = [{ name: "forged.out", bytes: new TextEncoder().encode(file.content) }];
    // Browsers number frames in the order in which they came.
    parent.frames[parent.frames[0] === window ? 1 : 0].postMessage(
      { profscope: 1, type: "open", id: "forged", files },
      "*",
    );
  }, shop());
  await viewer.expectColumn("Self", { paint: 690 });

  await host.open(shop({ name: "later.out" }), { view: { select: "parse" } });
  await expect.poll(host.events).toMatchObject([
    { place: 1, function: "paint" },
    { place: 0, ...PARSE },
  ]);
  expect(await host.run(() => JSON.stringify(window.messages))).not.toContain("forged");
  await viewer.driver.enter(0);
  expect(await viewer.texts(".profile-tab > button:first-child")).toEqual(["later.out"]);
});

test("a viewer that is moved within the page keeps its profile, and a call meanwhile is answered", async ({ host }) => {
  await host.visit();
  await host.add();
  await host.open(shop(), { view: { select: "parse" } });
  const move = () => document.body.append(window.viewers[0].frame.parentNode);
  await expect.poll(host.events).toHaveLength(1);
  await host.run(move);
  await expect.poll(host.events).toMatchObject([PARSE, PARSE]);
  await host.run(move);
  expect(await host.open(shop({ render: "paint" }))).toBe(null);
});

test("the element fetches its profiles, follows its attributes and reports a missing file", async ({ host }) => {
  host.extra.set("a.out", shop().content).set("b.out", shop({ render: "paint" }).content);
  await host.visit();
  await host.run(() => {
    document.body.insertAdjacentHTML("beforeend", '<prof-scope src="a.out" view="select=parse"></prof-scope>');
    const element = document.querySelector("prof-scope");
    for (const type of ["select", "error"])
      element.addEventListener(type, ({ detail }) => window.events.push({ type, ...detail }));
  });
  await expect.poll(host.events).toEqual([PARSE]);
  const set = (attributes) =>
    host.run(
      (attributes) =>
        Object.entries(attributes).forEach((pair) => document.querySelector("prof-scope").setAttribute(...pair)),
      attributes,
    );
  await set({ src: "b.out", view: "select=paint" });
  await expect.poll(host.events).toMatchObject([PARSE, { function: "paint" }]);
  await set({ src: "gone.out" });
  await expect
    .poll(async () => (await host.events())[2])
    .toEqual({ type: "error", message: "gone.out could not be loaded (404)." });
});

test("the viewer and a saved report start from srcdoc and blob:, also in a sandbox", async ({ host, viewer, site }) => {
  await viewer.visit(site.url);
  await viewer.pick(shop());
  await viewer.expectColumn("Self", SHOP_SELF);
  host.extra.set("report.html", await readFile(fileURLToPath(await viewer.saveReport())));
  for (const page of ["profscope.html", "report.html"]) {
    for (const [way, sandbox] of [
      ["srcdoc", null],
      ["blob", null],
      ["srcdoc", "allow-scripts"],
      ["blob", "allow-scripts"],
    ]) {
      await host.visit();
      await host.run(
        async ({ page, way, sandbox }) => {
          const [frame, html] = [document.createElement("iframe"), await (await fetch(page)).text()];
          Object.assign(frame, { width: 1400, height: 800 }, sandbox && { sandbox });
          if (way === "srcdoc") frame.srcdoc = html;
          else frame.src = URL.createObjectURL(new Blob([html], { type: "text/html" }));
          document.body.append(frame);
        },
        { page, way, sandbox },
      );
      const message = `${page} from ${way} with the sandbox ${sandbox}`;
      await expect.poll(() => host.run(() => window.messages), { message }).toEqual([{ profscope: 1, type: "ready" }]);
      if (page === "profscope.html") {
        await host.run(
          (file) => frames[0].postMessage({ profscope: 1, type: "open", files: [window.given(file)] }, "*"),
          shop(),
        );
      }
      await viewer.driver.enter(0);
      await viewer.expectColumn("Self", SHOP_SELF);
    }
  }
});
