/** One of ggml's ways to store a tensor. */
export interface Encoding {
  /** Its number in a GGUF file. */
  readonly type: number;
  readonly bytesPerValue: number;
  encode(values: Float32Array): Uint8Array;
}

/** The values that share one 16-bit scale. */
export const BLOCK = 32;

export const F32: Encoding = { type: 0, bytesPerValue: 4, encode: (values) => new Uint8Array(values.buffer) };

export const Q4_0: Encoding = {
  type: 2,
  bytesPerValue: 18 / BLOCK,
  encode(values) {
    const bytes = new Uint8Array((values.length / BLOCK) * 18);
    for (let from = 0, to = 0; from < values.length; from += BLOCK, to += 18) {
      const scale = extremeOf(values, from) / -8;
      const inverse = scale ? 1 / scale : 0;
      writeFloat16(bytes, to, scale);
      for (let i = 0; i < 16; i++) {
        const low = ((values[from + i] ?? 0) * inverse + 8.5) | 0;
        const high = ((values[from + i + 16] ?? 0) * inverse + 8.5) | 0;
        bytes[to + 2 + i] = Math.min(15, low) | (Math.min(15, high) << 4);
      }
    }
    return bytes;
  },
};

export const Q8_0: Encoding = {
  type: 8,
  bytesPerValue: 34 / BLOCK,
  encode(values) {
    const bytes = new Uint8Array((values.length / BLOCK) * 34);
    for (let from = 0, to = 0; from < values.length; from += BLOCK, to += 34) {
      const scale = Math.abs(extremeOf(values, from)) / 127;
      const inverse = scale ? 1 / scale : 0;
      writeFloat16(bytes, to, scale);
      for (let i = 0; i < BLOCK; i++) bytes[to + 2 + i] = Math.floor((values[from + i] ?? 0) * inverse + 0.5);
    }
    return bytes;
  },
};

/** The value of a block that is furthest from zero, with its sign. */
function extremeOf(values: Float32Array, from: number): number {
  let extreme = 0;
  let size = 0;
  for (let i = from; i < from + BLOCK; i++) {
    const value = values[i] ?? 0;
    if (Math.abs(value) <= size) continue;
    if (!Number.isFinite(value)) throw new Error("a weight is NaN or infinite, as after a training run that diverged");
    extreme = value;
    size = Math.abs(value);
  }
  return extreme;
}

const float = new Float32Array(1);
const floatBits = new Uint32Array(float.buffer);

function writeFloat16(bytes: Uint8Array, at: number, value: number): void {
  const size = Math.min(Math.abs(value), 65504);
  float[0] = size;
  // A normal number keeps its top ten fraction bits, rounded, and moves its exponent's bias from 127 to 15.
  const bits = size < 2 ** -14 ? Math.round(size * 2 ** 24) : (((floatBits[0] ?? 0) + 0x1000) >> 13) - (112 << 10);
  bytes[at] = bits;
  bytes[at + 1] = (bits >> 8) | (value < 0 ? 0x80 : 0);
}
