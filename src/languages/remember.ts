const MAX_ENTRIES = 500;

/**
 * Caches the result of `make` for each key. The cache is bounded, because a script may build a new mask or pattern for
 * every row.
 */
export function remembered<Key, Made>(make: (key: Key) => Made): (key: Key) => Made {
  const made = new Map<Key, Made>();
  return (key) => {
    let value = made.get(key);
    if (value === undefined) {
      if (made.size >= MAX_ENTRIES) made.clear();
      made.set(key, (value = make(key)));
    }
    return value;
  };
}
