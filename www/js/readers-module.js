// In a worker: runs readers.wasm beside the worker's own module, for as long as files are being read.

/** @typedef {{glue: Glue, memory: WebAssembly.Memory}} Instance */

export class ReadersModule {
  constructor() {
    /** @type {Instance | null} */
    this.instance = null;
    /** The most memory that it has had. */
    this.peakBytes = 0;
    /** @type {Promise<WebAssembly.Module>} */
    this.compiled = new Promise((resolve) => {
      self.addEventListener("message", (event) => {
        if (!event.data?.readersModule) return;
        event.stopImmediatePropagation();
        resolve(event.data.readersModule);
      });
    });
  }

  /** @private */
  async started() {
    if (!this.instance) {
      // If the page cannot fetch the module, it ends this worker.
      self.postMessage({ wantsReaders: true });
      const glue = GLUE["readers.wasm"]();
      this.instance = { glue, memory: glue.initSync({ module: await this.compiled }).memory };
    }
    return this.instance;
  }

  /**
   * Tells the page which files an archive holds, or why that cannot be said.
   * @param {File} archive
   */
  async unpack(archive) {
    const { glue } = await this.started();
    try {
      const files = await glue.unpackFile(archive);
      self.postMessage({ files }, { transfer: files.map(([, bytes]) => bytes.buffer) });
    } catch (refusal) {
      if (typeof refusal !== "string") throw refusal;
      self.postMessage({ refusal });
    }
  }

  /** @type {WorkerHost["readInModule"]} */
  async read(...request) {
    const { glue, memory } = await this.started();
    const outcome = await glue.readFile(...request);
    this.peakBytes = Math.max(this.peakBytes, memory.buffer.byteLength);
    return outcome;
  }

  /** WebAssembly's memory never shrinks. It is freed only with the instance. */
  drop() {
    this.instance = null;
  }
}
