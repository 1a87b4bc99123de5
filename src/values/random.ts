/** Gives numbers from 0 up to 1, with 53 random bits each. */
export function randomSource(seed?: number): () => number {
  const next = seed === undefined ? secureWords() : seededWords(seed);
  return () => ((next() >>> 5) * 2 ** 26 + (next() >>> 6)) / 2 ** 53;
}

function secureWords(): () => number {
  const pool = new Uint32Array(1024);
  let left = 0;
  return () => {
    if (left === 0) left = crypto.getRandomValues(pool).length;
    return pool[--left];
  };
}

/** The SplitMix32 generator. */
function seededWords(seed: number): () => number {
  let state = seed | 0;
  return () => {
    state = (state + 0x9e3779b9) | 0;
    const once = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    const twice = Math.imul(once ^ (once >>> 15), 0x735a2d97);
    return twice ^ (twice >>> 15);
  };
}
