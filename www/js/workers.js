// Starts workers from a Blob URL, because only then do they inherit the page's security policy. The page fetches and
// compiles their modules, once for all workers.

import { offerReads } from "./file-relay.js";
import { quiet } from "./quiet.js";

/** The event by which a worker's owner hears that it waits for a module in vain. Its `detail` is a sentence. */
export const MODULE_MISSING = "modulemissing";

/**
 * @param {Assets} assets
 * @param {ModuleName} bootName the module that each worker starts with
 */
export function workerSupply(assets, bootName) {
  const url = URL.createObjectURL(new Blob([WORKER_SOURCE], { type: "text/javascript" }));
  /** @type {Map<ModuleName, Promise<WebAssembly.Module>>} */
  const modules = new Map();
  /** @type {Worker | null} */
  let spare = null;

  /**
   * Gives null if the module cannot be had, and then tells the worker's owner.
   * @param {Worker} worker
   * @param {ModuleName} name
   */
  async function moduleFor(worker, name) {
    const compiled = modules.get(name) ?? assets.read(name).then((bytes) => WebAssembly.compile(bytes));
    modules.set(name, compiled);
    try {
      return await compiled;
    } catch {
      // The next worker tries again: the connection may be back by then.
      modules.delete(name);
      const detail =
        `A part of Profscope (${name}) could not be loaded. Check the connection and try again. ` +
        "If that does not help, reload the page.";
      worker.dispatchEvent(new CustomEvent(MODULE_MISSING, { detail }));
      return null;
    }
  }

  function spawn() {
    const worker = new Worker(url, { name: "profscope" });
    worker.addEventListener("message", async (event) => {
      if (!event.data?.wantsReaders) return;
      event.stopImmediatePropagation();
      const readersModule = await moduleFor(worker, "readers.wasm");
      if (readersModule) worker.postMessage({ readersModule });
    });
    moduleFor(worker, bootName).then((bootModule) => {
      if (!bootModule) return;
      const filePort = offerReads();
      worker.postMessage({ bootName, bootModule, filePort }, [filePort]);
    });
    return worker;
  }

  /** Keeps one worker ready for the next file. It ends when that worker's module has arrived, or has failed to. */
  async function keepSpare() {
    if (spare) return;
    const worker = (spare = spawn());
    // Nobody hears a spare fail, so it must not be handed out afterwards.
    for (const failure of ["error", MODULE_MISSING]) {
      worker.addEventListener(failure, (event) => {
        if (spare !== worker) return;
        event.preventDefault();
        worker.terminate();
        spare = null;
      });
    }
    await modules.get(bootName)?.catch(() => {});
  }

  function start() {
    const worker = spare ?? spawn();
    spare = null;
    quiet().then(keepSpare);
    return worker;
  }

  return { start, keepSpare };
}
