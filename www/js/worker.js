// Runs in each worker: holds the app's messages until the compiled module has arrived and started.

import { canReadFiles, readerThroughPage } from "./file-relay.js";
import { RelayedFiles } from "./relayed-files.js";

/** @type {unknown[]} */
const held = [];

// Only an exception, not a rejection, becomes an error event in the page.
self.addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  throw event.reason;
});

self.onmessage = ({ data }) => {
  if (data?.bootFailure) throw new Error(data.bootFailure);
  if (!data?.bootModule) {
    held.push(data);
    return;
  }
  globalThis.relayedFiles = canReadFiles() ? null : new RelayedFiles(readerThroughPage(data.filePort));
  // Rust's `main` replaces this handler with its own.
  wasm_bindgen.initSync({ module: data.bootModule });
  for (const message of held.splice(0)) self.dispatchEvent(new MessageEvent("message", { data: message }));
};
