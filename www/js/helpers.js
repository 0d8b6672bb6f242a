// Runs in the worker of a sum: starts further workers that read its next files, while it adds up. The files are still
// added one by one in their order, so the sum does not depend on the number of cores. A browser ends these workers
// together with the one that started them.

/** Each helper needs its own memory, and beyond this many, adding up is what takes the time. */
const MOST_HELPERS = 4;
/** Each helper may be this many files ahead, which bounds the memory of the profiles that wait. */
const FILES_PER_HELPER = 3;
/** Starting a worker takes about as long as reading this much. */
const LEAST_BYTES = 8_000_000;

/** One worker that reads the files that it is given, in turn. */
class Helper {
  /** @type {((bytes: Uint8Array | null) => void)[]} */
  #waiting = [];
  /** @type {Worker | null} */
  #worker = null;

  /**
   * @param {Boot} boot
   * @param {string} url That of the script of all workers.
   */
  constructor({ bootName, bootModule }, url) {
    try {
      this.#worker = new Worker(url, { name: "profscope helper" });
    } catch {
      // Some browsers let no worker start another. Each file is then read by the worker of the sum.
      return;
    }
    this.#worker.onmessage = ({ data }) => this.#waiting.shift()?.(data.profile ?? null);
    this.#worker.onerror = (event) => {
      event.preventDefault();
      this.stop();
    };
    this.#worker.postMessage({ bootName, bootModule });
  }

  get load() {
    return this.#worker ? this.#waiting.length : Infinity;
  }

  /**
   * @param {File} file
   * @returns {Promise<Uint8Array | null>}
   */
  read(file) {
    const worker = this.#worker;
    if (!worker) return Promise.resolve(null);
    worker.postMessage({ unaided: file });
    return new Promise((resolve) => this.#waiting.push(resolve));
  }

  stop() {
    this.#worker?.terminate();
    this.#worker = null;
    for (const resolve of this.#waiting.splice(0)) resolve(null);
  }
}

/**
 * @param {Boot} boot what this worker was started with
 * @param {File[]} files
 * @param {number} mostBytes No larger file goes to a helper.
 * @returns {ReadAhead}
 */
export function startHelpers(boot, files, mostBytes) {
  const small = files.filter((file) => file.size <= mostBytes);
  const isWorthwhile =
    small.length > 2 &&
    small.reduce((sum, file) => sum + file.size, 0) >= LEAST_BYTES &&
    navigator.hardwareConcurrency > 1 &&
    !globalThis.relayedFiles;
  const count = isWorthwhile ? Math.min(navigator.hardwareConcurrency, MOST_HELPERS, small.length) : 0;
  // On a page from the disk, a worker may not use the address that the page has made for the script.
  const url = count > 0 ? URL.createObjectURL(boot.script) : "";
  const helpers = Array.from({ length: count }, () => new Helper(boot, url));
  /** @type {Map<number, Promise<Uint8Array | null>>} */
  const started = new Map();
  let next = 0;

  /** @param {number} place */
  async function take(place) {
    for (; next < Math.min(files.length, place + count * FILES_PER_HELPER); next++) {
      const idlest = helpers.reduce((best, helper) => (helper.load < best.load ? helper : best));
      if (files[next].size <= mostBytes) started.set(next, idlest.read(files[next]));
    }
    const reading = started.get(place);
    started.delete(place);
    return reading ?? null;
  }

  return {
    take: count > 0 ? take : async () => null,
    stop: () => helpers.forEach((helper) => helper.stop()),
  };
}
