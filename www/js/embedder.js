// The viewer's end of the messages of docs/embedding.md. The Rust side decides what the embedder may hear.

const VERSION = 1;

/** @param {object} message */
function post(message) {
  // The embedder may have no origin to name. It cannot be replaced by another page either, since that would end this frame.
  parent.postMessage({ profscope: VERSION, ...message }, "*");
}

/**
 * @param {unknown} given
 * @returns {DroppedFile[]}
 */
function filesOf(given) {
  return [given ?? []].flat().map((/** @type {any} */ { name, bytes }) => {
    const isBytes = bytes instanceof Blob || bytes instanceof ArrayBuffer || ArrayBuffer.isView(bytes);
    if (!isBytes || typeof name !== "string") throw new Error("Each file needs a name, and its content as bytes.");
    return { file: new File([/** @type {BlobPart} */ (bytes)], name.slice(name.lastIndexOf("/") + 1)), path: name };
  });
}

/**
 * The parameters of a link. A list repeats its parameter.
 * @param {Record<string, unknown> | string} view
 */
function parametersOf(view) {
  if (typeof view === "string") return view;
  const encoded = (/** @type {unknown} */ value) =>
    encodeURIComponent(typeof value === "boolean" ? +value : `${value}`);
  const pairs = Object.entries(view).flatMap(([key, values]) => [values ?? []].flat().map((value) => [key, value]));
  return pairs.map((pair) => pair.map(encoded).join("=")).join("&");
}

/** @returns {Embedder | null} null if the viewer is in no frame */
export function findEmbedder() {
  if (parent === window) return null;
  /** @type {(errors: string) => void} */
  let answer = () => {};
  /** @type {(take: TakeFiles) => void} */
  let listen = () => {};
  /** @type {Promise<TakeFiles>} */
  const started = new Promise((resolve) => (listen = resolve));
  let last = started.then(() => post({ type: "ready" }));

  /** @param {any} message */
  async function handle({ profscope: version, type, id, files, baseline, view }) {
    try {
      if (version !== VERSION) throw new Error(`This viewer takes messages of version ${VERSION}, not ${version}.`);
      if (type !== "open") throw new Error(`There is no message of the type ${type}.`);
      const [take, given] = [await started, filesOf(files)];
      if (given.length === 0) throw new Error("The message has no files.");
      const errors = await new Promise((resolve) => {
        answer = resolve;
        take(given, filesOf(baseline), parametersOf(view ?? {}));
      });
      post(errors ? { type: "error", id, message: errors } : { type: "opened", id });
    } catch (error) {
      post({ type: "error", id, message: /** @type {Error} */ (error).message });
    }
  }

  addEventListener("message", ({ source, data }) => {
    // One message is handled at a time, so that each gets its own answer.
    if (source === parent && data?.profscope !== undefined) last = last.then(() => handle(data));
  });
  return {
    listen,
    answer: (errors) => answer(errors),
    select: (name, file, line) => post({ type: "select", function: name, file: file ?? null, line: line ?? null }),
  };
}

/** @param {string} message why the viewer cannot start */
export function tellFailure(message) {
  if (parent !== window) post({ type: "error", message });
}
