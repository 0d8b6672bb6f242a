// Files coming in by a drop and going out as a download.

/** Long enough for any browser to have begun the download. */
const DOWNLOAD_LIFETIME_MS = 60_000;

/** @param {FileSystemDirectoryEntry} folder */
async function children(folder) {
  const reader = folder.createReader();
  /** @type {FileSystemEntry[]} */
  const entries = [];
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) return entries.sort((a, b) => (a.name < b.name ? -1 : 1));
    entries.push(...batch);
  }
}

/**
 * @param {FileSystemEntry} entry
 * @param {string} path
 * @returns {Promise<DroppedFile[]>}
 */
async function walk(entry, path) {
  if (entry.isFile) {
    const file = /** @type {FileSystemFileEntry} */ (entry);
    return [{ file: await new Promise((resolve, reject) => file.file(resolve, reject)), path }];
  }
  const entries = await children(/** @type {FileSystemDirectoryEntry} */ (entry));
  const wanted = entries.filter((child) => child.isFile || !child.name.startsWith("."));
  return (await Promise.all(wanted.map((child) => walk(child, `${path}/${child.name}`)))).flat();
}

/**
 * Call this inside the drop handler: the browser empties the transfer afterwards.
 * @param {DataTransfer} dataTransfer
 */
export async function droppedFiles(dataTransfer) {
  const found = Array.from(dataTransfer.items, (item) => {
    const entry = item.webkitGetAsEntry();
    if (entry?.isDirectory) return walk(entry, entry.name);
    const file = item.getAsFile();
    return file ? [{ file, path: file.name }] : [];
  });
  return (await Promise.all(found)).flat();
}

/**
 * @param {string} name
 * @param {Blob} data
 */
export function download(name, data) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(data);
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), DOWNLOAD_LIFETIME_MS);
}
