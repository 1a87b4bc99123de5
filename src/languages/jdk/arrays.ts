import { comparing, List, sameItems } from './collections.js';
import { classOf, compare, raise, textOf } from './objects.js';
import { defineClass, type JavaType } from './types.js';

/** Arrays of primitives hold unboxed values, so each element type needs its own conversion to text. */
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

function resized(array: AnyArray, from: number, to: number, blank: unknown): AnyArray {
  const items = Array.from({ length: to - from }, (_, i) => array[from + i] ?? blank);
  return array instanceof Int8Array ? Int8Array.from(items as number[]) : items;
}

function initialValue(typeName: string, isPrimitive: boolean): unknown {
  if (!isPrimitive) return null;
  return typeName === 'boolean' ? false : 0;
}

/** `Array.newInstance`, which is the only way for a script to create a Java array. */
function newArray(element: JavaType, length: number): AnyArray {
  if (length < 0) raise('NegativeArraySizeException', String(length));
  if (element.name === 'byte') return new Int8Array(length);
  return new Array<unknown>(length).fill(initialValue(element.name, element.isPrimitive));
}

defineClass(
  'ReflectedArray',
  'java.lang.reflect.Array',
  {},
  {
    'static Object newInstance(Class,int)': newArray,
    'static int getLength(Object)': (array) => (array as AnyArray).length,
  },
);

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
        const array = `${element}[]`;
        const blank = initialValue(element, element !== 'Object');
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
