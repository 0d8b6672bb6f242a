// Starts workers from a Blob URL, because only then do they inherit the page's security policy. The page fetches and
// compiles their module, once for all workers.

import { offerReads } from "./file-relay.js";
import { quiet } from "./quiet.js";

/** The event that tells a worker's owner that the module could not be loaded. Its `detail` is a message for users. */
export const MODULE_MISSING = "modulemissing";

/**
 * @param {Assets} assets
 * @param {ModuleName} bootName the module that each worker starts with
 */
export function workerSupply(assets, bootName) {
  const script = new Blob([WORKER_SOURCE], { type: "text/javascript" });
  const url = URL.createObjectURL(script);
  /** @type {Promise<WebAssembly.Module> | null} */
  let compiled = null;
  /** @type {Worker | null} */
  let spare = null;

  /**
   * Gives the compiled module. If that cannot be loaded, it tells the worker's owner and gives null.
   * @param {Worker} worker
   */
  async function moduleFor(worker) {
    compiled ??= assets.read(bootName).then((bytes) => WebAssembly.compile(bytes));
    try {
      return await compiled;
    } catch {
      // The next worker tries again: the connection may be back by then.
      compiled = null;
      const detail =
        `A part of Profscope (${bootName}) could not be loaded. Check the connection and try again. ` +
        "If that does not help, reload the page.";
      worker.dispatchEvent(new CustomEvent(MODULE_MISSING, { detail }));
      return null;
    }
  }

  function spawn() {
    const worker = new Worker(url, { name: "profscope" });
    moduleFor(worker).then((bootModule) => {
      if (!bootModule) return;
      const filePort = offerReads();
      worker.postMessage({ bootName, bootModule, script, filePort }, [filePort]);
    });
    return worker;
  }

  /** Keeps one worker ready for the next file. Resolves when that worker's module has arrived, or has failed to. */
  async function keepSpare() {
    if (spare) return;
    const worker = (spare = spawn());
    // A spare has no owner to hear of its failure, so a failed spare is discarded and never handed out.
    for (const failure of ["error", MODULE_MISSING]) {
      worker.addEventListener(failure, (event) => {
        if (spare !== worker) return;
        event.preventDefault();
        worker.terminate();
        spare = null;
      });
    }
    await compiled?.catch(() => {});
  }

  function start() {
    const worker = spare ?? spawn();
    spare = null;
    // Start the next spare only when the page is idle, or it would compete with this file for the processor.
    quiet().then(keepSpare);
    return worker;
  }

  return { start, keepSpare };
}
