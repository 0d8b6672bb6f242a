// `profscope open` and `profscope report`, as they come from the archive and from `cargo install --git`.

import { existsSync, readFileSync, readdirSync, statSync, symlinkSync, utimesSync, watch } from "node:fs";
import { get } from "node:http";
import { connect, createServer } from "node:net";
import { once } from "node:events";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { gunzipSync, gzipSync } from "node:zlib";
import { DIST, SINGLE_FILE, drop, expect, ready, visit } from "./support/index.js";
import { payloadText } from "./support/payload.js";
import { TOOL_FROM_GIT, test } from "./support/tool.js";
import { choose, expectColumn, exported, filterBox, names, open, profileTabs, showView } from "./support/viewer.js";

const VIEWER = join(DIST, "profscope.html");
const SOURCE = "int main() {\n  crunch();\n}\nvoid crunch() { /* the hot line */ }\n";

const profile = (cost, file = "/ci/app/src/app.c") =>
  `events: Ir\nfl=${file}\nfn=main\n2 20\ncfn=crunch\ncalls=4 4\n2 ${cost}\nfn=crunch\n4 ${cost}\n`;

const BLOCK = /(<script id="profscope-data" type="application\/json">)(.*?)(<\/script>)/s;
const dataBlock = (html) => JSON.parse(BLOCK.exec(html)[2]);

const profileText = (html) => payloadText(dataBlock(html).report.profiles[0]);

async function show(page, path) {
  await visit(page, pathToFileURL(path).href);
  await ready(page);
}

async function served(machine, args, variables) {
  const running = machine.start(["open", ...args], variables);
  await expect.poll(() => running.output + running.errors).toMatch(/^http:.*\n[^]*ssh -L .*\n/);
  return Object.assign(running, { url: new URL(running.output.trim()) });
}

test("open shows the newest profile and its source from a private file, which it removes", async ({
  page,
  machine,
}) => {
  const browser = machine.write("browser", `#!/bin/sh\nprintf %s "$1" > ${machine.path("opened")}\n`);
  utimesSync(machine.write("project/old.out", profile(50)), 1000, 1000);
  utimesSync(machine.write("project/new.out", profile(80)), 2000, 2000);
  machine.write("project/notes.txt", "Newer, but no profile.\n");
  machine.write("project/src/app.c", SOURCE);
  const running = machine.start(["open"], { BROWSER: browser });
  const opened = () => (existsSync(machine.path("opened")) ? readFileSync(machine.path("opened"), "utf8") : "");
  await expect.poll(opened).toMatch(/\.html$/);
  expect(statSync(dirname(opened())).mode & 0o777).toBe(0o700);
  await show(page, opened());

  running.child.kill("SIGINT");
  expect(await running.ended).toBe(0);
  expect(running.errors).toContain("new.out, the newest");
  expect(readdirSync(machine.path("temporary"))).toEqual([]);
  await expectColumn(page, "Self", { crunch: 80, main: 20 });
  await showView(page, "Source");
  await expect(page.getByText("the hot line")).toBeVisible();
});

test("over ssh, open serves one page to this machine alone", async ({ page, machine }) => {
  machine.write("project/a.out", profile(80));
  machine.write("project/b.out", profile(50));
  const variables = { SSH_CONNECTION: "192.0.2.1 50000 192.0.2.7 2222", USER: "ada" };
  const { url, errors } = await served(machine, ["a.out", "--baseline", "b.out"], variables);
  expect(errors).toContain(`ssh -L ${url.port}:127.0.0.1:${url.port} -N -p 2222 ada@192.0.2.7\n`);
  await visit(page, url.href);
  await ready(page);
  await expect(page.getByText("The total grew by 42.9%")).toBeVisible();
  expect(readdirSync(machine.path("temporary"))).toEqual([]);

  const status = async (path, host) => {
    const [response] = await once(get({ host: "127.0.0.1", port: url.port, path, headers: { host } }), "response");
    return response.destroy().statusCode;
  };
  expect(await status(url.pathname, "localhost:9000")).toBe(200);
  for (const host of ["example.org", `127.0.0.1.example.org:${url.port}`])
    expect(await status(url.pathname, host)).toBe(403);
  for (const path of ["/", "/a.out", `${url.pathname}a.out`, `${url.pathname}../a.out`])
    expect(await status(path, url.host)).toBe(404);
  // Linux gives all of 127.0.0.0/8 to this machine, so a server on every address would answer here.
  if (process.platform === "linux")
    await expect(once(connect(Number(url.port), "127.0.0.2"), "connect")).rejects.toThrow("ECONNREFUSED");
  expect((await served(machine, ["a.out", "--serve"])).url.pathname).not.toBe(url.pathname);
});

