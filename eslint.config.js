import js from "@eslint/js";
import globals from "globals";

const filledInByTheBuild = {
  APP_GLUE: false,
  EXAMPLE_NAMES: false,
  GLUE: false,
  WORKER_SOURCE: false,
  RELEASE: false,
};

export default [
  { ignores: [".tools", "dist", "target", "fuzz", "test-results"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "prefer-const": "error", "no-var": "error" } },
  {
    files: ["www/js/**"],
    languageOptions: { globals: { ...globals.browser, ...globals.worker, ...filledInByTheBuild, profscope: false } },
  },
  { files: ["packages/npm/**"], languageOptions: { globals: globals.browser } },
  {
    files: ["*.js", "packages/npm/command.js", "tools/**", "crates/cli/**"],
    languageOptions: { globals: globals.node },
  },
  {
    // These also hold functions that run inside the page.
    files: ["tests/**", "bench/**"],
    languageOptions: { globals: { ...globals.node, ...globals.browser, profscope: false } },
  },
];
