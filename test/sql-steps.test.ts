import { chmodSync, readFileSync } from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { databaseKinds, useDatabases } from './support/databases.js';
import { grid, kjb, ktr, scratch } from './support/files.js';
import { run } from './support/run.js';

const step = (type, more) => ({ name: 'it', type, connection: 'db', ...more });
const go = (db, steps, more = {}) => run(ktr(steps, { connection: db.connection(), ...more }));
const job = (db, entries, options) => run(kjb(entries, { connection: db.connection() }), options);
const withErrorHop = (steps) => [
  [...steps, { name: 'bad', type: 'Dummy' }],
  {
    step_error_handling: {
      error: { source_step: 'it', target_step: 'bad', is_enabled: true, codes_valuename: 'code' },
    },
  },
];
const awkward = fc.sample(
  fc.string({ unit: fc.constantFrom(...'a\\\'"\t\n\r;,N中😀'), minLength: 1 }).filter((text) => text.trim() !== ''),
  {
    seed: 1,
    numRuns: 60,
  },
);

describe.each(databaseKinds)('%s', (kind) => {
  const database = useDatabases(kind);
  const isPostgres = kind === 'postgresql';
  const texts = grid(
    'in',
    ['id:Integer', 's'],
    awkward.map((text, i) => [i, text]),
  );
  const stored = awkward.map((text) => [text]);
  const loader = (names, more = {}) =>
    step(isPostgres ? 'PGBulkLoader' : 'MySQLBulkLoader', {
      table: 't',
      mapping: names.map((stream_name) => ({ stream_name })),
      ...more,
    });

  test.each(isPostgres ? [true] : [true, false])('a bulk load keeps any text and bytes (local: %s)', async (local) => {
    const db = await database(`CREATE TABLE t (id int, s text, b ${isPostgres ? 'bytea' : 'blob'})`);
    await go(db, [texts, loader(['id', 's'], { local })]);
    expect(await db.sql('SELECT s FROM t ORDER BY id')).toEqual(stored);
    await go(db, [grid('in', ['b:Binary'], [['a\\\t']]), loader(['b'], { local })]);
    const hex = isPostgres ? "encode(b, 'hex')" : 'LOWER(HEX(b))';
    expect(await db.sql(`SELECT ${hex} FROM t WHERE id IS NULL`)).toEqual([['615c09']]);
  });

  test('a failed bulk load leaves the table as it was', async () => {
    const db = await database('CREATE TABLE t (id int primary key); INSERT INTO t VALUES (9)');
    const { ok } = await go(db, [grid('in', ['id:Integer'], [[1], [1]]), loader(['id'], { load_action: 'TRUNCATE' })]);
    expect([ok, await db.sql('SELECT id FROM t')]).toEqual([false, [['9']]]);
  });

  test('the script of SQL file output gives back any text', async () => {
    const db = await database();
    const { folder } = await go(db, [
      texts,
      step('SQLFileOutput', { table: 't', create: true, file: { name: '${DIR}/out', extention: 'sql' } }),
    ]);
    await db.sql(readFileSync(path.join(folder, 'out.sql'), 'utf8'));
    expect(await db.sql('SELECT s FROM t ORDER BY id')).toEqual(stored);
  });

  test('Table compare counts each side rightly, whatever the collation and the order of the columns', async () => {
    const db = await database(`CREATE TABLE l (k varchar(5), v int); CREATE TABLE r (more int, v int, k varchar(5));
      INSERT INTO l VALUES ('a', 1), ('B', 2), ('c', 3); INSERT INTO r (k, v) VALUES ('a', 1), ('B', 0), ('D', 4), ('e', 5)`);
    const counts = [
      'errors',
      'records_reference',
      'records_compare',
      'errors_left_join',
      'errors_inner_join',
      'errors_right_join',
    ];
    const compare = step('TableCompare', {
      ...{ reference_connection: 'db', reference_schema_field: 'none', reference_table_field: 'l' },
      ...{ compare_connection: 'db', compare_schema_field: 'none', compare_table_field: 'r' },
      ...{ key_fields_field: 'k', exclude_fields_field: 'none', key_description_field: 'key' },
      ...{ value_reference_field: 'old', value_compare_field: 'new' },
      ...Object.fromEntries(counts.map((name) => [`nr_${name}_field`, name])),
    });
    const { rows } = await go(
      db,
      ...withErrorHop([
        grid('in', ['none', 'l', 'r', 'k', 'key', 'old', 'new'], [[null, 'l', 'r', 'k', null, null, null]]),
        compare,
      ]),
    );
    expect(rows.it[0].slice(7)).toEqual(['4', '3', '4', '1', '1', '2']);
    expect(rows.bad.map((row) => `${row[4]} ${row[7]}`)).toEqual([
      "k = 'B' TAC006",
      "k = 'D' TAC004",
      "k = 'c' TAC005",
      "k = 'e' TAC004",
    ]);
  });

  test('Dynamic SQL row joins, reuses a result, and rejects a bad query', async () => {
    const db = await database('CREATE TABLE t (n int); INSERT INTO t VALUES (1), (2)');
    const all = 'SELECT n FROM t ORDER BY n';
    const queries = [[all], [all], ['nonsense'], ["SELECT 'text'"], ['SELECT n FROM t WHERE n > 5']];
    const dynamic = step('DynamicSQLRow', {
      sql: all,
      sql_fieldname: 'q',
      outer_join: true,
      query_only_on_change: true,
    });
    const { rows } = await go(db, ...withErrorHop([grid('in', ['q'], queries), dynamic]));
    expect(rows.it.map(([, n]) => n)).toEqual(['1', '2', '1', '2', null]);
    expect(rows.bad.map(([sql]) => sql)).toEqual(['nonsense', "SELECT 'text'"]);
  });

  test('a failing row of Execute row SQL undoes no other', async () => {
    const db = await database('CREATE TABLE t (n int primary key)');
    const inserts = [1, 2, 2, 3].map((n) => [`INSERT INTO t VALUES (${n})`]);
    const { rows } = await go(
      db,
      ...withErrorHop([grid('in', ['q'], inserts), step('ExecSQLRow', { sql_field: 'q', commit: 100 })]),
    );
    expect([rows.bad.length, await db.sql('SELECT n FROM t ORDER BY n')]).toEqual([1, [['1'], ['2'], ['3']]]);
  });

  test('a procedure without input is called once', async () => {
    const db = await database(
      isPostgres
        ? "CREATE FUNCTION p(OUT n bigint, OUT s text) LANGUAGE sql AS $$ SELECT 9007199254740993, 'x' $$"
        : "CREATE PROCEDURE p(OUT n bigint, OUT s text) SET n = 9007199254740993, s = 'x'",
    );
    const arg = [
      ['n', 'Integer'],
      ['s', 'String'],
    ].map(([name, type]) => ({ name, type, direction: 'OUT' }));
    expect((await go(db, [step('DBProc', { procedure: 'p', lookup: { arg } })])).rows.it).toEqual([
      ['9007199254740993', 'x'],
    ]);
  });

  test('Get table names lists every kind, with SQL that makes the table again', async () => {
    const db = await database(
      `CREATE TABLE things (id bigint primary key, ${isPostgres ? '"order"' : '`order`'} int, name varchar(7)); CREATE VIEW seen AS SELECT 1 n`,
    );
    const kinds = ['Catalog', 'Schema', 'Table', 'View', 'Procedure', 'Synonym'].map((each) => [
      `include${each}`,
      true,
    ]);
    const names = { tablenamefieldname: 'name', objecttypefieldname: 'kind', sqlcreationfieldname: 'sql' };
    const { rows } = await go(db, [step('GetTableNames', { ...names, ...Object.fromEntries(kinds) })]);
    expect(rows.it).toEqual(
      expect.arrayContaining([
        [db.name, 'CATALOG', null],
        ['seen', 'VIEW', null],
      ]),
    );
    const [[name, , sql], ...others] = rows.it.filter((row) => row[1] === 'TABLE');
    expect([name, others, sql]).toEqual([
      'things',
      [],
      expect.stringMatching(/ name VARCHAR\(7\)\n, PRIMARY KEY \(id\)/),
    ]);
    await db.sql(`DROP TABLE things; ${sql}`);
  });

  test('a name that holds SQL is only a name, and spoils no shared transaction', async () => {
    const db = await database('CREATE TABLE t (n int)');
    const exists = step('TableExists', { tablenamefield: 'name', resultfieldname: 'is' });
    const { rows } = await go(db, [grid('in', ['name'], [['t; DROP TABLE t'], ['t']]), exists], {
      info: { unique_connections: true },
    });
    expect(rows.it.map(([, is]) => is)).toEqual([false, true]);
  });

  test("Evaluate rows counts a query's rows, and Truncate stops at a missing table", async () => {
    const db = await database(
      'CREATE TABLE t (n int); CREATE TABLE u (n int); INSERT INTO t VALUES (1), (2); INSERT INTO u VALUES (1)',
    );
    const { entries } = await job(db, [
      step('EVAL_TABLE_CONTENT', { name: 'count', is_custom_sql: true, custom_sql: 'SELECT n FROM t', limit: 2 }),
      step('TRUNCATE_TABLES', { fields: { field: ['t', 'missing', 'u'].map((name) => ({ name })) } }),
    ]);
    expect(entries.slice(1)).toEqual([
      ['count', true],
      ['it', false],
    ]);
    expect(await db.sql('SELECT (SELECT count(*) FROM t), (SELECT count(*) FROM u)')).toEqual([['0', '1']]);
  });

  test.runIf(!isPostgres)('the bulk load entry reads escapes in its separators', async () => {
    const db = await database('CREATE TABLE t (n int, s text)');
    const load = step('MYSQL_BULK_LOAD', {
      ...{ tablename: 't', filename: '${DIR}/in.txt', localinfile: true, listattribut: 's, n' },
      ...{ separator: '\\t', enclosed: "'", escaped: '\\', ignorelines: 1 },
    });
    await job(db, [load], { folder: scratch({ 'in.txt': "head\n'a\tb'\t1\n" }) });
    expect(await db.sql('SELECT * FROM t')).toEqual([['1', 'a\tb']]);
  });

  test.runIf(!isPostgres)('the bulk file entry has the server write a table', async () => {
    const db = await database("CREATE TABLE t (n int, s text); INSERT INTO t VALUES (1, 'a'), (2, 'b')");
    const dump = step('MYSQL_BULK_FILE', {
      ...{ tablename: 't', filename: '${DIR}/out.txt', outdumpvalue: 0, limitlines: 1 },
      ...{ enclosed: '"', optionenclosed: true },
    });
    const folder = scratch();
    // The server may run as another user.
    chmodSync(folder, 0o777);
    const { ok, log } = await job(db, [dump], { folder });
    expect(ok, log).toBe(true);
    expect(readFileSync(path.join(folder, 'out.txt'), 'utf8')).toBe('1\t"a"\n');
  });
});
