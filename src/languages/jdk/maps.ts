import { Collection, comparing, joinItems, requireElement, type Comparator } from './collections.js';
import { equal, hashOf, raise, textOf } from './objects.js';
import { defineClass, typeNamed, type JavaType } from './types.js';

class Entry {
  /** The next entry in the same slot of the table. */
  next: Entry | undefined;

  constructor(
    readonly key: unknown,
    public value: unknown,
    readonly hash: number,
  ) {}

  toString(): string {
    return `${textOf(this.key)}=${textOf(this.value)}`;
  }
}

const emptyTable = (size: number): (Entry | undefined)[] => new Array<undefined>(size).fill(undefined);

type Ordering = 'hash' | 'insertion' | 'sorted';

export class JavaMap {
  readonly javaType: JavaType;
  /** The entries in insertion order. */
  readonly #entries = new Set<Entry>();
  /** It is several times as quick as a `Map`, which first hashes each string that is new to it in V8's runtime. */
  #table = emptyTable(16);
  /** The entries in iteration order, or undefined if that must be computed again. A sorted map uses only this. */
  #ordered: Entry[] | undefined = [];

  constructor(
    id = 'HashMap',
    private readonly ordering: Ordering = 'hash',
    readonly comparator?: Comparator | null,
  ) {
    this.javaType = typeNamed(id);
  }

  get size(): number {
    return this.#ordered?.length ?? this.#entries.size;
  }

