import { Random } from './math.js';
import { compare, equal, hashOfAll, raise, textOf } from './objects.js';
import { defineClass, typeNamed, type JavaType } from './types.js';

export interface Comparator {
  compare(a: unknown, b: unknown): number;
}

export const comparing =
  (comparator?: Comparator | null) =>
  (a: unknown, b: unknown): number =>
    comparator ? comparator.compare(a, b) : compare(a, b);

export const joinItems = (items: Iterable<unknown>): string => Array.from(items, textOf).join(', ');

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
    return `[${joinItems(this.items)}]`;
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
    return hashOfAll(this.items);
  }
}

export const sameItems = (a: ArrayLike<unknown>, b: ArrayLike<unknown>): boolean =>
  a.length === b.length && Array.from(a).every((item, i) => equal(item, b[i]));

export class JavaIterator {
  readonly items: unknown[];
  position = 0;

  constructor(readonly source: Collection) {
    this.items = [...source.items];
  }

  next(): unknown {
    return this.position < this.items.length ? this.items[this.position++] : raise('NoSuchElementException');
  }

  remove(): void {
    const [item] = this.items.splice(--this.position, 1);
    if (this.source instanceof List) this.source.items.splice(this.position, 1);
    else this.source.remove(item);
  }
}

declare module './signatures.js' {
  interface Held {
    Comparator: Comparator;
    Iterable: Collection;
    Iterator: JavaIterator;
    Collection: Collection;
    List: List;
    Deque: List;
    Stack: List;
  }
}

/** Returns a view of part of a list. Changes to the view also change the list. */
function subList(list: List, from: number, to: number): List {
  const part = list.items.slice(list.checked(from, to + 1), list.checked(to, list.size + 1));
  let count = part.length;

  // An array's methods set the items first and the length last.
  const writing = new Proxy(part, {
    set(_, key, value) {
      Reflect.set(part, key, value);
      if (key !== 'length') {
        if (Number(key) < count) list.items[from + Number(key)] = value;
        return true;
      }
      const kept = Math.min(count, part.length);
      list.items.splice(from + kept, count - kept, ...part.slice(kept));
      count = part.length;
      return true;
    },
  });

  return new List(writing);
}

export const requireElement = <T>(item: T | undefined): T =>
  item === undefined ? raise('NoSuchElementException') : item;

defineClass(
  'Comparator',
  'java.util.Comparator',
  {},
  { 'int compare(Object,Object)': (self, a, b) => self.compare(a, b) },
);
defineClass('Iterable', 'java.lang.Iterable', {}, { 'Iterator iterator()': (self) => new JavaIterator(self) });

defineClass(
  'Iterator',
  ['java.util.Iterator', 'java.util.Enumeration'],
  { heldBy: JavaIterator },
  {
    'boolean hasNext|hasMoreElements()': (self) => self.position < self.items.length,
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
    'Object get|elementAt(int)': (self, index) => self.items[self.checked(index)],
    'void addElement(Object)': (self, item) => self.add(item),
    'boolean addAll(int,Collection)': (self, index, { items }) =>
      self.items.splice(self.checked(index, self.size + 1), 0, ...items) && items.length > 0,
    'Object clone()': (self) => Object.assign(new List([...self.items]), { javaType: self.javaType }),
    'Object set(int,Object)': (self, index, item) => self.items.splice(self.checked(index), 1, item)[0],
    'void add(int,Object)': (self, index, item) => self.items.splice(self.checked(index, self.size + 1), 0, item),
    'Object remove(int)': (self, index) => self.items.splice(self.checked(index), 1)[0],
    'int indexOf(Object)': (self, item) => self.indexOf(item),
    'int lastIndexOf(Object)': (self, item) => self.items.findLastIndex((each) => equal(item, each)),
    'List subList(int,int)': subList,
    'void sort(Comparator?)': (self, comparator) => self.items.sort(comparing(comparator)),
  },
);

defineClass(
  'Deque',
  ['java.util.Deque', 'java.util.Queue'],
  { parents: ['Collection'] },
  {
    'boolean offer|offerLast|addLast(Object)': (self, item) => self.add(item),
    'void push|addFirst|offerFirst(Object)': (self, item) => self.items.unshift(item),
    'Object poll|pollFirst()': (self) => self.items.shift() ?? null,
    'Object peek|peekFirst()': (self) => self.items[0] ?? null,
    'Object pop|remove|removeFirst()': (self) => requireElement(self.items.shift()),
    'Object pollLast()': (self) => self.items.pop() ?? null,
    'Object peekLast()': (self) => self.items.at(-1) ?? null,
    'Object removeLast()': (self) => requireElement(self.items.pop()),
    'Object getFirst|element()': (self) => requireElement(self.items[0]),
    'Object getLast()': (self) => requireElement(self.items.at(-1)),
  },
);

defineClass(
  'Stack',
  'java.util.Stack',
  { parents: ['List'] },
  {
    'new()': () => new List([], 'Stack'),
    'Object push(Object)': (self, item) => self.add(item) && item,
    'Object pop()': (self) => requireElement(self.items.pop()),
    'Object peek()': (self) => requireElement(self.items.at(-1)),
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

function swap(list: List, first: number, second: number): void {
  const { items } = list;
  const item = items[list.checked(first)];
  items[first] = items[list.checked(second)];
  items[second] = item;
}

const minOrMax =
  (sign: number) =>
  (collection: Collection, comparator?: Comparator): unknown =>
    collection.items.reduce(
      (a, b) => (sign * comparing(comparator)(b, a) > 0 ? b : a),
      requireElement(collection.items[0]),
    );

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
    'static Object max(Collection,Comparator=)': minOrMax(1),
    'static Object min(Collection,Comparator=)': minOrMax(-1),
    'static int frequency(Collection,Object)': (collection, item) =>
      collection.items.filter((each) => equal(item, each)).length,
    'static boolean addAll(Collection,Object...)': (collection, items) => collection.addAll(items),
    'static void swap(List,int,int)': swap,
    'static void shuffle(List,Random=)'(list, random = new Random()) {
      for (let size = list.size; size > 1; size--) swap(list, size - 1, random.below(size));
    },
    'static boolean disjoint(Collection,Collection)': (a, b) => !a.items.some((item) => b.has(item)),
    'static ArrayList list(Iterator)': (iterator) => new List(iterator.items.splice(iterator.position)),
    'static List nCopies(int,Object)': (count, item) => new List(new Array<unknown>(count).fill(item)),
    // Code runs on one thread, and code that works never tries to change what is unmodifiable.
    'static List unmodifiableList|synchronizedList(List)': (list) => list,
    'static Set unmodifiableSet|synchronizedSet(Set)': (set) => set,
    'static Map unmodifiableMap|synchronizedMap(Map)': (map) => map,
    'static List emptyList()': () => new List(),
    'static List singletonList(Object)': (item) => new List([item]),
  },
);
