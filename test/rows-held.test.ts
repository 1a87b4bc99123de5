import fc from 'fast-check';
import { afterEach, describe, expect, test } from 'vitest';
import { Storage } from '../src/io/spill/budget.js';
import { keyOf } from '../src/io/spill/records.js';
import { RowList } from '../src/io/spill/row-list.js';
import { RowMap } from '../src/io/spill/row-map.js';
import { RowSorter } from '../src/io/spill/row-sorter.js';
import { rowComparator } from '../src/values/compare-rows.js';
import { Decimal } from '../src/values/decimal.js';
import { field } from '../src/values/field.js';
import { Column } from '../src/values/layout.js';
import { compact } from '../src/values/long.js';
import { platform } from '../src/values/platform.js';
import { timestampOfNanos } from '../src/values/timestamp.js';

const options = { seed: 1, numRuns: 60 };
const long = fc.oneof(
  fc.bigInt(-300n, 300n),
  fc.bigInt(-(2n ** 40n), 2n ** 40n),
  fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n),
);
const text = fc.string({
  unit: fc.constantFrom('a', 'A', 'b', '_', ' ', '\0', 'ý', 'É', 'é', '～', '😀'),
  maxLength: 5,
});
const valuesOf = {
  Integer: long.map(compact),
  Number: fc.oneof(fc.double(), fc.constantFrom(0, -0, NaN)),
  String: fc.oneof(
    text,
    text.map((end) => 'x'.repeat(300) + end),
  ),
  BigNumber: fc
    .tuple(long, fc.integer({ min: -3, max: 3 }))
    .map(([units, scale]) => new Decimal(compact(units), scale)),
  Timestamp: long.map(timestampOfNanos),
  Boolean: fc.boolean(),
  Binary: fc.uint8Array({ maxLength: 2 }).map((bytes) => Buffer.from(bytes)),
};

const anyField = fc
  .record({
    type: fc.constantFrom(...Object.keys(valuesOf), 'String'),
    descending: fc.boolean(),
    caseInsensitive: fc.boolean(),
    trim: fc.constantFrom('none', 'both'),
    collation: fc.constantFrom(-1, -1, -1, 0),
  })
  .map(({ type, ...marks }) => field('key', type, marks));

/** Key columns, and rows of those keys and a row number. */
const table = fc
  .array(anyField, { minLength: 1, maxLength: 3 })
  .chain((fields) =>
    fc
      .array(fc.tuple(...fields.map(({ type }) => fc.option(valuesOf[type]))), { maxLength: 150, size: 'max' })
      .map((rows) => ({ keys: fields.map((each, i) => new Column(i, each)), rows: rows.map((row, i) => [...row, i]) })),
  );

afterEach(() => platform.configure({ properties: {} }));

describe.each([
  ['in memory', '192'],
  ['partly on disk', '0.004'],
  ['on disk', '0'],
])('%s', (_, megabytes) => {
  function using(work) {
    platform.configure({
      properties: { SAMOVAR_MEMORY_MB: megabytes, SAMOVAR_BATCH_ROWS: '7', SAMOVAR_CHUNK_BYTES: '200' },
    });
    const storage = new Storage();
    try {
      work(storage);
    } finally {
      storage.close();
    }
  }

  test('a sort equals a stable sort by the comparator', () => {
    const property = fc.property(table, fc.boolean(), ({ keys, rows }, unique) =>
      using((storage) => {
        const compare = rowComparator(keys);
        const sorter = new RowSorter(storage, keys, unique);
        rows.forEach((row) => sorter.add(row));
        const expected = rows.toSorted(compare).filter((row, i, all) => !unique || !i || compare(all[i - 1], row));
        expect([...sorter.drain()]).toEqual(expected);
      }),
    );
    fc.assert(property, options);
  });

  test.each([
    ['scattered', (i) => (i * 7919) % 2003],
    ['few', (i) => (i * 7) % 3],
    ['rising', (i) => i],
    ['falling', (i) => -(i >> 2)],
  ])('many runs with %s keys are merged', (_, keyOfRow) => {
    const keys = [new Column(0, field('key', 'Integer'))];
    const rows = Array.from({ length: 4000 }, (_, i) => [keyOfRow(i), i, 'x'.repeat(i % 150)]);
    for (const unique of [false, true])
      using((storage) => {
        const sorter = new RowSorter(storage, keys, unique);
        rows.forEach((row) => sorter.add(row));
        const sorted = rows.toSorted((a, b) => a[0] - b[0]);
        const expected = sorted.filter((row, i) => !unique || sorted[i - 1]?.[0] !== row[0]);
        expect([...sorter.drain()].join()).toBe(expected.join());
      });
  });

  test('a map finds the last row set for a key, and no row for another', () => {
    const property = fc.property(table, ({ keys, rows }) =>
      using((storage) => {
        const plain = keys.map((key) => new Column(key.index, { ...key.field, collation: -1 }));
        const [compare, map] = [rowComparator(plain), new RowMap(storage, keyOf(plain))];
        const stored = rows.slice(rows.length / 3);
        stored.forEach((row) => map.set(row, row));
        expect(rows.map((row) => map.get(row))).toEqual(
          rows.map((row) => stored.findLast((each) => !compare(each, row))),
        );
      }),
    );
    fc.assert(property, { ...options, numRuns: 25 });
  });

  test('a list gives its rows back exactly, again and again', () =>
    using((storage) => {
      const rows = Array.from({ length: 50 }, (_, i) => [i * 99, -0, '\ud83d', 'é'.repeat(i * 9), '', null, 2n ** 62n]);
      const list = new RowList(storage);
      rows.forEach((row) => list.add(row));
      expect([[...list], [...list]]).toEqual([rows, rows]);
    }));
});
