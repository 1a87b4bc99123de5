/** The multiplier and the state have 48 bits. Each is held in two halves, so that every product is exact. */
const HALF = 2 ** 24;
const MULTIPLIER_HIGH = 0x5de;
const MULTIPLIER_LOW = 0xece66d;
const ADDEND = 0xb;

/** The numbers that `nextDouble` of Java's Random gives for a 32-bit seed. */
export function javaRandom(seed: number): () => number {
  let high = ((seed >> 24) & (HALF - 1)) ^ MULTIPLIER_HIGH;
  let low = (seed & (HALF - 1)) ^ MULTIPLIER_LOW;

  function next(bits: number): number {
    const product = low * MULTIPLIER_LOW + ADDEND;
    high = (high * MULTIPLIER_LOW + low * MULTIPLIER_HIGH + Math.floor(product / HALF)) % HALF;
    low = product % HALF;
    return (high << (bits - 24)) | (low >> (48 - bits));
  }

  return () => (next(26) * 2 ** 27 + next(27)) / 2 ** 53;
}
