import { stringHash } from '../../values/hash.js';
import { classOf, compare, equal, hashOf, raise, textOf } from './objects.js';
import { defineClass, typeNamed, type JavaType } from './types.js';

export interface Comparator {
  compare(a: unknown, b: unknown): number;
}

export const comparing =
  (comparator?: Comparator | null) =>
  (a: unknown, b: unknown): number =>
    comparator ? comparator.compare(a, b) : compare(a, b);

const listed = (items: Iterable<unknown>): string => Array.from(items, textOf).join(', ');

export abstract class Collection {
  constructor(readonly javaType: JavaType) {}

  abstract get size(): number;
  /** The items in order. The array must not be changed. */
  abstract get items(): readonly unknown[];
  abstract has(item: unknown): boolean;
  abstract add(item: unknown): boolean;
  abstract remove(item: unknown): boolean;

  addAll(items: readonly unknown[]): boolean {
    return [...items].filter((item) => this.add(item)).length > 0;
  }

  removeWhere(isDropped: (item: unknown) => boolean): boolean {
    return this.items.filter(isDropped).filter((item) => this.remove(item)).length > 0;
  }

  toString(): string {
    return `[${listed(this.items)}]`;
  }
}

export class List extends Collection {
  constructor(
    readonly items: unknown[] = [],
    id = 'ArrayList',
  ) {
    super(typeNamed(id));
  }

  get size(): number {
    return this.items.length;
  }

  checked(index: number, limit = this.size): number {
    return index >= 0 && index < limit
      ? index
      : raise('IndexOutOfBoundsException', `Index ${index} out of bounds for length ${this.size}`);
  }

  indexOf(item: unknown): number {
    return this.items.findIndex((each) => equal(item, each));
  }

  has(item: unknown): boolean {
    return this.indexOf(item) >= 0;
  }

  add(item: unknown): boolean {
    return this.items.push(item) > 0;
  }

  remove(item: unknown): boolean {
    const index = this.indexOf(item);
    return index >= 0 && this.items.splice(index, 1).length > 0;
  }

  equals(other: unknown): boolean {
    return other instanceof List && sameItems(this.items, other.items);
  }

  hashCode(): number {
    return this.items.reduce((hash: number, item) => (Math.imul(hash, 31) + hashOf(item)) | 0, 1);
  }
}

const sameItems = (a: ArrayLike<unknown>, b: ArrayLike<unknown>): boolean =>
  a.length === b.length && Array.from(a).every((item, i) => equal(item, b[i]));

class Entry {
  constructor(
    readonly key: unknown,
    public value: unknown,
  ) {}

  toString(): string {
    return `${textOf(this.key)}=${textOf(this.value)}`;
  }
}

type Ordering = 'hash' | 'insertion' | 'sorted';

export class JavaMap {
  readonly javaType: JavaType;
  /** In the order they were added. */
  readonly #entries = new Set<Entry>();
  /** A text is its own key here; any other key goes by its hash. */
  readonly #buckets = new Map<string | number, Entry[]>();
  /** The entries in order, where that is known. A sorted map keeps nothing else. */
  #ordered: Entry[] | undefined = [];
  #capacity = 16;

  constructor(
    id = 'HashMap',
    private readonly ordering: Ordering = 'hash',
    private readonly comparator?: Comparator | null,
  ) {
    this.javaType = typeNamed(id);
  }

  get size(): number {
    return this.#ordered?.length ?? this.#entries.size;
  }

