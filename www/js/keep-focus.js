// A button that removes itself, such as the × of a tab, would leave the keyboard's focus at the top of the document.

/** The elements that may inherit the focus. The first match in the nearest surviving ancestor gets it. */
const HEIRS = ".grid, .canvas, .profile-tab > [aria-current], .menu > button";

/** Restores lost focus whenever the app becomes idle. The app sets `data-busy` on the root while it reads or draws. */
export function keepFocus() {
  const root = document.documentElement;
  /** The element that had the focus last, and then all that were around it. @type {Element[]} */
  let lineage = [];
  document.addEventListener("focusin", (event) => {
    lineage = event.composedPath().filter((target) => target instanceof Element);
  });
  const handOn = () => {
    const isLost = lineage.length > 0 && !lineage[0].isConnected && document.activeElement === document.body;
    if (!isLost || root.hasAttribute("data-busy")) return;
    const around = lineage.find((element) => element.isConnected && element.querySelector(HEIRS));
    const heir = around?.querySelector(HEIRS) ?? document.querySelector("main button");
    lineage = [];
    if (heir instanceof HTMLElement) heir.focus({ preventScroll: true });
  };
  new MutationObserver(handOn).observe(root, { attributeFilter: ["data-busy"] });
}
