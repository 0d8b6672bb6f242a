// Runs in each worker: holds the app's messages until the compiled module has arrived and started.

import { canReadFiles, readerThroughPage } from "./file-relay.js";
import { ReadersModule } from "./readers-module.js";
import { RelayedFiles } from "./relayed-files.js";

/** @type {unknown[]} */
const held = [];
const readers = new ReadersModule();

// Only an exception, not a rejection, becomes an error event in the page.
self.addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  throw event.reason;
});

// Until the worker has started, this message is held like any other.
self.addEventListener("message", (event) => {
  if (!event.data?.archive || !globalThis.profscopeWorker) return;
  event.stopImmediatePropagation();
  readers.unpack(event.data.archive);
});

self.onmessage = ({ data }) => {
  if (!data?.bootModule) {
    held.push(data);
    return;
  }
  globalThis.relayedFiles = canReadFiles() ? null : new RelayedFiles(readerThroughPage(data.filePort));
  // Rust's `main` replaces this handler with its own.
  const { memory } = GLUE[/** @type {ModuleName} */ (data.bootName)]().initSync({ module: data.bootModule });
  globalThis.profscopeWorker = {
    readInModule: (...request) => readers.read(...request),
    dropReaders: () => readers.drop(),
    wasmBytes: () => memory.buffer.byteLength + readers.peakBytes,
  };
  for (const message of held.splice(0)) self.dispatchEvent(new MessageEvent("message", { data: message }));
};
