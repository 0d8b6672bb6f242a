// The page's end of the messages to and from the viewer in a frame.

/** @typedef {File | {name: string, bytes: Blob | BufferSource}} GivenFile */
/** @typedef {string | number | boolean} Parameter */
/** The parameters of a link, such as `{view: "flame", select: "parse"}`. @typedef {Record<string, Parameter | Parameter[]> | string} View */
/** @typedef {{function: string, file: string | null, line: number | null}} Selection */
/** @typedef {{ready: null, select: Selection, error: {message: string}}} Details */

const VERSION = 1;
/** How long the viewer may take to start, once its page has loaded. */
const PATIENCE_MS = 30_000;

/**
 * Adds a viewer that fills the element.
 * @param {Element | ShadowRoot} element
 * @param {{url?: string | URL}} [options] `url` is that of a viewer's page, to use in place of the one in this package
 */
export function mount(element, { url } = {}) {
  const viewer = new Viewer(url === undefined ? null : new URL(url, document.baseURI));
  element.append(viewer.frame);
  return viewer;
}

export class Viewer {
  frame = document.createElement("iframe");
  /** It is rejected if the viewer cannot start. @type {Promise<void>} */
  ready;
  #events = new EventTarget();
  #ending = new AbortController();
  /** By the id of a message, or `undefined` for the start. @type {Map<number | undefined, (error?: string) => void>} */
  #waiting = new Map();
  #lastId = 0;

  /** The messages that are not answered yet, after the last one that opened. @type {Map<number, object>} */
  #sent = new Map();

  /** @param {URL | null} url */
  constructor(url) {
    const { frame } = this;
    // Without an origin of its own, the frame keeps the user's files from this page's scripts.
    const origin = url && url.origin !== location.origin ? " allow-same-origin" : "";
    frame.setAttribute("sandbox", `allow-scripts allow-downloads${origin}`);
    Object.assign(frame, { title: "Profscope", allow: "clipboard-write *" });
    frame.style.cssText = "display: block; width: 100%; height: 100%; border: 0";

    this.ready = this.#answerTo(undefined);
    // The failure is an event too, so nobody has to wait for this promise.
    this.ready.catch(() => {});
    addEventListener("message", (event) => this.#hear(event), { signal: this.#ending.signal });
    this.#load(url).catch((error) => this.#fail(undefined, `The viewer could not be loaded. ${error}`));
  }

  /** @param {URL | null} url */
  async #load(url) {
    const { frame } = this;
    // The page comes as a module, because bundlers lose or rewrite a file of HTML.
    const source = url ? { src: url.href } : { srcdoc: (await import("./page.js")).html };
    // A frame that changes its page while it is in the document may add an entry to the history.
    const { parentNode, nextSibling } = frame;
    frame.remove();
    Object.assign(frame, source);
    parentNode?.insertBefore(frame, nextSibling);
    const reason = url ? `Check its address, ${url}.` : "This page's Content-Security-Policy may forbid it.";
    const giveUp = () => this.#waiting.has(undefined) && this.#fail(undefined, `The viewer has not started. ${reason}`);
    frame.addEventListener("load", () => setTimeout(giveUp, PATIENCE_MS), { once: true });
  }

  /**
   * Shows these files in place of the earlier ones. If that fails, the promise is rejected and the earlier ones stay.
   * @param {GivenFile | GivenFile[]} files profiles, and their executables or source files
   * @param {{baseline?: GivenFile | GivenFile[], view?: View}} [options]
   * @returns {Promise<void>}
   */
  async open(files, { baseline = [], view = {} } = {}) {
    await this.ready;
    const id = ++this.#lastId;
    if (!this.frame.contentWindow) throw new Error("The viewer is no longer in the page.");
    const message = { profscope: VERSION, type: "open", id, files: listed(files), baseline: listed(baseline), view };
    this.#post(message);
    this.#sent.set(id, message);
    return this.#answerTo(id);
  }

  /** @param {object} message */
  #post(message) {
    // A sandboxed frame has no origin to name.
    const origin = this.frame.sandbox.contains("allow-same-origin") ? new URL(this.frame.src).origin : "*";
    this.frame.contentWindow?.postMessage(message, origin);
  }

  /**
   * @template {keyof Details} Type
   * @param {Type} type
   * @param {(detail: Details[Type]) => void} listener
   * @returns {() => void} stops the listening
   */
  on(type, listener) {
    const hear = (/** @type {Event} */ event) => listener(/** @type {CustomEvent} */ (event).detail);
    this.#events.addEventListener(type, hear);
    return () => this.#events.removeEventListener(type, hear);
  }

  /** Takes the viewer out of the page, which frees its memory. */
  remove() {
    this.#ending.abort();
    this.frame.remove();
    for (const settle of this.#waiting.values()) settle("The viewer is no longer in the page.");
  }

  /** @param {MessageEvent} event */
  #hear({ source, data }) {
    if (source !== this.frame.contentWindow || data?.profscope === undefined) return;
    if (data.profscope !== VERSION) {
      this.#fail(undefined, `This module takes messages of version ${VERSION}, not ${data.profscope}.`);
    } else if (data.type === "error") {
      this.#sent.delete(data.id);
      this.#fail(data.id, data.message);
    } else if (data.type === "select") {
      this.#emit("select", { function: data.function, file: data.file, line: data.line });
    } else if (data.type === "opened") {
      for (const id of this.#sent.keys()) if (id < data.id) this.#sent.delete(id);
      this.#waiting.get(data.id)?.();
    } else if (data.type === "ready") {
      // A frame starts anew when it is moved within the page.
      for (const message of this.#sent.values()) this.#post(message);
      this.#waiting.get(undefined)?.();
      this.#emit("ready", null);
    }
  }

  /**
   * @param {number | undefined} id
   * @returns {Promise<void>}
   */
  #answerTo(id) {
    return new Promise((resolve, reject) => {
      this.#waiting.set(id, (error) => {
        this.#waiting.delete(id);
        if (error === undefined) resolve();
        else reject(new Error(error));
      });
    });
  }

  /**
   * @param {number | undefined} id
   * @param {string} message
   */
  #fail(id, message) {
    this.#waiting.get(id)?.(message);
    this.#emit("error", { message });
  }

  /**
   * @template {keyof Details} Type
   * @param {Type} type
   * @param {Details[Type]} detail
   */
  #emit(type, detail) {
    this.#events.dispatchEvent(new CustomEvent(type, { detail }));
  }
}

/** @param {GivenFile | GivenFile[]} files */
function listed(files) {
  return [files].flat().map((file) => (file instanceof Blob ? { name: file.name, bytes: file } : file));
}
