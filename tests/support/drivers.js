// One way to work each of the three browsers. No one library drives them all as systems ship them: Playwright needs
// its own builds of Firefox and WebKit, Puppeteer knows no WebKit, and Selenium needs a geckodriver, which Debian lacks.

import { chromium } from "@playwright/test";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import puppeteer from "puppeteer-core";
import { Builder, By, Key, until } from "selenium-webdriver";
import { findFreePort } from "selenium-webdriver/net/portprober.js";
import { DriverService } from "selenium-webdriver/remote/index.js";
import { chromiumPath, firefoxPath, webkitDriverPath, xvfbPath } from "../../tools/browsers.js";

/**
 * A browser with one tab. Elements are named by XPath, which all the libraries know, and are waited for.
 * @typedef {object} Driver
 * @property {(url: string) => Promise<unknown>} goto
 * @property {(script: (argument: any) => unknown, argument?: unknown) => Promise<any>} evaluate
 * @property {(place: number | null) => Promise<void>} enter makes `evaluate` and `click` work in this frame, or in the page
 * @property {(xpath: string) => Promise<void>} click
 * @property {(xpath: string, paths: string[]) => Promise<void>} setFiles
 * @property {(key: string) => Promise<void>} shortcut presses a key together with Control, or Command on a Mac
 * @property {() => Promise<Uint8Array>} screenshot
 * @property {() => Promise<void>} close
 */

const SIZE = { width: 1440, height: 900 };
/** WebKit's window lists each download above the page, which leaves less of it every time. */
const WEBKIT_SIZE = { width: 1440, height: 1300 };
const PATIENCE_MS = 60_000;

export const NO_WEBKIT = "WebKit is missing: install webkit2gtk-driver and xvfb.";

/** Each takes the folder in which downloads are to land. @type {Record<string, (folder: string) => Promise<Driver>>} */
export const LAUNCHERS = { chromium: launchChromium, firefox: launchFirefox, webkit: launchWebKit };

/** @type {(downloads: string) => Promise<Driver>} */
async function launchChromium(downloads) {
  const browser = await chromium.launch({ executablePath: chromiumPath });
  const page = await browser.newPage({ viewport: SIZE });
  page.on("download", (download) => download.saveAs(join(downloads, download.suggestedFilename())));
  let frame = page.mainFrame();
  return {
    goto: (url) => page.goto(url),
    async enter(place) {
      const element = place === null ? null : await page.locator("iframe").nth(place).elementHandle();
      frame = (await element?.contentFrame()) ?? page.mainFrame();
    },
    evaluate: (script, argument) => frame.evaluate(script, argument),
    click: (xpath) => frame.locator(xpath).first().click(),
    setFiles: (xpath, paths) => page.locator(xpath).first().setInputFiles(paths),
    shortcut: (key) => page.keyboard.press(`ControlOrMeta+${key}`),
    screenshot: () => page.screenshot(),
    close: () => browser.close(),
  };
}

/** @type {(downloads: string) => Promise<Driver>} */
async function launchFirefox(downloads) {
  const browser = await puppeteer.launch({
    browser: "firefox",
    executablePath: firefoxPath,
    defaultViewport: SIZE,
    timeout: PATIENCE_MS,
    extraPrefsFirefox: {
      // The value 2 stands for the folder in `browser.download.dir`.
      "browser.download.folderList": 2,
      "browser.download.dir": downloads,
      "browser.download.alwaysOpenPanel": false,
    },
  });
  const page = await browser.newPage();
  page.on("dialog", (dialog) => dialog.accept());
  const modifier = process.platform === "darwin" ? "Meta" : "Control";
  let frame = page.mainFrame();
  return {
    goto: (url) => page.goto(url),
    async enter(place) {
      frame = place === null ? page.mainFrame() : await (await page.$$("iframe"))[place].contentFrame();
    },
    evaluate: (script, argument) => frame.evaluate(script, argument),
    click: (xpath) => frame.locator(`xpath/${xpath}`).click(),
    async setFiles(xpath, paths) {
      const input = await page.locator(`xpath/${xpath}`).waitHandle();
      await (await input.toElement("input")).uploadFile(...paths);
    },
    async shortcut(key) {
      await page.keyboard.down(modifier);
      await page.keyboard.press(/** @type {import("puppeteer-core").KeyInput} */ (key));
      await page.keyboard.up(modifier);
    },
    screenshot: () => page.screenshot(),
    close: () => browser.close(),
  };
}

/** @type {(downloads: string) => Promise<Driver>} */
async function launchWebKit(downloads) {
  if (!webkitDriverPath || !xvfbPath) throw new Error(NO_WEBKIT);
  const display = await startDisplay(xvfbPath);
  const port = await findFreePort();
  // The browser saves downloads in its home folder, as long as no setting there names another.
  const environment = { PATH: process.env.PATH ?? "", HOME: downloads, DISPLAY: display.name };
  const service = new DriverService.Builder(webkitDriverPath)
    .setLoopback(true)
    .setPort(port)
    .addArguments(`--port=${port}`)
    .setEnvironment(environment)
    .build();
  const server = await service.start(PATIENCE_MS);
  const driver = await new Builder()
    .disableEnvironmentOverrides()
    .usingServer(server)
    .withCapabilities({ browserName: "MiniBrowser" })
    .build();
  /** @param {string} xpath */
  const find = (xpath) => driver.wait(until.elementLocated(By.xpath(xpath)), PATIENCE_MS);
  await driver.executeScript("resizeTo(arguments[0].width, arguments[0].height)", WEBKIT_SIZE);
  return {
    goto: (url) => driver.get(url),
    async enter(place) {
      await driver.switchTo().defaultContent();
      if (place !== null) await driver.switchTo().frame((await driver.findElements(By.css("iframe")))[place]);
    },
    evaluate: (script, argument) => driver.executeScript(script, argument),
    click: (xpath) => find(xpath).click(),
    setFiles: (xpath, paths) => find(xpath).sendKeys(paths.join("\n")),
    shortcut: (key) => driver.actions().keyDown(Key.CONTROL).sendKeys(key).keyUp(Key.CONTROL).perform(),
    screenshot: async () => Buffer.from(await driver.takeScreenshot(), "base64"),
    async close() {
      await driver.quit();
      await service.kill();
      display.stop();
    },
  };
}

/**
 * WebKitGTK has no headless mode, so it gets a screen that exists only in memory.
 * @param {string} xvfb
 */
async function startDisplay(xvfb) {
  const screen = `${WEBKIT_SIZE.width}x${WEBKIT_SIZE.height}x24`;
  // The server picks a free number, and writes it to its output once it is ready.
  const options = ["-displayfd", "1", "-nolisten", "tcp", "-screen", "0", screen];
  const server = spawn(xvfb, options, { stdio: ["ignore", "pipe", "ignore"] });
  const stop = () => server.kill();
  process.once("exit", stop);
  const [number] = await once(server.stdout, "data", { signal: AbortSignal.timeout(PATIENCE_MS) });
  return { name: `:${number.toString().trim()}`, stop };
}
