// Has a worker of its own unpack a zip or tar file, whose files then open like those of a dropped folder.

import { MODULE_MISSING } from "./workers.js";

/**
 * @param {File} archive
 * @param {Worker} worker one that has had no message yet
 * @returns {Promise<DroppedFile[]>}
 */
export async function unpackArchive(archive, worker) {
  /** @type {Promise<PackedFile[]>} */
  const answer = new Promise((resolve, reject) => {
    const refuse = (/** @type {string} */ sentence) => reject(new Error(sentence));
    worker.addEventListener("message", ({ data }) => (data.files ? resolve(data.files) : refuse(data.refusal)));
    worker.addEventListener(MODULE_MISSING, (event) => refuse(/** @type {CustomEvent} */ (event).detail));
    worker.addEventListener("error", (event) => {
      event.preventDefault();
      refuse("The browser has too little memory to unpack this. Unpack it yourself, and drop the folder.");
    });
  });
  worker.postMessage({ archive });
  const files = await answer.finally(() => worker.terminate());
  return files.map(([path, bytes, lastModified]) => ({
    file: new File([bytes], path.slice(path.lastIndexOf("/") + 1), { lastModified }),
    path: `${archive.name}/${path}`,
  }));
}
