// The files of a drop, with those in its folders. Browsers have two ways to look into a folder: entries and handles.

/** @typedef {{name: string, file: () => Promise<File>} | {name: string, children: () => Promise<Item[]>}} Item */

/**
 * @param {FileSystemEntry} entry
 * @returns {Item}
 */
function fromEntry(entry) {
  const { name } = entry;
  if (entry.isFile) {
    const fileEntry = /** @type {FileSystemFileEntry} */ (entry);
    return { name, file: () => new Promise((resolve, reject) => fileEntry.file(resolve, reject)) };
  }
  async function children() {
    const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
    const items = [];
    for (;;) {
      /** @type {FileSystemEntry[]} */
      const batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
      if (batch.length === 0) return items;
      for (const child of batch) items.push(fromEntry(child));
    }
  }
  return { name, children };
}

/**
 * @param {FileSystemHandle} handle
 * @returns {Item}
 */
function fromHandle(handle) {
  const { name } = handle;
  if (handle.kind === "file") return { name, file: () => /** @type {FileSystemFileHandle} */ (handle).getFile() };
  async function children() {
    const items = [];
    for await (const child of /** @type {FileSystemDirectoryHandle} */ (handle).values()) items.push(fromHandle(child));
    return items;
  }
  return { name, children };
}

/**
 * @param {Item} item
 * @param {string} path
 * @returns {Promise<DroppedFile[]>}
 */
async function walk(item, path) {
  const refuse = () => {
    throw new Error(`${path} could not be read, so nothing of this drop was opened. It may be gone, or protected.`);
  };
  if ("file" in item) return [{ file: await item.file().catch(refuse), path }];
  const children = await item.children().catch(refuse);
  const wanted = children.filter((child) => "file" in child || !child.name.startsWith("."));
  wanted.sort((a, b) => (a.name < b.name ? -1 : 1));
  return (await Promise.all(wanted.map((child) => walk(child, `${path}/${child.name}`)))).flat();
}

/** @param {DataTransferItem} dropped */
async function filesOf(dropped) {
  const entry = dropped.webkitGetAsEntry();
  if (!entry?.isDirectory) {
    const file = dropped.getAsFile();
    return file ? [{ file, path: file.name }] : [];
  }
  // Every browser has entries, but Chromium's cannot be read by a page that was opened from disk.
  const handle = location.protocol === "file:" && (await dropped.getAsFileSystemHandle?.().catch(() => null));
  return walk(handle ? fromHandle(handle) : fromEntry(entry), entry.name);
}

/**
 * Call this inside the drop handler: the browser empties the transfer afterwards.
 * @param {DataTransfer} dataTransfer
 */
export async function droppedFiles(dataTransfer) {
  return (await Promise.all(Array.from(dataTransfer.items, filesOf))).flat();
}
