// Keeps a fixed list of the app's own files for use offline. The page's security policy does not
// bind a service worker, so this one stores nothing else and leaves all other requests alone.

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
  // The last release stays, for tabs that still run it. Its files have addresses of their own.
  await Promise.all(older.slice(0, -1).map((name) => caches.delete(name)));
  await worker.clients.claim();
}

/**
 * The server's page names the newest release; without a server, ours names the cached one.
 * @param {Request} request
 */
async function page(request) {
  const response = await fetch(request, { cache: "no-cache" }).catch(() => null);
  if (response && response.status < 500) return response;
  return new Response(RELEASE.page, { headers: { "Content-Type": "text/html; charset=utf-8" } });
}
