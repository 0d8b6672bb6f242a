// Gives the Rust app its host object and starts it, or says why it cannot start.

import { unpackArchive } from "./archives.js";
import { download } from "./download.js";
import { droppedFiles } from "./dropped-files.js";
import { findEmbedder, tellFailure } from "./embedder.js";
import { fetchProfile, refuseLink } from "./fetch-profile.js";
import { hostedAssets } from "./hosted-assets.js";
import { keepFocus } from "./keep-focus.js";
import { quiet } from "./quiet.js";
import { DATA_BLOCK_ID, assembleReport, readDataBlock } from "./single-file.js";
import { missingFeature } from "./support.js";
import { workerSupply } from "./workers.js";

/** @param {string} sentence */
function giveUp(sentence) {
  const paragraph = document.createElement("p");
  paragraph.id = "startup";
  paragraph.setAttribute("role", "alert");
  paragraph.textContent = sentence;
  const root = /** @type {HTMLElement} */ (document.getElementById("app"));
  root.textContent = "";
  root.appendChild(paragraph);
  tellFailure(sentence);
}

/**
 * Registers the service worker once the page is idle. It fetches every module and example, which must not delay what
 * the user waits for.
 */
async function storeForOfflineUse() {
  await quiet();
  // Absent over plain HTTP and refused in some private windows; the page works without it.
  navigator.serviceWorker?.register("sw.js").catch(() => {});
}

/** @param {HTMLScriptElement} script the element of this very script */
async function start(script) {
  const block = document.getElementById(DATA_BLOCK_ID);
  const hosted = !block;
  const { assets, report } = block
    ? readDataBlock(block.textContent)
    : { assets: hostedAssets(new URL(".", script.src)), report: null };
  block?.remove();
  const workers = workerSupply(assets, report ? "report.wasm" : "engine.wasm");

  globalThis.profscope = {
    hosted,
    report,
    embedder: findEmbedder(),
    startWorker: workers.start,
    fetchProfile: hosted ? fetchProfile : refuseLink,
    droppedFiles,
    unpack: (archive) => unpackArchive(archive, workers.start()),
    download,
    async example(name) {
      if (!EXAMPLE_NAMES.includes(name)) throw new Error(`There is no example named ${name}.`);
      return new File([await assets.read(`examples/${name}`)], name);
    },
    assembleReport(view, profiles) {
      // The arrays may be views of wasm memory, which can move while the assets load.
      return assembleReport(assets, { view, profiles: profiles.map((bytes) => bytes.slice()) });
    },
    notices: async () => new TextDecoder().decode(await assets.read("notices.txt")),
  };

  const app = await assets.read("app.wasm");
  // Start the worker only after app.wasm has arrived, so that the two downloads do not compete. The worker then gets
  // ready while the start screen is drawn.
  const spare = workers.keepSpare();
  keepFocus();
  // While its script is the current one, the glue works out that script's address, which fails in a page that has none.
  await APP_GLUE()({ module_or_path: app });
  if (hosted && !profscope.embedder) spare.then(storeForOfflineUse);
}

const missing = missingFeature();
if (missing) {
  giveUp(
    `Profscope needs ${missing}, which this browser lacks or has switched off. Use a current Firefox, Chrome, Edge or Safari.`,
  );
} else {
  /** @type {HTMLElement} */ (document.getElementById("startup")).textContent = "Loading Profscope…";
  start(/** @type {HTMLScriptElement} */ (document.currentScript)).catch((error) =>
    giveUp(`Profscope could not start. ${error?.message ?? error}`),
  );
}
