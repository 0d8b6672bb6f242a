// Work that nobody waits for must not take the processor or the network from work that the user does wait for.

/** A file that is opened with the page, as by a link or a drag that is under way, comes within this time. */
const QUIET_MS = 1000;

/** Ends once the app has been at rest for a while. It marks the root element while it reads a file or draws. */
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
