// The bytes of files, for a worker that has to ask the page for them. In WebKit, a worker of a page that was opened
// from disk may not read files itself (see file-relay.js).
//
// The page's answer can be awaited only between the steps of a reader, so the bytes that a step needs must be here
// before it begins. Line-based formats are streamed: a window that moves ahead of the reader is enough, however large
// the file is. Any other format is read in one step. If that runs past the window, the read fails, the file is fetched
// whole, and the worker tries again.

const MIB = 2 ** 20;
/** This much of a file's start is enough to tell what kind of file it is. */
const HEAD_BYTES = 64 * 1024;
const CHUNK_BYTES = 4 * MIB;
/** Covers the longest step of a line-based reader: detecting the format in 8 MiB of text, which may be UTF-16. */
const WINDOW_BYTES = 20 * MIB;
const MOST_WHOLE_BYTES = 1024 * MIB;
const PAST_LIMIT =
  "This input has more than 1 GiB in files that must be held whole, which is the limit when this browser " +
  "opens Profscope from disk. Open fewer files at once, or use the hosted viewer or the command-line tool.";

/** @typedef {{wanted: number, fetched: number, bytes: Uint8Array}} Head the start of a file, which may be all of it */
/** @typedef {{start: number, bytes: Uint8Array}} Chunk */

export class RelayedFiles {
  /** @param {(piece: Blob) => Promise<Uint8Array | null>} read gives null for a file that cannot be read */
  constructor(read) {
    this.read = read;
    /** @type {Map<File, Head>} */
    this.heads = new Map();
    /** Files are read one after the other, so one window serves all. @type {{file: File, chunks: Chunk[]} | null} */
    this.window = null;
  }

  /**
   * Fetches the start of each file.
   * @param {File[]} files
   */
  async begin(files) {
    for (const file of files) {
      this.heads.set(file, { wanted: Math.min(file.size, HEAD_BYTES), fetched: 0, bytes: new Uint8Array() });
    }
    await this.fetchMissed();
  }

  /** Frees all bytes. */
  end() {
    this.heads.clear();
    this.window = null;
  }

  /**
   * Moves the window to `position`, and fills it.
   * @param {File} file
   * @param {number} position
   */
  async readAhead(file, position) {
    const chunks = this.chunksOf(file).filter((chunk) => endOf(chunk) > position);
    this.window = { file, chunks };
    const last = chunks.at(-1);
    let start = last ? endOf(last) : Math.max(position, this.headOf(file).bytes.length);
    for (; start < Math.min(file.size, position + WINDOW_BYTES); start += CHUNK_BYTES) {
      const bytes = await this.read(file.slice(start, start + CHUNK_BYTES));
      if (!bytes) throw new Error("The page could not read the file.");
      chunks.push({ start, bytes });
    }
  }

  /**
   * Gives some bytes from `position` on. If none are here, it fails, and `fetchMissed` will fetch the whole file.
   * @param {File} file
   * @param {number} position
   */
  readOn(file, position) {
    const held = [{ start: 0, bytes: this.headOf(file).bytes }, ...this.chunksOf(file)];
    const chunk = held.find((chunk) => chunk.start <= position && position < endOf(chunk));
    if (!chunk) throw this.miss(file, file.size);
    return chunk.bytes.subarray(position - chunk.start);
  }

  /**
   * Gives exactly this range. If it is not here, it fails, and `fetchMissed` will fetch the file up to `end`.
   * @param {File} file
   * @param {number} start
   * @param {number} end
   */
  slice(file, start, end) {
    const { bytes } = this.headOf(file);
    const needed = Math.min(end, file.size);
    if (needed > bytes.length) throw this.miss(file, needed);
    return bytes.subarray(start, end);
  }

  /** Fetches the bytes that failed reads asked for. Returns whether there were any, so that a retry can get further. */
  async fetchMissed() {
    this.window = null;
    const missed = [...this.heads].filter(([, head]) => head.wanted > head.fetched);
    for (const [file, head] of missed) {
      // Mark the range as fetched even if the read fails, or an unreadable file would be retried for ever.
      head.fetched = head.wanted;
      head.bytes = (await this.read(file.slice(0, head.wanted))) ?? new Uint8Array();
    }
    return missed.length > 0;
  }

  /**
   * Notes that a file is wanted up to `end`, if the limit allows, and gives the error for the read that wanted it.
   * @private
   * @param {File} file
   * @param {number} end
   */
  miss(file, end) {
    const head = this.headOf(file);
    const othersHeld = [...this.heads.values()].filter((other) => other !== head && other.wanted > HEAD_BYTES);
    if (othersHeld.reduce((sum, other) => sum + other.wanted, end) > MOST_WHOLE_BYTES)
      return new RangeError(PAST_LIMIT);
    head.wanted = Math.max(head.wanted, end);
    return new Error("These bytes have not been fetched.");
  }

  /**
   * @private
   * @param {File} file one of those given to `begin`
   */
  headOf(file) {
    return /** @type {Head} */ (this.heads.get(file));
  }

  /**
   * @private
   * @param {File} file
   */
  chunksOf(file) {
    return this.window?.file === file ? this.window.chunks : [];
  }
}

/** @param {Chunk} chunk */
function endOf({ start, bytes }) {
  return start + bytes.length;
}
