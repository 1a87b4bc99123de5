// PostgreSQL gets everyday values in its binary format, and must make the same of them as of their text.
import fc from 'fast-check';
import { describe, expect, onTestFinished, test } from 'vitest';
import { Table } from '../src/database/batch/table.js';
import { lookupIn } from '../src/database/batch/lookup.js';
import { inTurnOn } from '../src/database/batch/lookup-queries.js';
import { packedInsert } from '../src/database/batch/packed-insert.js';
import { insertInto, loadersOf } from '../src/database/batch/write.js';
import { Database } from '../src/database/database.js';
import { repointed } from '../src/document/connection.js';
import { Decimal } from '../src/values/decimal.js';
import { field } from '../src/values/field.js';
import { timestampOf } from '../src/values/timestamp.js';
import { useDatabases } from './support/databases.js';

const RUNS = Number(process.env.PROPERTY_RUNS ?? 60);
const SEED = Number(process.env.PROPERTY_SEED ?? 1);

const between = (min, max) => fc.integer({ min, max });
const units = fc.oneof(between(-20_000, 20_000), fc.maxSafeInteger());
const doubles = fc.oneof(
  between(-1e7, 1e7).map((n) => n / 1000),
  between(-1e7, 1e7).map((n) => (n / 100) * 17),
  between(-1e13, 1e13).map((n) => n / 1e7),
  between(1, 1e6).map((n) => n * 1e-12),
);
const instants = fc.oneof(
  between(Date.UTC(1583, 0, 2), Date.UTC(9999, 11, 31)),
  between(-1e9, 1e9),
  // The clocks of Berlin went back on this night.
  between(-1e7, 1e7).map((n) => Date.UTC(2024, 9, 27, 1) + n),
);
const timestamps = fc.tuple(instants, between(0, 999)).map(([millis, micros]) => timestampOf(millis, 1000 * micros));
const times = ['date', 'timestamp', 'timestamp(0)', 'timestamptz', 'timestamptz(2)'];
const numerics = ['numeric', 'numeric(30,2)', 'numeric(40,9)'];

/** A field, its values, and the columns that they go into. */
const kinds = [
  [field('v', 'Integer'), between(-32_768, 32_767), ['smallint', 'integer']],
  [field('v', 'Integer'), units, ['bigint', ...numerics]],
  [field('v', 'Integer'), fc.constantFrom(-(2n ** 63n), 2n ** 63n - 1n, 2n ** 53n + 1n, -1), ['bigint']],
  [field('v', 'BigNumber'), fc.tuple(units, between(0, 21)).map((parts) => new Decimal(...parts)), numerics],
  [field('v', 'Number'), doubles, ['float8', ...numerics]],
  [field('v', 'Number', { precision: 1 }), doubles, ['float8', ...numerics]],
  [field('v', 'String'), fc.constantFrom('', 'a ', 'a\tb\n', '\\N', '中😀'), ['text', 'varchar(4)', 'char(5)']],
  [field('v', 'Date', { zone: 'Europe/Berlin' }), instants, times],
  [field('v', 'Date', { zone: 'America/St_Johns', precision: 1 }), instants, times],
  [field('v', 'Timestamp'), timestamps, times],
];

describe('the binary format', () => {
  const newDatabase = useDatabases('postgresql');

  async function database() {
    const db = await newDatabase();
    const opened = await Database.open(repointed('db', db.url));
    onTestFinished(() => opened.close());
    return { ...db, database: opened };
  }

  async function tableFor(db, slots, columns) {
    await db.sql(
      `DROP TABLE IF EXISTS t; CREATE TABLE t (n serial, ${columns.map((type, i) => `c${i} ${type}`).join()})`,
    );
    const table = await Table.open(db.database, '', 't');
    return { table, values: slots.map((slot, i) => table.operand(`c${i}`, slot)) };
  }

  test('stores, reads back and finds what single statements do', { timeout: 600_000 }, async () => {
    const db = await database();
    for (const [given, arbitrary, columns] of kinds) {
      const slots = columns.map(() => ({ index: 0, field: given }));
      const { table, values } = await tableFor(db, slots, columns);
      const rows = [[null], ...fc.sample(arbitrary, { seed: SEED, numRuns: RUNS }).map((value) => [value])];
      expect(rows.every(loadersOf(table, values).at(-2).accepts)).toBe(true);
      const insert = insertInto(table, values);
      const packed = packedInsert(table, values, () => undefined);
      const lines = packed.pack(rows);
      const load = packed.loadOf(lines, 0, rows.length);
      async function stored(write) {
        await db.sql('TRUNCATE t RESTART IDENTITY');
        await db.database.atomically(write);
        await db.database.commit();
        return db.sql('SELECT * FROM t ORDER BY n');
      }
      const oneByOne = (write, list) => async () => {
        for (const row of list) await write.one(row);
      };
      const expected = await stored(oneByOne(insert, rows));
      expect(await stored(() => insert.many(rows))).toEqual(expected);
      expect(await stored(load.send)).toEqual(expected);
      packed.unpack(lines, 0);
      expect(await stored(() => packed.write.many(lines))).toEqual(expected);
      expect(await stored(oneByOne(packed.write, lines))).toEqual(expected);
      for (const i of columns.keys()) {
        const lookup = await lookupIn(table, ['n'], [table.condition(`c${i}`, '=', slots[i])], { orderBy: 'n' });
        const found = await lookup.many(rows, inTurnOn(db.database));
        for (const [at, row] of rows.slice(0, RUNS / 4).entries())
          expect(found[at]?.[0]).toBe((await lookup.one(row))?.[0]);
      }
    }
  });

  test('gives way to text for a value that it cannot write', async () => {
    const db = await database();
    const { table, values } = await tableFor(db, [{ index: 0, field: field('v', 'Date', { zone: 'UTC' }) }], ['date']);
    const { pack, loadOf, unpack, write } = packedInsert(table, values, () => undefined);
    const lines = [0, Date.UTC(1500, 0, 10), 0].flatMap((time) => pack([[time]]));
    expect([loadOf(lines, 0, 3), loadOf(lines, 1, 3)]).toEqual([undefined, expect.anything()]);
    unpack(lines, 0);
    await write.many(lines);
    expect((await db.sql('SELECT c0 FROM t ORDER BY n')).flat()).toEqual(['1970-01-01', '1500-01-01', '1970-01-01']);
  });

  test('is not read as a type that the column has since been given', async () => {
    const db = await database();
    const { table, values } = await tableFor(db, [{ index: 0, field: field('v', 'Integer') }], ['bigint']);
    const insert = insertInto(table, values);
    await db.sql('ALTER TABLE t ALTER c0 TYPE float8');
    const load = () => db.database.atomically(() => insert.many([[1], [2]]));
    await expect(load()).rejects.toThrow('altered');
    await load();
    await db.database.commit();
    expect(await db.sql('SELECT c0 FROM t ORDER BY n')).toEqual([['1'], ['2']]);
  });
});