  /**
   * A HashMap iterates in the order of Java's hash table, because the output of users' code can depend on that order.
   */
  get entries(): readonly Entry[] {
    if (this.#ordered) return this.#ordered;
    const slotOf = ({ hash }: Entry): number => (this.ordering === 'hash' ? this.#slotOf(hash) : 0);
    const slotted = Array.from(this.#entries, (entry) => ({ entry, slot: slotOf(entry) }));
    return (this.#ordered = slotted.sort((a, b) => a.slot - b.slot).map(({ entry }) => entry));
  }

  find(key: unknown): Entry | undefined {
    if (this.ordering !== 'sorted') return this.#findByHash(key, hashOf(key));
    const entry = this.entries.at(this.#sortedIndexOf(key));
    return entry && comparing(this.comparator)(key, entry.key) === 0 ? entry : undefined;
  }

  put(key: unknown, value: unknown): unknown {
    const found = this.find(key);
    const previous = found?.value ?? null;
    if (found) found.value = value;
    else if (this.ordering === 'sorted') this.#ordered?.splice(this.#sortedIndexOf(key), 0, new Entry(key, value, 0));
    else this.#add(new Entry(key, value, hashOf(key)));
    return previous;
  }

  /** In a sorted map, the entry with this key or the nearest before it. */
  floor(key: unknown): Entry | null {
    return this.find(key) ?? this.entries[this.#sortedIndexOf(key) - 1] ?? null;
  }

  /** In a sorted map, the entry with this key or the nearest after it. */
  ceiling(key: unknown): Entry | null {
    return this.entries[this.#sortedIndexOf(key)] ?? null;
  }

  putAll(other: JavaMap): this {
    for (const { key, value } of other.entries) this.put(key, value);
    return this;
  }

  remove(key: unknown): Entry | undefined {
    const found = this.find(key);
    if (!found) return undefined;
    if (this.ordering === 'sorted') return this.#ordered?.splice(this.#sortedIndexOf(key), 1)[0];
    const slot = this.#slotOf(found.hash);
    if (this.#table[slot] === found) this.#table[slot] = found.next;
    for (let entry = this.#table[slot]; entry; entry = entry.next) if (entry.next === found) entry.next = found.next;
    this.#entries.delete(found);
    this.#ordered = undefined;
    return found;
  }

  equals(other: unknown): boolean {
    if (!(other instanceof JavaMap) || other.size !== this.size) return false;
    return other.entries.every(({ key, value }) => equal(value, this.find(key)?.value));
  }

  hashCode(): number {
    return this.entries.reduce((hash, { key, value }) => (hash + (hashOf(key) ^ hashOf(value))) | 0, 0);
  }

  toString(): string {
    return `{${joinItems(this.entries)}}`;
  }

  #slotOf(hash: number): number {
    return (hash ^ (hash >>> 16)) & (this.#table.length - 1);
  }

  #findByHash(key: unknown, hash: number): Entry | undefined {
    let entry = this.#table[this.#slotOf(hash)];
    while (entry && (entry.hash !== hash || !equal(key, entry.key))) entry = entry.next;
    return entry;
  }

  #add(added: Entry): void {
    const grows = this.#entries.add(added).size > 0.75 * this.#table.length;
    if (grows) this.#table = emptyTable(2 * this.#table.length);
    for (const entry of grows ? this.#entries : [added]) {
      const slot = this.#slotOf(entry.hash);
      entry.next = this.#table[slot];
      this.#table[slot] = entry;
    }
    this.#ordered = undefined;
  }

  #sortedIndexOf(key: unknown): number {
    const { entries } = this;
    const order = comparing(this.comparator);
    let low = 0;
    let high = entries.length;
    while (low < high) {
      const middle = (low + high) >> 1;
      if (order(entries[middle].key, key) < 0) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}

/** A view of a map's values. Removing a value removes its entry. */
class Values extends Collection {
  constructor(private readonly map: JavaMap) {
    super(typeNamed('Collection'));
  }

  get size(): number {
    return this.map.size;
  }

  get items(): readonly unknown[] {
    return this.map.entries.map(({ value }) => value);
  }

  has(item: unknown): boolean {
    return this.items.some((value) => equal(item, value));
  }

  add(): boolean {
    return raise('UnsupportedOperationException');
  }

  remove(item: unknown): boolean {
    const entry = this.map.entries.find(({ value }) => equal(item, value));
    return entry !== undefined && this.map.remove(entry.key) !== undefined;
  }
}

/** A set, or a view of a map's keys. */
class KeySet extends Collection {
  constructor(
    readonly map: JavaMap,
    id = 'Set',
  ) {
    super(typeNamed(id));
  }

  get size(): number {
    return this.map.size;
  }

  get items(): readonly unknown[] {
    return this.map.entries.map(({ key }) => key);
  }

  has(item: unknown): boolean {
    return this.map.find(item) !== undefined;
  }

  add(item: unknown): boolean {
    return this.map.put(item, true) === null;
  }

  remove(item: unknown): boolean {
    return this.map.remove(item) !== undefined;
  }

  equals(other: unknown): boolean {
    return other instanceof KeySet && other.size === this.size && other.items.every((item) => this.has(item));
  }

  hashCode(): number {
    return this.items.reduce((hash: number, item) => (hash + hashOf(item)) | 0, 0);
  }
}

class EntrySet extends KeySet {
  override get items(): readonly unknown[] {
    return this.map.entries;
  }

  override remove(item: unknown): boolean {
    return item instanceof Entry && super.remove(item.key);
  }
}

declare module './signatures.js' {
  interface Held {
    Set: KeySet;
    SortedSet: KeySet;
    Map: JavaMap;
    SortedMap: JavaMap;
    Entry: Entry;
  }
}

defineClass('Set', 'java.util.Set', { parents: ['Collection'] });

defineClass(
  'SortedSet',
  'java.util.SortedSet',
  { parents: ['Set'] },
  {
    'Object first()': (self) => requireElement(self.map.entries.at(0)).key,
    'Object last()': (self) => requireElement(self.map.entries.at(-1)).key,
  },
);

defineClass(
  'Entry',
  'java.util.Map.Entry',
  { heldBy: Entry },
  {
    'Object getKey()': (self) => self.key,
    'Object getValue()': (self) => self.value,
    'void setValue(Object)': (self, value) => (self.value = value),
  },
);

defineClass(
  'Map',
  'java.util.Map',
  {},
  {
    'int size()': (self) => self.size,
    'boolean isEmpty()': (self) => self.size === 0,
    'Object get(Object)': (self, key) => self.find(key)?.value ?? null,
    'Object getOrDefault(Object,Object)': (self, key, fallback) => (self.find(key) ?? { value: fallback }).value,
    'boolean containsKey(Object)': (self, key) => self.find(key) !== undefined,
    'boolean containsValue(Object)': (self, value) => self.entries.some((entry) => equal(value, entry.value)),
    'Object put(Object,Object)': (self, key, value) => self.put(key, value),
    'Object putIfAbsent(Object,Object)': (self, key, value) => self.find(key)?.value ?? self.put(key, value),
    'Object replace(Object,Object)': (self, key, value) => (self.find(key) ? self.put(key, value) : null),
    'void putAll(Map)': (self, other) => self.putAll(other),
    'Object remove(Object)': (self, key) => self.remove(key)?.value ?? null,
    'void clear()': (self) => new KeySet(self).removeWhere(() => true),
    'Set keySet()': (self) => new KeySet(self),
    'Set entrySet()': (self) => new EntrySet(self),
    'Collection values()': (self) => new Values(self),
  },
);

defineClass(
  'SortedMap',
  'java.util.SortedMap',
  { parents: ['Map'] },
  {
    'Object firstKey()': (self) => requireElement(self.entries.at(0)).key,
    'Object lastKey()': (self) => requireElement(self.entries.at(-1)).key,
    'Entry firstEntry()': (self) => self.entries.at(0) ?? null,
    'Entry lastEntry()': (self) => self.entries.at(-1) ?? null,
    'Entry floorEntry(Object)': (self, key) => self.floor(key),
    'Entry ceilingEntry(Object)': (self, key) => self.ceiling(key),
    'Object floorKey(Object)': (self, key) => self.floor(key)?.key ?? null,
    'Object ceilingKey(Object)': (self, key) => self.ceiling(key)?.key ?? null,
  },
);

export const setOf = (
  items: readonly unknown[],
  id = 'HashSet',
  ordering: Ordering = 'hash',
  comparator?: Comparator,
): KeySet => {
  const set = new KeySet(new JavaMap('Map', ordering, comparator), id);
  set.addAll(items);
  return set;
};

for (const [kind, ordering] of [
  ['Hash', 'hash'],
  ['LinkedHash', 'insertion'],
  ['Tree', 'sorted'],
] as const) {
  const map = `${kind}Map`;
  const set = `${kind}Set`;
  const sorted = ordering === 'sorted' ? 'Sorted' : '';
  const aliases = kind === 'Hash' ? ['java.util.Hashtable', 'java.util.concurrent.ConcurrentHashMap'] : [];
  defineClass(
    map as 'Map',
    [`java.util.${map}`, ...aliases],
    { parents: [`${sorted}Map`] },
    {
      'new(int=)': () => new JavaMap(map, ordering),
      'new(Map)': (other) => new JavaMap(map, ordering).putAll(other),
      'new(Comparator)': (comparator) => new JavaMap(map, ordering, comparator),
      'Object clone()': (self) => new JavaMap(map, ordering, self.comparator).putAll(self),
    },
  );
  defineClass(
    set as 'Set',
    `java.util.${set}`,
    { parents: [`${sorted}Set`] },
    {
      'new(int=)': () => setOf([], set, ordering),
      'new(Collection)': (other) => setOf(other.items, set, ordering),
      'new(Comparator)': (comparator) => setOf([], set, ordering, comparator),
    },
  );
}
