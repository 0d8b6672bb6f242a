// Runs the workflows of docs/ci.md and the action that they use, step by step, as a runner would.

import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { parse } from "yaml";
import { expect, ready, visit } from "./support/index.js";
import { archive, test } from "./support/tool.js";
import { showView } from "./support/viewer.js";

const recipe = readFileSync(join(import.meta.dirname, "../docs/ci.md"), "utf8");
const jobs = Object.assign({}, ...Array.from(recipe.matchAll(/```yaml\n(.*?)```/gs), (match) => parse(match[1]).jobs));

const action = parse(readFileSync(join(import.meta.dirname, "../action.yml"), "utf8"));

const program = (rounds) => `volatile long sum;
void crunch(void) {
  for (long round = 0; round < ${rounds}; round++) sum += round; /* the hot line */
}
int main(void) { crunch(); }
`;

/** Gives the names of the steps that failed. `rounds` has the length of the program in each checkout. */
function runJob(machine, { steps }, rounds, variables = {}) {
  for (const [checkout, count] of Object.entries(rounds)) {
    machine.write(`project/${checkout}/benchmark.c`, program(count));
    machine.write(`project/${checkout}/Makefile`, "benchmark: benchmark.c\n\tcc -gdwarf-4 -o $@ $<\n");
  }
  machine.write("bin/sudo", "#!/bin/sh\n");
  machine.write(
    "bin/gh",
    `#!/bin/sh
while [ $# -gt 0 ]; do
  case $1 in
    --output) cp "${archive()}" "$2" ;;
    --jq) jq "$2" "${machine.path("comments.json")}" ;;
    --method) echo "$2 $3" >"${machine.path("request")}" ;;
    --field) cp "\${2#body=@}" "${machine.path("posted")}" ;;
  esac
  shift
done
`,
  );
  const files = { GITHUB_PATH: machine.write("path", ""), GITHUB_STEP_SUMMARY: machine.path("summary") };
  const runner = { ...files, RUNNER_OS: "Linux", RUNNER_ARCH: "X64", RUNNER_TEMP: machine.path("runner") };
  const context = { "github.repository": "o/r", "github.event.pull_request.number": "7" };
  context["steps.report.outputs.artifact-url"] = "report-url";
  const failed = [];
  for (const step of steps.flatMap((step) => stepsOf(step, context)).filter((step) => step.run)) {
    const added = readFileSync(files.GITHUB_PATH, "utf8").split("\n").filter(Boolean);
    const PATH = [...added, machine.path("bin"), process.env.PATH].join(":");
    const filled = (text) => text.replace(/\$\{\{ (.*?) \}\}/g, (_, name) => context[name] ?? "");
    const own = Object.fromEntries(Object.entries(step.env ?? {}).map(([name, text]) => [name, filled(text)]));
    const env = { ...process.env, ...own, ...variables, ...runner, PATH, GITHUB_OUTPUT: machine.write("output", "") };
    const cwd = machine.path(join("project", step["working-directory"] ?? ""));
    if (spawnSync("bash", ["-eo", "pipefail", "-c", step.run], { cwd, env }).status !== 0) failed.push(step.name);
    for (const [, name, value] of readFileSync(env.GITHUB_OUTPUT, "utf8").matchAll(/^(.+?)=(.*)$/gm)) {
      context[`steps.${step.id}.outputs.${name}`] = value;
    }
  }
  return failed;
}

/** A step that uses our action stands for the action's steps, and gives the context its inputs. */
function stepsOf(step, context) {
  if (!step.uses?.startsWith("OWNER/profscope@")) return [step];
  for (const [name, input] of Object.entries(action.inputs))
    context[`inputs.${name}`] = step.with[name] ?? input.default;
  return action.runs.steps;
}

/** Gives the names of the steps that failed, the comment that was posted, and the request that posted it. */
function runWorkflow(machine, rounds, earlierComments = []) {
  machine.write("comments.json", JSON.stringify(earlierComments));
  const failed = runJob(machine, jobs.profile, rounds);
  const [comment, request] = ["posted", "request"].map((name) => readFileSync(machine.path(name), "utf8").trim());
  return { failed, comment, request };
}

test("the recipe passes a change that costs nothing, and edits no comment but its own", ({ machine }) => {
  const same = { before: 1_000_000, after: 1_000_000 };
  const user = { login: "github-actions[bot]" };
  const coverage = { id: 1, user, body: "Coverage: 90%" };
  const { failed, comment, request } = runWorkflow(machine, same, [coverage]);
  expect(failed).toEqual([]);
  expect(comment).toMatch(/About the same.*Download the report/s);
  expect(request).toBe("POST repos/o/r/issues/7/comments");

  const quote = { id: 3, user: { login: "reviewer" }, body: `> ${comment}` };
  const earlier = [{ id: 2, user, body: comment }, quote, coverage];
  expect(runWorkflow(machine, same, earlier).request).toBe("PATCH repos/o/r/issues/comments/2");
});

test("the recipe fails a slower change, after it has commented and attached the report", async ({ page, machine }) => {
  const { failed, comment } = runWorkflow(machine, { before: 1_000_000, after: 1_200_000 });
  expect(failed).toEqual(["Judge"]);
  expect(comment).toMatch(/^\*\*Failed:\*\* The total grew.*net change of \w+.*×1\.20/s);

  const attached = action.runs.steps.find((step) => step.uses?.startsWith("actions/upload-artifact")).with.path;
  await visit(page, pathToFileURL(attached.replace("${{ runner.temp }}", machine.path("runner"))).href);
  await ready(page);
  await expect(page.locator(".verdict")).toContainText(/total grew by [\d.]+%/.exec(comment)[0]);
  await showView(page, "Source");
  await expect(page.getByText("the hot line")).toBeVisible();
});

test("the history keeps a profile of each push, and names the one that was slower", async ({ page, machine }) => {
  const git = (folder, ...words) => execFileSync("git", words, { cwd: machine.path(folder), stdio: "pipe" }).toString();
  git("", "init", "--bare", "--initial-branch", "profiles", "origin");
  git("project", "clone", machine.path("origin"), "history");
  for (const [place, rounds] of [1_000_000, 1_000_000, 1_000_000, 1_200_000].entries()) {
    const variables = { GITHUB_RUN_NUMBER: `${8 + place}`, GITHUB_SHA: "dcba"[place].repeat(40) };
    expect(runJob(machine, jobs.history, { program: rounds }, variables)).toEqual([]);
  }
  expect(git("origin", "ls-tree", "--name-only", "profiles").trim().split("\n")).toHaveLength(4);
  expect(readFileSync(machine.path("summary"), "utf8")).toMatch(/Slower from 11.?-aaaaaaa.*crunch/s);
  await visit(page, pathToFileURL(machine.path("project/history.html")).href);
  await expect(page.getByText("The series steps at 11-aaaaaaa.out.gz")).toBeVisible();
});
