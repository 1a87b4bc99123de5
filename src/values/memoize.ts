const MAX_ENTRIES = 500;

/**
 * Caches the result of `make` for each key. The cache is bounded, because a script may build a new mask or pattern for
 * every row.
 */
export function memoize<Key, Made>(make: (key: Key) => Made): (key: Key) => Made {
  const cache = new Map<Key, Made>();
  return (key) => {
    let value = cache.get(key);
    if (value === undefined) {
      if (cache.size >= MAX_ENTRIES) cache.clear();
      cache.set(key, (value = make(key)));
    }
    return value;
  };
}
