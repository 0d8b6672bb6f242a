// Bytes as text that is safe inside an HTML page. Runs in the browser and in the build.

/** Few enough bytes to pass as the arguments of one call. */
const CHUNK = 8192;

/** @param {Uint8Array} bytes */
export function toBase64(bytes) {
  const pieces = [];
  for (let start = 0; start < bytes.length; start += CHUNK) {
    pieces.push(String.fromCharCode(...bytes.subarray(start, start + CHUNK)));
  }
  return btoa(pieces.join(""));
}

/** @param {string} text */
export function fromBase64(text) {
  // Browsers since 2025 have this, and it is many times faster.
  if (Uint8Array.fromBase64) return Uint8Array.fromBase64(text);
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = binary.charCodeAt(index);
  return bytes;
}

/**
 * @param {BlobPart} data
 * @param {CompressionStream | DecompressionStream} transform
 */
function through(data, transform) {
  return new Response(new Blob([data]).stream().pipeThrough(transform)).arrayBuffer();
}

/** @param {BlobPart} data */
export async function pack(data) {
  return toBase64(new Uint8Array(await through(data, new CompressionStream("gzip"))));
}

/** @param {string} packed */
export function unpack(packed) {
  return through(fromBase64(packed), new DecompressionStream("gzip"));
}
