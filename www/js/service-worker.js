// Keeps a fixed list of the app's own files for use offline. The page's security policy does not bind a service worker,
// so this one stores nothing else and leaves all other requests alone. It is shipped without minifying, so that users
// can check that.

/** How long the server may take to send the page, and the files of a new release, before the stored app runs. */
const PAGE_PATIENCE_MS = 3000;
const RELEASE_PATIENCE_MS = 10_000;
const UPDATE_FOUND_PATIENCE_MS = 1000;
/** How a page of the viewer names its release; see tools/pages.js. */
const BOOT_SCRIPT = /\b(app\/\w+\/)boot\.js\b/;

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
const scope = worker.registration.scope;
// Caches belong to the origin, which other copies of the viewer may share.
const cachePrefix = `profscope ${scope} `;

worker.addEventListener("install", (event) => event.waitUntil(install()));
worker.addEventListener("activate", (event) => event.waitUntil(activate()));

worker.addEventListener("fetch", (event) => {
  const { request } = event;
  const address = request.url.split(/[?#]/)[0];
  if (request.method !== "GET") return;
  if (request.mode === "navigate") {
    if (address === scope || address === `${scope}index.html`) event.respondWith(page(request));
  } else if (address.startsWith(`${scope}app/`) && request.cache !== "no-store") {
    event.respondWith(caches.match(request, { ignoreVary: true }).then((cached) => cached ?? fetch(request)));
  }
});

async function install() {
  const name = cachePrefix + RELEASE.folder;
  const cache = await caches.open(name);
  try {
    await cache.addAll(RELEASE.files.map((file) => RELEASE.folder + file));
  } catch (error) {
    await caches.delete(name);
    throw error;
  }
  await worker.skipWaiting();
}

async function activate() {
  const names = await caches.keys();
  const older = names.filter((name) => name.startsWith(cachePrefix) && name !== cachePrefix + RELEASE.folder);
  // Keep the previous release for tabs that still run it. Each release has its own URLs, so the two cannot mix.
  await Promise.all(older.slice(0, -1).map((name) => caches.delete(name)));
  await worker.clients.claim();
}

/**
 * Answers with the server's page, which names the newest release. If the server fails, answers with the stored page. A
 * captive portal cannot answer for an HTTPS host, so it counts as an unreachable server.
 * @param {Request} request
 */
async function page(request) {
  const response = await within(PAGE_PATIENCE_MS, wholeAnswer(request));
  if (response && !isOutage(response.status) && (await canStart(response))) return response;
  return new Response(RELEASE.page, { headers: { "Content-Type": "text/html; charset=utf-8" } });
}

/**
 * A connection can also stall or break after the headers, so this waits for the end of the body.
 * @param {Request} request
 */
async function wholeAnswer(request) {
  const response = await fetch(request, { cache: "no-cache" });
  await response.clone().arrayBuffer();
  return response;
}

/**
 * Whether the status means that the server is down. The user should see any other answer: it may be a page for signing
 * in, or say that the viewer has moved.
 * @param {number} status
 */
function isOutage(status) {
  const [requestTimeout, tooManyRequests] = [408, 429];
  return status >= 500 || status === requestTimeout || status === tooManyRequests;
}

/**
 * The page of another release is no use without that release's files, so they are stored before it is shown.
 * @param {Response} response
 */
async function canStart(response) {
  const folder = (await response.clone().text()).match(BOOT_SCRIPT)?.[1];
  if (!folder || folder === RELEASE.folder) return true;
  await within(RELEASE_PATIENCE_MS, installUpdate());
  // `addAll` stores every file or none, so one file stands for all.
  return Boolean(await caches.match(`${folder}boot.js`, { cacheName: cachePrefix + folder, ignoreVary: true }));
}

/** Ends when the server's newest service worker has stored its files, or has failed to. */
async function installUpdate() {
  const { registration } = worker;
  const updateFound = nextEvent(registration, "updatefound");
  await registration.update();
  // WebKit may end `update` a moment before it tells this worker of the one that it installs.
  if (!registration.installing) await within(UPDATE_FOUND_PATIENCE_MS, updateFound);
  const { installing } = registration;
  while (installing && ["parsed", "installing"].includes(installing.state)) await nextEvent(installing, "statechange");
}

/**
 * @param {EventTarget} target
 * @param {string} type
 * @returns {Promise<Event>}
 */
function nextEvent(target, type) {
  return new Promise((resolve) => target.addEventListener(type, resolve, { once: true }));
}

/**
 * Gives null if the work fails or takes too long.
 * @template T
 * @param {number} milliseconds
 * @param {Promise<T>} work
 * @returns {Promise<T | null>}
 */
function within(milliseconds, work) {
  const deadline = new Promise((resolve) => setTimeout(resolve, milliseconds, null));
  return Promise.race([work.catch(() => null), deadline]);
}
