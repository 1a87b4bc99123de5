/**
 * Rhino lists an object's keys in insertion order, but V8 puts integer keys first and sorts them. V8 does keep the
 * order of other keys, so each integer key gets a hidden placeholder key that starts with this prefix.
 */
export const PLACEHOLDER = '\0#';

/**
 * Marks an object that has placeholders. Its value is the number of leading indexes that need none, because Rhino also
 * keeps them sorted.
 */
const SORTED = Symbol('sorted indexes');

/**
 * The initial capacity of an array in Rhino, and its growth factor. An index beyond that turns the rest of the array
 * into a map.
 */
const INITIAL_CAPACITY = 10;
const GROWTH = 1.5;

type Tracked = Record<string | symbol, unknown> & { [SORTED]?: number };

export const isIndex = (key: string): boolean => key < ':' && /^(0|[1-9]\d{0,9})$/.test(key);

const isTracked = (value: unknown): value is Tracked => typeof value === 'object' && value !== null && SORTED in value;

let isAnyTracked = false;

/** Whether any object has placeholders. Until one does, nothing needs to look for them. */
export const hasPlaceholders = (): boolean => isAnyTracked;

function track(object: object, sorted: number): void {
  isAnyTracked = true;
  if (!Object.hasOwn(object, SORTED)) Reflect.defineProperty(object, SORTED, { value: sorted });
}

/** Moves an index to the end of an object's key order. */
function addPlaceholder(object: object, key: string, sorted = 0): void {
  Reflect.deleteProperty(object, PLACEHOLDER + key);
  Reflect.defineProperty(object, PLACEHOLDER + key, { configurable: true });
  track(object, sorted);
}

/** Records a key's position. It is called before `object[key] = value`. */
export function noteKey(object: unknown, key: string | number): void {
  if (typeof object !== 'object' || object === null || ArrayBuffer.isView(object)) return;
  let sorted = 0;
  if (Array.isArray(object)) {
    const known = (object as unknown as Tracked)[SORTED];
    sorted = known ?? Math.max(INITIAL_CAPACITY, object.length);
    if (Number(key) < (known ?? sorted * GROWTH)) return;
  }
  if (isIndex(String(key)) && !Object.hasOwn(object, key)) addPlaceholder(object, String(key), sorted);
}

/** Puts the keys of an object literal in the order in which they were written. */
export function reorder(object: object, keys: string[]): object {
  for (const key of keys) {
    if (isIndex(key)) addPlaceholder(object, key);
    const property = Object.getOwnPropertyDescriptor(object, key);
    if (property && Reflect.deleteProperty(object, key)) Object.defineProperty(object, key, property);
  }
  return object;
}

/** Hides the placeholders that were parsed from JSON together with an object's real keys. */
export function hidePlaceholders(object: object): void {
  const placeholders = Object.keys(object).filter((key) => key.startsWith(PLACEHOLDER));
  for (const key of placeholders) Object.defineProperty(object, key, { enumerable: false });
  if (placeholders.length) track(object, 0);
}

function orderedKeys(object: object): (string | symbol)[] {
  return Reflect.ownKeys(object).flatMap((key): (string | symbol)[] => {
    if (typeof key === 'symbol') return [key];
    if (!key.startsWith(PLACEHOLDER)) return Object.hasOwn(object, PLACEHOLDER + key) ? [] : [key];
    const index = key.slice(PLACEHOLDER.length);
    // A proxy of a non-extensible object must list every key that the object has.
    return [...(Object.hasOwn(object, index) ? [index] : []), ...(Object.isExtensible(object) ? [] : [key])];
  });
}

const views = new WeakMap<object, object>();

/** Returns the value, or a view of it that lists its keys in Rhino's order. */
export function inOrder<T>(value: T): T {
  if (!isTracked(value)) return value;
  if (!views.has(value)) views.set(value, new Proxy(value, { ownKeys: orderedKeys }));
  return views.get(value) as T;
}
