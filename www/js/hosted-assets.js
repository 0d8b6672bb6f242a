import { pack } from "./packing.js";

/** A download that brings nothing for this long is given up, so that the user can try again. */
const LONGEST_SILENCE_MS = 30_000;

/** @param {URL} url */
async function downloaded(url) {
  const request = new AbortController();
  let timer = setTimeout(() => request.abort(), LONGEST_SILENCE_MS);
  const watch = new TransformStream({
    transform(chunk, stream) {
      clearTimeout(timer);
      timer = setTimeout(() => request.abort(), LONGEST_SILENCE_MS);
      stream.enqueue(chunk);
    },
  });
  try {
    const response = await fetch(url, { signal: request.signal });
    if (!response.ok) throw new Error(response.statusText);
    return await new Response(response.body?.pipeThrough(watch)).arrayBuffer();
  } finally {
    clearTimeout(timer);
  }
}

/**
 * The app's files on a web server, or in the service worker's cache.
 * @param {URL} folder the folder of this release
 * @returns {Assets}
 */
export function hostedAssets(folder) {
  /** @param {string} name */
  async function read(name) {
    const url = new URL(name.split("/").map(encodeURIComponent).join("/"), folder);
    return downloaded(url).catch(() => {
      throw new Error(`The file ${name} could not be loaded. Check the connection and try again.`);
    });
  }

  return { read, packed: async (name) => pack(await read(name)) };
}
