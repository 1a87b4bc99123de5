const MAX_ENTRIES = 500;

/** Keeps what `make` gives for each key. Scripts name masks and patterns anew for every row, so the store is bounded. */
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
