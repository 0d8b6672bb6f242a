/** Long enough for any browser to have begun the download. */
const DOWNLOAD_LIFETIME_MS = 60_000;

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
