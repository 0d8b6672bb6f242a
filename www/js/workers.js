// Starts workers from a Blob URL, because only then do they inherit the page's security policy.

import { offerReads } from "./file-relay.js";

/** @param {Assets} assets */
export function workerSupply(assets) {
  const url = URL.createObjectURL(new Blob([WORKER_SOURCE], { type: "text/javascript" }));
  /** @type {Promise<WebAssembly.Module> | null} */
  let compiled = null;
  /** @type {Worker | null} */
  let spare = null;

  function spawn() {
    const worker = new Worker(url, { name: "profscope" });
    compiled ??= assets.read("worker.wasm").then((bytes) => WebAssembly.compile(bytes));
    compiled
      .then((bootModule) => {
        const filePort = offerReads();
        worker.postMessage({ bootModule, filePort }, [filePort]);
      })
      .catch((error) => {
        // The next worker tries again: the connection may be back by then.
        compiled = null;
        worker.postMessage({ bootFailure: String(error?.message ?? error) });
      });
    return worker;
  }

  function warmUp() {
    if (spare) return;
    const worker = (spare = spawn());
    // Nobody hears a spare fail, so it must not be handed out afterwards.
    worker.addEventListener("error", (event) => {
      if (spare !== worker) return;
      event.preventDefault();
      worker.terminate();
      spare = null;
    });
  }

  function start() {
    const worker = spare ?? spawn();
    spare = null;
    setTimeout(warmUp);
    return worker;
  }

  return { start, warmUp };
}
