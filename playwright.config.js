import { defineConfig } from "@playwright/test";
import { chromiumPath } from "./tools/browsers.js";

export default defineConfig({
  testDir: "tests",
  testMatch: "*.spec.js",
  fullyParallel: true,
  workers: 2,
  forbidOnly: Boolean(process.env.CI),
  reporter: "list",
  // Generous, so that a busy machine fails no test.
  timeout: 120_000,
  expect: { timeout: 30_000 },
  // The name of a project tells tests/support/any-browser.js which browser to start.
  projects: [
    { name: "chromium" },
    { name: "firefox", testMatch: ["browsers.spec.js", "embedding.spec.js"] },
    { name: "webkit", testMatch: ["browsers.spec.js", "embedding.spec.js"] },
  ],
  use: {
    viewport: { width: 1440, height: 900 },
    launchOptions: { executablePath: chromiumPath },
    screenshot: "only-on-failure",
  },
});