test("the server outlasts a lack of file descriptors", async ({ page, machine }) => {
  machine.write("project/a.out", profile(80));
  machine.tool = machine.write("limited", `#!/bin/sh\nulimit -n 16\nexec "${machine.tool}" "$@"\n`);
  const running = await served(machine, ["a.out", "--serve"]);
  const { url } = running;
  const idle = Array.from({ length: 20 }, () => connect(Number(url.port), "127.0.0.1"));
  await expect.poll(() => running.errors).toContain("has to wait");
  for (const socket of idle) socket.destroy();
  await visit(page, url.href);
  await expectColumn(page, "Self", { crunch: 80 });
});

test("Ctrl-C during an export leaves the old file and no other", async ({ machine }) => {
  // Each of these functions calls the next, so their stacks as text grow with the square of their number.
  const link = (_, index) => `fn=function_${index}\n1 1\ncfn=function_${index + 1}\ncalls=1 1\n1 ${7000 - index}\n`;
  machine.write("chain.out", `events: Ir\n${Array.from({ length: 7000 }, link).join("")}fn=function_7000\n1 1\n`);
  const output = machine.write("project/chain.folded", "old");
  const watcher = watch(machine.path("project"));
  const running = machine.start(["export", "../chain.out", "--to", "folded", "-o", output]);
  await once(watcher, "change");
  running.child.kill("SIGINT");
  watcher.close();
  expect(await running.ended).toBe(130);
  expect(readdirSync(machine.path("project"))).toEqual(["chain.folded"]);
  expect(readFileSync(output, "utf8")).toBe("old");
});

test("report writes the very file that Save report does", async ({ page, machine, site }) => {
  const path = machine.write("project/run.out", profile(80));
  await open(page, SINGLE_FILE, path);
  const saved = readFileSync(await exported(page, "Save report"), "utf8");
  expect((await machine.run(["report", path, "-o", "report.html"])).code).toBe(0);
  const written = readFileSync(machine.path("project/report.html"), "utf8");
  expect(written.replace(BLOCK, "")).toBe(saved.replace(BLOCK, ""));
  expect(dataBlock(written).assets).toEqual(dataBlock(saved).assets);
  expect(dataBlock(written).report.view).toBe(dataBlock(saved).report.view);
  expect(profileText(written)).toBe(profileText(saved));

  await visit(page, site.url);
  await drop(page, machine.path("project/report.html"));
  await expect(page.getByRole("alert")).toContainText("Open this file itself");
});

test("a report opens as it was narrowed, and redaction leaves no name in it", async ({ page, machine }) => {
  machine.write("project/secret-run.out", profile(80));
  const report = async (...options) => {
    const { code } = await machine.run(["report", "secret-run.out", "-o", "report.html", ...options]);
    expect(code).toBe(0);
    await show(page, machine.path("project/report.html"));
    return readFileSync(machine.path("project/report.html"), "utf8");
  };
  await report("--hide", "crun*", "--filter", "mai");
  await expectColumn(page, "Self", { main: 100 });
  await expect(filterBox(page)).toHaveValue("mai");
  await expect(profileTabs(page)).toHaveText(["secret-run.out"]);

  const redacted = await report("--hide", "crun*", "--filter", "crun", "--redact", "names");
  await expect(names(page)).toHaveCount(1);
  expect(dataBlock(redacted).report.view + profileText(redacted)).not.toMatch(/crun|secret|app\.c/);
});

