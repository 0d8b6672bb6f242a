import { gunzipSync } from "node:zlib";

const GZIP_START = 0x1f;

/**
 * All that the profile of a saved report holds. It is the name of its layout and then gzip, in base64.
 * @param {string} packed
 */
export function payloadText(packed) {
  const payload = Buffer.from(packed, "base64");
  return gunzipSync(payload.subarray(payload.indexOf(GZIP_START))).toString();
}
