/** A module with one function that returns a v128, a type that only exists with SIMD. */
const SIMD_PROBE = [
  ...[0x00, 0x61, 0x73, 0x6d, 1, 0, 0, 0], // header
  ...[1, 5, 1, 0x60, 0, 1, 0x7b], // type section: () -> v128
  ...[3, 2, 1, 0], // function section
  ...[10, 8, 1, 6, 0, 0x41, 0, 0xfd, 0x0f, 0x0b], // code section: i32.const 0, i8x16.splat
];

/** The first thing that Profscope needs and this browser lacks, if any. */
export function missingFeature() {
  if (typeof WebAssembly !== "object") return "WebAssembly";
  if (!WebAssembly.validate(new Uint8Array(SIMD_PROBE))) return "WebAssembly SIMD";
  if (typeof Worker !== "function") return "Web Workers";
  if (typeof DecompressionStream !== "function") return "compression streams";
  return null;
}
