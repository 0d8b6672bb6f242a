// Loads a profile that is published beside the viewer.

/** "same-origin" also stops a redirect to another origin before it is followed. @type {RequestInit} */
const UNCACHED = { cache: "no-store", mode: "same-origin" };

/** @param {string} path */
function resolve(path) {
  let url;
  try {
    url = new URL(path, location.href);
  } catch {
    throw new Error(`The link's profile, ${path}, is not a valid address.`);
  }
  if (url.origin !== location.origin || url.protocol !== location.protocol) {
    throw new Error(`${path} is on another origin. A link can only open profiles on ${location.origin}.`);
  }
  return url;
}

/**
 * The browser reports a redirect that it gave up on and a dead connection alike; asking again tells them apart.
 * @param {URL} url
 * @param {string} path
 */
async function explainFailure(url, path) {
  const probe = await fetch(url, { ...UNCACHED, method: "HEAD", redirect: "manual" }).catch(() => null);
  return new Error(
    probe?.type === "opaqueredirect"
      ? `${path} redirects to another origin, perhaps to sign in, or in a loop. A link can only open profiles on ${location.origin}.`
      : `${path} could not be loaded: you are offline, or the server stopped answering.`,
  );
}

/**
 * Servers label unknown files in any way, so the content decides.
 * @param {Blob} body
 */
async function isWebPage(body) {
  const start = await body.slice(0, 1024).text();
  const markup = body.type.startsWith("text/html") ? /^\s*</ : /^\s*<(!doctype\s+html|html|head|body)\b/i;
  return markup.test(start);
}

/** @param {URL} url */
function fileName(url) {
  const name = url.pathname.split("/").pop() || "profile";
  try {
    return decodeURIComponent(name);
  } catch {
    // A bare "%" is part of many profilers' file names.
    return name;
  }
}

/** @param {string} path relative to the page */
export async function fetchProfile(path) {
  const url = resolve(path);
  const response = await fetch(url, UNCACHED).catch(() => null);
  if (!response) throw await explainFailure(url, path);
  if (response.status === 404) throw new Error(`${path} was not found on this server (404).`);
  if (!response.ok) throw new Error(`The server answered with status ${response.status} for ${path}.`);
  const body = await response.blob().catch(() => null);
  if (!body) throw new Error(`The download of ${path} broke off. Check the connection and follow the link again.`);
  if (await isWebPage(body)) {
    throw new Error(`${path} is an HTML page, not a profile. It may be the server's error or sign-in page.`);
  }
  return new File([body], fileName(url));
}

export async function refuseLink() {
  return Promise.reject(
    new Error("This single-file copy of Profscope makes no connections. Download the profile and drop it here."),
  );
}