  /** A HashMap's order follows its table, and output made by walking one depends on that. */
  get entries(): readonly Entry[] {
    if (this.#ordered) return this.#ordered;
    const slotOf = ({ key }: Entry): number => {
      const hash = typeof key === 'string' ? stringHash(key) : hashOf(key);
      return this.ordering === 'hash' ? (hash ^ (hash >>> 16)) & (this.#capacity - 1) : 0;
    };
    const slotted = Array.from(this.#entries, (entry) => ({ entry, slot: slotOf(entry) }));
    return (this.#ordered = slotted.sort((a, b) => a.slot - b.slot).map(({ entry }) => entry));
  }

  find(key: unknown): Entry | undefined {
    if (this.ordering !== 'sorted') return this.#buckets.get(bucketOf(key))?.find((entry) => equal(key, entry.key));
    const entry = this.entries.at(this.#placeOf(key));
    return entry && comparing(this.comparator)(key, entry.key) === 0 ? entry : undefined;
  }

  put(key: unknown, value: unknown): unknown {
    const found = this.find(key);
    const previous = found?.value ?? null;
    const entry = new Entry(key, value);
    if (found) found.value = value;
    else if (this.ordering === 'sorted') this.#ordered?.splice(this.#placeOf(key), 0, entry);
    else {
      this.#buckets.set(bucketOf(key), [...(this.#buckets.get(bucketOf(key)) ?? []), entry]);
      if (this.#entries.add(entry).size > 0.75 * this.#capacity) this.#capacity *= 2;
      this.#ordered = undefined;
    }
    return previous;
  }

  putAll(other: JavaMap): this {
    for (const { key, value } of other.entries) this.put(key, value);
    return this;
  }

  remove(key: unknown): Entry | undefined {
    const found = this.find(key);
    if (!found) return undefined;
    if (this.ordering === 'sorted') return this.#ordered?.splice(this.#placeOf(key), 1)[0];
    const rest = this.#buckets.get(bucketOf(key))?.filter((entry) => entry !== found);
    if (rest?.length) this.#buckets.set(bucketOf(key), rest);
    else this.#buckets.delete(bucketOf(key));
    this.#entries.delete(found);
    this.#ordered = undefined;
    return found;
  }

  toString(): string {
    return `{${listed(this.entries)}}`;
  }

  #placeOf(key: unknown): number {
    const { entries } = this;
    const order = comparing(this.comparator);
    let [low, high] = [0, entries.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (order(entries[middle].key, key) < 0) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}

const bucketOf = (key: unknown): string | number => (typeof key === 'string' ? key : hashOf(key));

/** A set, or a map's view of its keys. */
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
}

class EntrySet extends KeySet {
  override get items(): readonly unknown[] {
    return this.map.entries;
  }

  override remove(item: unknown): boolean {
    return item instanceof Entry && super.remove(item.key);
  }
}

export class Cursor {
  readonly items: unknown[];
  place = 0;

  constructor(readonly source: Collection) {
    this.items = [...source.items];
  }

  next(): unknown {
    return this.place < this.items.length ? this.items[this.place++] : raise('NoSuchElementException');
  }

  remove(): void {
    const [item] = this.items.splice(--this.place, 1);
    if (this.source instanceof List) this.source.items.splice(this.place, 1);
    else this.source.remove(item);
  }
}

declare module './signatures.js' {
  interface Held {
    Comparator: Comparator;
    Iterable: Collection;
    Iterator: Cursor;
    Collection: Collection;
    List: List;
    Deque: List;
    Stack: List;
    Set: KeySet;
    SortedSet: KeySet;
    Map: JavaMap;
    SortedMap: JavaMap;
    Entry: Entry;
  }
}

const present = <T>(item: T | undefined): T => (item === undefined ? raise('NoSuchElementException') : item);

defineClass(
  'Comparator',
  'java.util.Comparator',
  {},
  { 'int compare(Object,Object)': (self, a, b) => self.compare(a, b) },
);
defineClass('Iterable', 'java.lang.Iterable', {}, { 'Iterator iterator()': (self) => new Cursor(self) });

defineClass(
  'Iterator',
  ['java.util.Iterator', 'java.util.Enumeration'],
  { heldBy: Cursor },
  {
    'boolean hasNext|hasMoreElements()': (self) => self.place < self.items.length,
    'Object next|nextElement()': (self) => self.next(),
    'void remove()': (self) => self.remove(),
  },
);

defineClass(
  'Collection',
  'java.util.Collection',
  { parents: ['Iterable'] },
  {
    'int size()': (self) => self.size,
    'boolean isEmpty()': (self) => self.size === 0,
    'boolean contains(Object)': (self, item) => self.has(item),
    'boolean containsAll(Collection)': (self, other) => other.items.every((item) => self.has(item)),
    'boolean add(Object)': (self, item) => self.add(item),
    'boolean addAll(Collection)': (self, other) => self.addAll(other.items),
    'boolean remove(Object)': (self, item) => self.remove(item),
    'boolean removeAll(Collection)': (self, other) => self.removeWhere((item) => other.has(item)),
    'boolean retainAll(Collection)': (self, other) => self.removeWhere((item) => !other.has(item)),
    'void clear()': (self) => (self instanceof List ? self.items.splice(0) : self.removeWhere(() => true)),
    'Object[] toArray()': (self) => [...self.items],
    'Object[] toArray(Object[])': (self, array) => Object.assign(array.length < self.size ? [] : array, self.items),
    'Stream stream()': (self) => new List([...self.items], 'Stream'),
  },
);

defineClass(
  'List',
  'java.util.List',
  { parents: ['Collection'] },
  {
    'static List of(Object...)': (items) => new List(items),
    'Object get(int)': (self, index) => self.items[self.checked(index)],
    'Object set(int,Object)': (self, index, item) => self.items.splice(self.checked(index), 1, item)[0],
    'void add(int,Object)': (self, index, item) => self.items.splice(self.checked(index, self.size + 1), 0, item),
    'Object remove(int)': (self, index) => self.items.splice(self.checked(index), 1)[0],
    'int indexOf(Object)': (self, item) => self.indexOf(item),
    'int lastIndexOf(Object)': (self, item) => self.items.findLastIndex((each) => equal(item, each)),
    'List subList(int,int)': (self, from, to) => new List(self.items.slice(from, self.checked(to, self.size + 1))),
    'void sort(Comparator?)': (self, comparator) => self.items.sort(comparing(comparator)),
  },
);

defineClass(
  'Deque',
  ['java.util.Deque', 'java.util.Queue'],
  { parents: ['Collection'] },
  {
    'boolean offer|addLast(Object)': (self, item) => self.add(item),
    'void push|addFirst(Object)': (self, item) => self.items.unshift(item),
    'Object poll|pollFirst()': (self) => self.items.shift() ?? null,
    'Object peek|peekFirst()': (self) => self.items[0] ?? null,
    'Object pop|removeFirst()': (self) => present(self.items.shift()),
    'Object removeLast()': (self) => present(self.items.pop()),
    'Object getFirst()': (self) => present(self.items[0]),
    'Object getLast()': (self) => present(self.items.at(-1)),
  },
);

defineClass(
  'Stack',
  'java.util.Stack',
  { parents: ['List'] },
  {
    'new()': () => new List([], 'Stack'),
    'Object push(Object)': (self, item) => self.add(item) && item,
    'Object pop()': (self) => present(self.items.pop()),
    'Object peek()': (self) => present(self.items.at(-1)),
    'boolean empty()': (self) => self.size === 0,
  },
);

for (const [id, ...parents] of [
  ['ArrayList', 'List'],
  ['Vector', 'List'],
  ['LinkedList', 'List', 'Deque'],
  ['ArrayDeque', 'Deque'],
]) {
  defineClass(
    id as 'List',
    `java.util.${id}`,
    { parents },
    {
      'new(int=)': () => new List([], id),
      'new(Collection)': (other) => new List([...other.items], id),
    },
  );
}

defineClass('Set', 'java.util.Set', { parents: ['Collection'] });

defineClass(
  'SortedSet',
  'java.util.SortedSet',
  { parents: ['Set'] },
  {
    'Object first()': (self) => present(self.map.entries.at(0)).key,
    'Object last()': (self) => present(self.map.entries.at(-1)).key,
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
    'void putAll(Map)': (self, other) => self.putAll(other),
    'Object remove(Object)': (self, key) => self.remove(key)?.value ?? null,
    'void clear()': (self) => new KeySet(self).removeWhere(() => true),
    'Set keySet()': (self) => new KeySet(self),
    'Set entrySet()': (self) => new EntrySet(self),
    'Collection values()': (self) => new List(self.entries.map(({ value }) => value)),
  },
);

defineClass(
  'SortedMap',
  'java.util.SortedMap',
  { parents: ['Map'] },
  {
    'Object firstKey()': (self) => present(self.entries.at(0)).key,
    'Object lastKey()': (self) => present(self.entries.at(-1)).key,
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
  const [map, set, sorted] = [`${kind}Map`, `${kind}Set`, ordering === 'sorted' ? 'Sorted' : ''];
  const aliases = kind === 'Hash' ? ['java.util.Hashtable', 'java.util.concurrent.ConcurrentHashMap'] : [];
  defineClass(
    map as 'Map',
    [`java.util.${map}`, ...aliases],
    { parents: [`${sorted}Map`] },
    {
      'new(int=)': () => new JavaMap(map, ordering),
      'new(Map)': (other) => new JavaMap(map, ordering).putAll(other),
      'new(Comparator)': (comparator) => new JavaMap(map, ordering, comparator),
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

const extreme =
  (sign: number) =>
  (collection: Collection, comparator?: Comparator): unknown =>
    collection.items.reduce((a, b) => (sign * comparing(comparator)(b, a) > 0 ? b : a), present(collection.items[0]));

defineClass(
  'Collections',
  'java.util.Collections',
  {},
  {
    'static void sort(List,Comparator?=)': (list, comparator) => list.items.sort(comparing(comparator)),
    'static void reverse(List)': (list) => list.items.reverse(),
    'static Comparator reverseOrder(Comparator=)': (comparator) => ({
      javaType: typeNamed('Comparator'),
      compare: (a, b) => comparing(comparator)(b, a),
    }),
    'static Object max(Collection,Comparator=)': extreme(1),
    'static Object min(Collection,Comparator=)': extreme(-1),
    'static int frequency(Collection,Object)': (collection, item) =>
      collection.items.filter((each) => equal(item, each)).length,
    'static boolean addAll(Collection,Object...)': (collection, items) => collection.addAll(items),
    'static List emptyList()': () => new List(),
    'static List singletonList(Object)': (item) => new List([item]),
  },
);

/** Arrays of primitives hold bare values, so each element type has its own text. */
const primitiveTexts: Record<string, (value: never) => string> = {
  int: String,
  long: String,
  byte: String,
  boolean: String,
  double: textOf,
  char: (code: number) => String.fromCharCode(code),
  Object: textOf,
};

type AnyArray = unknown[] | Int8Array;

export function resized(array: AnyArray, from: number, to: number, blank: unknown): AnyArray {
  const items = Array.from({ length: to - from }, (_, i) => array[from + i] ?? blank);
  return array instanceof Int8Array ? Int8Array.from(items as number[]) : items;
}

defineClass(
  'Arrays',
  'java.util.Arrays',
  {},
  {
    'static List asList(Object...)': (items) => new List(items),
    'static Stream stream(Object[])': (items) => new List([...items], 'Stream'),
    'static void sort(Object[],Comparator?)': (items, comparator) => items.sort(comparing(comparator)),
    ...(Object.fromEntries(
      Object.entries(primitiveTexts).flatMap(([element, text]) => {
        const [array, blank] = [`${element}[]`, element === 'Object' ? null : element === 'boolean' ? false : 0];
        return Object.entries({
          [`static String toString(${array}?)`]: (items: AnyArray | null) =>
            items ? `[${Array.from(items as never[], text).join(', ')}]` : 'null',
          [`static void sort(${array})`]: (items: unknown[]) =>
            items.sort((a, b) => (classOf(a) === classOf(b) ? compare(a, b) : Number(a) - Number(b))),
          [`static void fill(${array},${element})`]: (items: unknown[], item: unknown) => items.fill(item),
          [`static boolean equals(${array},${array})`]: sameItems,
          [`static ${array} copyOf(${array},int)`]: (items: AnyArray, length: number) =>
            resized(items, 0, length, blank),
          [`static ${array} copyOfRange(${array},int,int)`]: (items: AnyArray, from: number, to: number) =>
            resized(items, from, to, blank),
        });
      }),
    ) as object),
  },
);
