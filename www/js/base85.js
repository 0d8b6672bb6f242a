// Four bytes as five characters, none of which must be escaped in a script, an attribute or JSON. It is 6% shorter than base64.

const DIGITS = Array.from({ length: 92 }, (_, index) => String.fromCharCode(35 + index))
  .filter((digit) => !"&<\\".includes(digit))
  .slice(0, 85);

/** @param {Uint8Array} bytes a multiple of four, as an xz file is */
export function toBase85(bytes) {
  const words = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const digits = [];
  for (let start = 0; start < bytes.length; start += 4) {
    for (let power = 4; power >= 0; power--) digits.push(DIGITS[Math.floor(words.getUint32(start) / 85 ** power) % 85]);
  }
  return digits.join("");
}

/** @param {string} text */
export function fromBase85(text) {
  const values = new Uint8Array(128);
  DIGITS.forEach((digit, value) => (values[digit.charCodeAt(0)] = value));
  const words = new DataView(new ArrayBuffer((text.length / 5) * 4));
  for (let group = 0; group < text.length / 5; group++) {
    let word = 0;
    for (let place = 0; place < 5; place++) word = word * 85 + values[text.charCodeAt(5 * group + place)];
    words.setUint32(4 * group, word);
  }
  return words.buffer;
}
