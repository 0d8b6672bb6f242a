// In WebKit, the worker of a page that was opened from disk can hold a file but cannot read it. The page can. So such
// a worker sends the piece that it wants back to the page, and gets its bytes. These are the two ends of that channel.

/** In the page: gives the port on which a worker can ask for reads. */
export function offerReads() {
  const { port1: port, port2: workersPort } = new MessageChannel();
  port.onmessage = async (/** @type {MessageEvent<{id: number, piece: Blob}>} */ { data: { id, piece } }) => {
    const bytes = await piece.arrayBuffer().catch(() => null);
    port.postMessage({ id, bytes }, bytes ? [bytes] : []);
  };
  return workersPort;
}

/** In the worker: whether it can read files without the page. A worker that cannot fails even on a blob of its own. */
export function canReadFiles() {
  try {
    new FileReaderSync().readAsArrayBuffer(new Blob(["probe"]));
    return true;
  } catch {
    return false;
  }
}

/**
 * In the worker: gives a function that has the page read a piece of a file. Its result is null if the page could not.
 * @param {MessagePort} port from `offerReads`
 * @returns {(piece: Blob) => Promise<Uint8Array | null>}
 */
export function readerThroughPage(port) {
  /** @type {Map<number, (bytes: ArrayBuffer | null) => void>} */
  const waiting = new Map();
  let lastId = 0;
  port.onmessage = ({ data: { id, bytes } }) => {
    waiting.get(id)?.(bytes);
    waiting.delete(id);
  };
  return async (piece) => {
    const id = ++lastId;
    port.postMessage({ id, piece });
    /** @type {ArrayBuffer | null} */
    const bytes = await new Promise((resolve) => waiting.set(id, resolve));
    // A file that has been cut short may give fewer bytes and no error.
    return bytes?.byteLength === piece.size ? new Uint8Array(bytes) : null;
  };
}
