// Work that nobody waits for must not take the processor or the network from work that the user does wait for.

/** How long the app must be idle. A file from a link, or from a drag that is under way, arrives within this time. */
const QUIET_MS = 1000;

/** Resolves once the app has been idle for a while. The app sets `data-busy` on the root while it reads or draws. */
export function quiet() {
  const root = document.documentElement;
  return new Promise((resolve) => {
    /** @type {ReturnType<typeof setTimeout> | undefined} */
    let timer;
    const wait = () => {
      clearTimeout(timer);
      if (!root.hasAttribute("data-busy")) timer = setTimeout(() => resolve(watcher.disconnect()), QUIET_MS);
    };
    const watcher = new MutationObserver(wait);
    watcher.observe(root, { attributeFilter: ["data-busy"] });
    wait();
  });
}
