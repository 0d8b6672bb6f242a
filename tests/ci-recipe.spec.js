// Runs the workflow of docs/ci.md, step by step, as a runner would.

import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { parse } from "yaml";
import { expect, ready, visit } from "./support/index.js";
import { archive, test } from "./support/tool.js";
import { showView } from "./support/viewer.js";

const recipe = readFileSync(join(import.meta.dirname, "../docs/ci.md"), "utf8");
const { steps } = parse(/```yaml\n(.*?)```/s.exec(recipe)[1]).jobs.profile;

const program = (rounds) => `volatile long sum;
void crunch(void) {
  for (long round = 0; round < ${rounds}; round++) sum += round; /* the hot line */
}
int main(void) { crunch(); }
`;

/** Gives the names of the steps that failed, the comment that was posted, and the request that posted it. */
function runWorkflow(machine, rounds, earlierComments = []) {
  for (const [side, count] of Object.entries(rounds)) {
    machine.write(`project/${side}/benchmark.c`, program(count));
    machine.write(`project/${side}/Makefile`, "benchmark: benchmark.c\n\tcc -gdwarf-4 -o $@ $<\n");
  }
  machine.write("comments.json", JSON.stringify(earlierComments));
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
  const [GITHUB_PATH, GITHUB_STEP_SUMMARY] = [machine.write("path", ""), machine.path("summary")];
  const failed = [];
  for (const step of steps.filter((step) => step.run)) {
    const added = readFileSync(GITHUB_PATH, "utf8").split("\n").filter(Boolean);
    const PATH = [...added, machine.path("bin"), process.env.PATH].join(":");
    const env = { ...process.env, ...step.env, ISSUES: "issues", NUMBER: "7", PATH, GITHUB_PATH, GITHUB_STEP_SUMMARY };
    if (spawnSync("bash", ["-e", "-c", step.run], { cwd: machine.path("project"), env }).status !== 0)
      failed.push(step.name);
  }
  const [comment, request] = ["posted", "request"].map((name) => readFileSync(machine.path(name), "utf8").trim());
  return { failed, comment, request };
}

test("the recipe passes a change that costs nothing, and edits no comment but its own", ({ machine }) => {
  const same = { before: 1_000_000, after: 1_000_000 };
  const user = { login: "github-actions[bot]" };
  const coverage = { id: 1, user, body: "Coverage: 90%" };
  const { failed, comment, request } = runWorkflow(machine, same, [coverage]);
  expect(failed).toEqual([]);
  expect(comment).toMatch(/Before: 5 runs.*Download the report/s);
  expect(request).toBe("POST issues/7/comments");

  const quote = { id: 3, user: { login: "reviewer" }, body: `> ${comment}` };
  const earlier = [{ id: 2, user, body: comment }, quote, coverage];
  expect(runWorkflow(machine, same, earlier).request).toBe("PATCH issues/comments/2");
});

test("the recipe fails a slower change, after it has commented and attached the report", async ({ page, machine }) => {
  const { failed, comment } = runWorkflow(machine, { before: 1_000_000, after: 1_200_000 });
  expect(failed).toEqual(["Judge"]);
  expect(comment).toMatch(/^\*\*Failed:\*\* The total grew.*net change of \w+.*×1\.20/s);

  const attached = steps.find((step) => step.uses?.startsWith("actions/upload-artifact")).with.path;
  await visit(page, pathToFileURL(machine.path(`project/${attached}`)).href);
  await ready(page);
  await showView(page, "Source");
  await expect(page.getByText("the hot line")).toBeVisible();
});
