/**
 * Rhino lists an object's keys in the order in which they were added, where V8 puts whole numbers first and sorts them.
 * V8 does keep the order of other keys, so a hidden key of that kind holds the place of each number.
 */
export const PLACE = '\0#';

/** On an object that has such keys: how many leading indexes need none, since Rhino too keeps them in order. */
const SORTED = Symbol('sorted indexes');

/** A new array in Rhino has this much room, and grows by half. An index further out makes it a plain map from there on. */
const [LEAST_ROOM, GROWTH] = [10, 1.5];

type Tracked = Record<string | symbol, unknown> & { [SORTED]?: number };

export const isIndex = (key: string): boolean => key < ':' && /^(0|[1-9]\d{0,9})$/.test(key);

const isTracked = (value: unknown): value is Tracked => typeof value === 'object' && value !== null && SORTED in value;

let isAnyTracked = false;

/** Whether any object has such keys. Until then, nothing needs to look for them. */
export const hasPlaces = (): boolean => isAnyTracked;

function track(object: object, sorted: number): void {
  isAnyTracked = true;
  if (!Object.hasOwn(object, SORTED)) Reflect.defineProperty(object, SORTED, { value: sorted });
}

/** Gives an index the last place among an object's keys. */
function holdPlace(object: object, key: string, sorted = 0): void {
  Reflect.deleteProperty(object, PLACE + key);
  Reflect.defineProperty(object, PLACE + key, { configurable: true });
  track(object, sorted);
}

/** Comes before `object[key] = value`. */
export function noteKey(object: unknown, key: string | number): void {
  if (typeof object !== 'object' || object === null || ArrayBuffer.isView(object)) return;
  let sorted = 0;
  if (Array.isArray(object)) {
    const known = (object as unknown as Tracked)[SORTED];
    sorted = known ?? Math.max(LEAST_ROOM, object.length);
    if (Number(key) < (known ?? sorted * GROWTH)) return;
  }
  if (isIndex(String(key)) && !Object.hasOwn(object, key)) holdPlace(object, String(key), sorted);
}

/** Puts the keys of an object literal in the order in which they were written. */
export function reorder(object: object, keys: string[]): object {
  for (const key of keys) {
    if (isIndex(key)) holdPlace(object, key);
    const property = Object.getOwnPropertyDescriptor(object, key);
    if (property && Reflect.deleteProperty(object, key)) Object.defineProperty(object, key, property);
  }
  return object;
}

/** Makes the places that were parsed along with an object's own keys hidden ones. */
export function adoptPlaces(object: object): void {
  const places = Object.keys(object).filter((key) => key.startsWith(PLACE));
  for (const key of places) Object.defineProperty(object, key, { enumerable: false });
  if (places.length) track(object, 0);
}

function orderedKeys(object: object): (string | symbol)[] {
  return Reflect.ownKeys(object).flatMap((key): (string | symbol)[] => {
    if (typeof key === 'symbol') return [key];
    if (!key.startsWith(PLACE)) return Object.hasOwn(object, PLACE + key) ? [] : [key];
    const index = key.slice(PLACE.length);
    // A view of a sealed object must list every key that it has.
    return [...(Object.hasOwn(object, index) ? [index] : []), ...(Object.isExtensible(object) ? [] : [key])];
  });
}

const views = new WeakMap<object, object>();

/** The value, or a view of it that lists its keys in Rhino's order. */
export function inOrder<T>(value: T): T {
  if (!isTracked(value)) return value;
  if (!views.has(value)) views.set(value, new Proxy(value, { ownKeys: orderedKeys }));
  return views.get(value) as T;
}
