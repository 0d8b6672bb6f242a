import { pack } from "./packing.js";

/**
 * The app's files on a web server, or in the service worker's cache.
 * @param {URL} folder the folder of this release
 * @returns {Assets}
 */
export function hostedAssets(folder) {
  /** @param {string} name */
  async function read(name) {
    const url = new URL(name.split("/").map(encodeURIComponent).join("/"), folder);
    const response = await fetch(url).catch(() => null);
    if (!response?.ok)
      throw new Error(`The file ${name} could not be loaded. Check the connection and reload the page.`);
    return response.arrayBuffer();
  }

  return { read, packed: async (name) => pack(await read(name)) };
}
