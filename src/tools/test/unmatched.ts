/** Pairs the items of two lists that have equal keys, and returns the remaining items of each list. */
export function unmatched<T>(sides: readonly [T[], T[]], keyOf: (item: T, side: number) => string): T[][] {
  const keys = sides.map((items, side) => items.map((item) => keyOf(item, side)));
  return sides.map((items, side) => {
    const spare = new Map<string, number>();
    for (const key of keys[1 - side]) spare.set(key, (spare.get(key) ?? 0) + 1);
    return items.filter((_, i) => {
      const left = spare.get(keys[side][i]) ?? 0;
      spare.set(keys[side][i], left - 1);
      return left <= 0;
    });
  });
}
