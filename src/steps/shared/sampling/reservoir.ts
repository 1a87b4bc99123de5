import { javaRandom } from './java-random.js';

/** Kettle discards this many random numbers before it starts. */
const WARM_UP_DRAWS = 100;

/** Gives, for one row after another, the place that it takes in a random sample, if any. */
export function reservoirPlaces(size: number, seed: number): () => number | undefined {
  const random = javaRandom(seed);
  for (let i = 0; i < WARM_UP_DRAWS; i++) random();
  let count = 0;
  return () => {
    const seen = count++;
    if (seen < size) return seen;
    return random() < size / seen ? Math.floor(size * random()) : undefined;
  };
}
