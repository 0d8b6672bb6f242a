// Runs in each worker: holds the app's messages until the compiled module has arrived and started.

import { canReadFiles, readerThroughPage } from "./file-relay.js";
import { startHelpers } from "./helpers.js";
import { RelayedFiles } from "./relayed-files.js";

/** @type {unknown[]} */
const held = [];
/** Null until the module has started. @type {Glue | null} */
let glue = null;

// Only an exception, not a rejection, becomes an error event in the page.
self.addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  throw event.reason;
});

// Handles a request to unpack an archive. Until the module has started, it is held like any other message.
self.addEventListener("message", (event) => {
  if (!event.data?.archive || !glue) return;
  event.stopImmediatePropagation();
  unpack(glue, event.data.archive);
});

// In a helper, handles a request to read a file for the worker that started it.
self.addEventListener("message", (event) => {
  if (!event.data?.unaided || !glue) return;
  event.stopImmediatePropagation();
  const profile = glue.readUnaided(event.data.unaided);
  self.postMessage({ profile }, { transfer: profile ? [profile.buffer] : [] });
});

/**
 * Tells the page which files an archive holds, or why that cannot be said.
 * @param {Glue} engine
 * @param {File} archive
 */
async function unpack(engine, archive) {
  try {
    const files = await engine.unpackFile(archive);
    self.postMessage({ files }, { transfer: files.map(([, bytes]) => bytes.buffer) });
  } catch (refusal) {
    if (typeof refusal !== "string") throw refusal;
    self.postMessage({ refusal });
  }
}

self.onmessage = ({ data }) => {
  if (!data?.bootModule) {
    held.push(data);
    return;
  }
  globalThis.startHelpers = (files, mostBytes) => startHelpers(data, files, mostBytes);
  globalThis.relayedFiles =
    !data.filePort || canReadFiles() ? null : new RelayedFiles(readerThroughPage(data.filePort));
  glue = GLUE[/** @type {ModuleName} */ (data.bootName)]();
  // Rust's `main` replaces this handler with its own.
  glue.initSync({ module: data.bootModule });
  for (const message of held.splice(0)) self.dispatchEvent(new MessageEvent("message", { data: message }));
};
