// <prof-scope src="…" baseline="…" view="…" viewer="…">. This page fetches the files, and hands them to the viewer.

import { mount } from "./viewer.js";

/** @param {string} address */
async function fetched(address) {
  const response = await fetch(address).catch(() => null);
  if (!response?.ok) throw new Error(`${address} could not be loaded${response ? ` (${response.status})` : ""}.`);
  const name = new URL(address, document.baseURI).pathname.split("/").pop() || "profile";
  return { name, bytes: await response.arrayBuffer() };
}

function define() {
  const style = new CSSStyleSheet();
  style.replaceSync(":host { display: block; height: 720px } :host([hidden]) { display: none }");

  class ProfScope extends HTMLElement {
    static observedAttributes = ["src", "baseline", "view"];
    /** @type {import("./viewer.js").Viewer | null} */
    #viewer = null;
    #root = Object.assign(this.attachShadow({ mode: "open" }), { adoptedStyleSheets: [style] });
    #notice = Object.assign(document.createElement("p"), { role: "alert" });
    /** Counts the changes, so that a slow download does not replace a later one. */
    #changes = 0;

    connectedCallback() {
      this.#viewer = mount(this.#root, { url: this.getAttribute("viewer") ?? undefined });
      for (const type of /** @type {const} */ (["ready", "select", "error"])) {
        this.#viewer.on(type, (detail) => this.dispatchEvent(new CustomEvent(type, { detail })));
      }
      this.#show();
    }

    disconnectedCallback() {
      this.#viewer?.remove();
      this.#viewer = null;
    }

    attributeChangedCallback() {
      this.#show();
    }

    async #show() {
      const change = ++this.#changes;
      const isLatest = () => change === this.#changes && this.#viewer;
      // Attributes that are set together make one change.
      await Promise.resolve();
      const [src, baseline, view] = ProfScope.observedAttributes.map((name) => this.getAttribute(name));
      if (!src || !isLatest()) return;
      this.#notice.remove();
      try {
        const [file, earlier] = await Promise.all([fetched(src), baseline ? fetched(baseline) : []]);
        // The viewer shows and reports its own errors.
        if (isLatest()) this.#viewer?.open(file, { baseline: earlier, view: view ?? "" }).catch(() => {});
      } catch (error) {
        if (!isLatest()) return;
        this.#notice.textContent = /** @type {Error} */ (error).message;
        this.#root.prepend(this.#notice);
        this.dispatchEvent(new CustomEvent("error", { detail: { message: this.#notice.textContent } }));
      }
    }
  }
  customElements.define("prof-scope", ProfScope);
}

// A server that renders the page imports the module too, and has no elements.
if (globalThis.customElements && !customElements.get("prof-scope")) define();
