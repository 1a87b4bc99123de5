const END = -1;
/** A bin longer than this becomes a tree, or makes a small table grow. */
const LONG_BIN = 8;
/** A tree with at most this many keys becomes a list again when its bin is split. */
const SHORT_TREE = 6;
const MIN_TABLE_FOR_TREES = 64;

/**
 * The order in which Java's Properties gives its keys, which is that of a ConcurrentHashMap from Java 9 on.
 * Each key is identified by a number, which counts from 0 in the order of adding.
 */
export class HashOrder {
  readonly #hashes: number[] = [];
  /** For each key, the next in its bin. */
  readonly #next: number[] = [];
  #firsts = new Int32Array(16).fill(END);
  #trees = new Set<number>();

  /** Adds a key that is new. */
  add(hashCode: number): void {
    const hash = (hashCode ^ (hashCode >>> 16)) & 0x7fffffff;
    const key = this.#hashes.push(hash) - 1;
    const bin = hash & (this.#firsts.length - 1);
    if (this.#trees.has(bin)) {
      this.#next[key] = this.#firsts[bin];
      this.#firsts[bin] = key;
    } else {
      const keys = [...this.#keysFrom(this.#firsts[bin]), key];
      this.#link(bin, keys);
      if (keys.length > LONG_BIN) this.#treeifyOrGrow(bin);
    }
    if (this.#hashes.length >= 0.75 * this.#firsts.length) this.#double();
  }

  /** The place of each key in the order. */
  places(): Int32Array {
    const places = new Int32Array(this.#hashes.length);
    let place = 0;
    for (const first of this.#firsts) for (const key of this.#keysFrom(first)) places[key] = place++;
    return places;
  }

  #keysFrom(first: number): number[] {
    const keys: number[] = [];
    for (let key = first; key !== END; key = this.#next[key]) keys.push(key);
    return keys;
  }

  #link(bin: number, keys: number[]): void {
    this.#firsts[bin] = keys.at(0) ?? END;
    for (const [i, key] of keys.entries()) this.#next[key] = keys.at(i + 1) ?? END;
  }

  #treeifyOrGrow(bin: number): void {
    const size = this.#firsts.length;
    if (size >= MIN_TABLE_FOR_TREES) this.#trees.add(bin);
    else while (this.#firsts.length < 8 * size) this.#double();
  }

  /**
   * Splits each bin in two. Java keeps the last run of keys that go to the same half, and reverses the keys before it.
   */
  #double(): void {
    const firsts = this.#firsts;
    const trees = this.#trees;
    this.#firsts = new Int32Array(2 * firsts.length).fill(END);
    this.#trees = new Set();
    const binOf = (key: number): number => this.#hashes[key] & (this.#firsts.length - 1);
    for (const [old, first] of firsts.entries()) {
      if (first === END) continue;
      const keys = this.#keysFrom(first);
      const lastRun = trees.has(old) ? 0 : keys.findLastIndex((key) => binOf(key) !== binOf(keys[keys.length - 1])) + 1;
      const moved = [...keys.slice(0, lastRun).reverse(), ...keys.slice(lastRun)];
      for (const bin of [old, old + firsts.length]) {
        const half = moved.filter((key) => binOf(key) === bin);
        this.#link(bin, half);
        if (trees.has(old) && half.length > SHORT_TREE) this.#trees.add(bin);
      }
    }
  }
}