test("a report holds source only on request, and only from permitted folders", async ({ page, machine }) => {
  const secret = machine.write("elsewhere/key.c", "a\nb\nc\nTHE SECRET\n");
  machine.write("project/src/app.c", SOURCE);
  symlinkSync(secret, machine.path("project/link.c"));
  const others = [secret, "../elsewhere/key.c", "link.c"].map((file, index) => `fl=${file}\nfn=f${index}\n4 1\n`);
  machine.write("project/run.out", profile(80, "src/app.c") + others.join(""));
  const payload = async (...options) =>
    profileText((await machine.run(["report", "run.out", "-o", "-", ...options])).output);
  expect(await payload()).not.toContain("the hot line");
  expect(await payload("--include-source")).not.toContain("THE SECRET");
  expect(await payload("--include-source", "--source", "../elsewhere")).toContain("THE SECRET");

  await machine.run(["report", "run.out", "-o", "report.html", "--include-source"]);
  await show(page, machine.path("project/report.html"));
  await choose(page, "crunch");
  await showView(page, "Source");
  await expect(page.getByText("the hot line")).toBeVisible();
});

test("a tool from cargo install does all else, and takes a viewer", async ({ page, machine }) => {
  machine.tool = TOOL_FROM_GIT;
  machine.write("project/run.out", profile(80));
  expect((await machine.run(["top", "run.out"])).output).toContain("crunch");
  for (const args of [["open"], ["report", "run.out", "-o", "report.html"]]) {
    const { code, errors } = await machine.run(args);
    expect([code, errors]).toEqual([2, expect.stringMatching(/no viewer.*--viewer FILE.*release/)]);
  }
  expect((await machine.run(["report", "run.out", "-o", "report.html", "--viewer", VIEWER])).code).toBe(0);
  await show(page, machine.path("project/report.html"));
  await expectColumn(page, "Self", { crunch: 80 });

  // A report is a viewer too.
  machine.write("project/run.out", profile(70));
  await visit(page, (await served(machine, ["--serve", "--viewer", "report.html"])).url.href);
  await expectColumn(page, "Self", { crunch: 70 });
});

test("each thing that can go wrong has a message of its own, and leaves no file", async ({ machine }) => {
  const fails = async (args, message, variables) => {
    const { code, errors } = await machine.run(args, variables);
    expect([code, errors]).toEqual([2, expect.stringContaining(message)]);
    expect(readdirSync(machine.path("temporary"))).toEqual([]);
    expect(existsSync(machine.path("project/report.html"))).toBe(false);
  };
  await fails(["open"], "no profile in the current folder");
  machine.write("project/bad.out", "events: Ir\nfn=a\n1 2x\n");
  await fails(["open"], "bad.out: Line 3");
  await fails(["report", "bad.out", "-o", "report.html"], "bad.out: Line 3");
  machine.write("project/run.out", profile(80));
  await fails(["report", "run.out", "-o", "run.out"], "also an input");

  await fails(["open", "run.out"], "No browser could be started", { PATH: machine.path("temporary") });
  await fails(["open", "run.out"], "BROWSER is `/no/such/browser`", { BROWSER: "/no/such/browser" });
  await fails(["open", "run.out"], "--serve", { BROWSER: machine.write("failing", "#!/bin/sh\nexit 3\n") });

  const other = createServer().listen(0, "127.0.0.1");
  await once(other, "listening");
  await fails(["open", "run.out", "--port", String(other.address().port)], "is taken");
  other.close();

  const viewer = readFileSync(VIEWER, "utf8");
  const packed = dataBlock(viewer).assets["report.wasm"];
  const module = gunzipSync(Buffer.from(packed, "base64")).toString("latin1");
  const changed = Buffer.from(module.replace(/(?<=Profscope report )[0-9a-f]{8}/g, "--------"), "latin1");
  const withViewer = (content) => [
    "report",
    "run.out",
    "-o",
    "report.html",
    "--viewer",
    machine.write("v.html", content),
  ];
  await fails(withViewer(viewer.replace(packed, gzipSync(changed).toString("base64"))), "another version");
  await fails(withViewer(viewer.slice(0, viewer.length / 2)), "damaged");
  await fails(withViewer(readFileSync(join(DIST, "index.html"))), "not Profscope's viewer as one file");
});
