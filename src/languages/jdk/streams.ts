import { comparing, List } from './collections.js';
import { setOf } from './maps.js';
import { raise, textOf } from './objects.js';
import { defineClass } from './types.js';

class Collector {
  constructor(readonly collect: (items: unknown[]) => unknown) {}
}

class Optional {
  constructor(readonly value: unknown = null) {}
}

declare module './signatures.js' {
  interface Held {
    Stream: List;
    Collector: Collector;
    Optional: Optional;
    Function: { apply(value: unknown): unknown };
    Predicate: { test(value: unknown): boolean };
    Consumer: { accept(value: unknown): void };
  }
}

/** A stream is implemented as a list, and each operation runs immediately. */
const stream = (items: unknown[]): List => new List(items, 'Stream');

defineClass(
  'Function',
  'java.util.function.Function',
  {},
  { 'Object apply(Object)': (self, value) => self.apply(value) },
);
defineClass(
  'Predicate',
  'java.util.function.Predicate',
  {},
  { 'boolean test(Object)': (self, value) => self.test(value) },
);
defineClass(
  'Consumer',
  'java.util.function.Consumer',
  {},
  { 'void accept(Object)': (self, value) => self.accept(value) },
);
defineClass('Collector', 'java.util.stream.Collector', { heldBy: Collector });

defineClass(
  'Collectors',
  'java.util.stream.Collectors',
  {},
  {
    'static Collector toList()': () => new Collector((items) => new List(items)),
    'static Collector toSet()': () => new Collector(setOf),
    'static Collector joining(String=)': (separator = '') =>
      new Collector((items) => items.map(textOf).join(separator)),
  },
);

defineClass(
  'Optional',
  'java.util.Optional',
  { heldBy: Optional },
  {
    'static Optional of|ofNullable(Object)': (value) => new Optional(value),
    'boolean isPresent()': ({ value }) => value !== null,
    'Object get()': ({ value }) => value ?? raise('NoSuchElementException', 'No value present'),
    'Object orElse(Object)': ({ value }, fallback) => value ?? fallback,
  },
);

defineClass(
  'Stream',
  'java.util.stream.Stream',
  {},
  {
    'Stream map(Function)': ({ items }, change) => stream(items.map((item) => change.apply(item))),
    'Stream filter(Predicate)': ({ items }, predicate) => stream(items.filter((item) => predicate.test(item))),
    'Stream sorted(Comparator=)': ({ items }, comparator) => stream(items.toSorted(comparing(comparator))),
    'Stream distinct()': ({ items }) => stream([...setOf(items, 'Set', 'insertion').items]),
    'Stream limit(long)': ({ items }, count) => stream(items.slice(0, Number(count))),
    'Stream skip(long)': ({ items }, count) => stream(items.slice(Number(count))),
    'boolean anyMatch(Predicate)': ({ items }, predicate) => items.some((item) => predicate.test(item)),
    'boolean allMatch(Predicate)': ({ items }, predicate) => items.every((item) => predicate.test(item)),
    'void forEach(Consumer)': ({ items }, consumer) => items.forEach((item) => consumer.accept(item)),
    'long count()': ({ items }) => items.length,
    'Optional findFirst()': ({ items }) => new Optional(items[0]),
    'Object[] toArray()': ({ items }) => items,
    'Object collect(Collector)': ({ items }, collector) => collector.collect(items),
  },
);
