import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { Database } from '../src/database/database.js';
import { databaseKinds, useDatabases } from './support/databases.js';
import { grid, ktr, scratch } from './support/files.js';
import { run } from './support/run.js';

const range = (count, from = 1) => Array.from({ length: count }, (_, i) => from + i);
const key = { name: 'id', field: 'id', condition: '=' };
const value = ['id', 's'].map((name) => ({ name, rename: name }));
const upsert = { type: 'InsertUpdate', commit: 1000, lookup: { table: 't', key, value } };
const insert = { type: 'TableOutput', commit: 1000, table: 't' };

/** Sends rows through one database step. */
function through(db, step, rows, { fields = ['id:Integer', 's'], hop = false, url = db.url } = {}) {
  const steps = [grid('in', fields, rows), { name: 'step', connection: 'db', ...step }];
  if (hop) steps.push({ name: 'bad', type: 'Dummy' });
  const error = { source_step: 'step', target_step: 'bad', is_enabled: hop };
  return run(ktr(steps, { step_error_handling: { error } }), { connections: { db: url } });
}

describe.each(databaseKinds)('%s', (kind) => {
  const database = useDatabases(kind);
  const isPostgres = kind === 'postgresql';
  const time = isPostgres ? 'timestamp' : 'datetime';
  const table = 'CREATE TABLE t (id int PRIMARY KEY, s varchar(20) NOT NULL)';

  test.each([
    ['Integer', 'int', (n) => n],
    ['String', 'varchar(9)', (n) => `k${n}`],
  ])('Insert/Update by %s keys sends a few statements for thousands of rows', async (type, column, spell) => {
    const db = await database(table.replace('int', column));
    const fields = [`id:${type}`, 's'];
    const rowsOf = (count, s) => range(count).map((n) => [spell(n), s]);
    await through(db, insert, rowsOf(1000, 'old'), { fields });
    const questions = async () =>
      isPostgres ? 0 : Number((await db.sql("SHOW GLOBAL STATUS LIKE 'Questions'"))[0][1]);
    const before = await questions();
    const { counters } = await through(db, { ...upsert, commit: 1 }, rowsOf(3000, 'new'), { fields });
    // On PostgreSQL, each row tells the transaction that wrote it.
    const [[sent]] = isPostgres
      ? await db.sql('SELECT count(DISTINCT xmin::text) FROM t')
      : [[(await questions()) - before]];
    expect(counters.step).toMatchObject({ input: 3000, output: 2000, updated: 1000 });
    expect(await db.sql("SELECT count(*) FROM t WHERE s = 'new'")).toEqual([['3000']]);
    expect(Number(sent)).toBeLessThan(100);
  });

  test('a failure keeps what Kettle would have committed, and names the row', async () => {
    const db = await database(table);
    const rows = range(500).map((n) => [n, n === 345 ? null : 'x']);
    const { log } = await through(db, { ...upsert, commit: 100 }, rows);
    expect(log).toContain('Row 345:');
    expect(await db.sql('SELECT count(*), max(id) FROM t')).toEqual([['300', '300']]);
  });

  describe('Table output of lazy text with a bad number', () => {
    const lines = range(5000).map((n) => `${n === 3456 ? 'x' : `0${n}`},s\n`);
    const field = [
      { name: 'id', type: 'Integer', format: '#' },
      { name: 's', type: 'String' },
    ];
    const file = { filename: '${DIR}/in.csv', separator: ',', header: false, lazy_conversion: true };
    const steps = [
      { name: 'in', type: 'CsvInput', ...file, fields: { field } },
      { name: 'step', connection: 'db', ...insert },
    ];
    const load = (db, source) =>
      run(source, { folder: scratch({ 'in.csv': lines.join('') }), connections: { db: db.url }, watch: false });

    test('keeps the commits before it, and names the row', async () => {
      const db = await database(table);
      expect((await load(db, ktr(steps))).log).toContain('Row 3456: Field "id": "x"');
      expect(await db.sql('SELECT count(*), max(id) FROM t')).toEqual([['3000', '3000']]);
    });

    test('sends that row alone down the error hop', async () => {
      const db = await database(table);
      const error = { source_step: 'step', target_step: 'bad', is_enabled: true };
      const { counters } = await load(
        db,
        ktr([...steps, { name: 'bad', type: 'Dummy' }], { step_error_handling: { error } }),
      );
      expect([counters.step.output, counters.bad.read]).toEqual([4999, 1]);
    });
  });

  test("a dimension's repeated keys go in rounds, and take their technical keys in the rows' order", async () => {
    const db = await database(`CREATE TABLE t (tk int, v int, id int, s varchar(9), since ${time}, until ${time});
      CREATE INDEX by_id ON t (id)`);
    const fields = {
      key: { name: 'id', lookup: 'id' },
      date: { from: 'since', to: 'until' },
      field: { name: 's', lookup: 's', update: 'Insert' },
      return: { name: 'tk', version: 'v' },
    };
    const step = { type: 'DimensionLookup', table: 't', update: true, commit: 5000, fields };
    const atomically = vi.spyOn(Database.prototype, 'atomically');
    onTestFinished(() => atomically.mockRestore());
    const { rows } = await through(
      db,
      step,
      range(200).flatMap((id) => ['a', 'a', 'b'].map((s) => [id, s])),
    );
    expect(rows.step.map((row) => Number(row[2]))).toEqual(
      range(200).flatMap((id) => [2 * id - 1, 2 * id - 1, 2 * id]),
    );
    expect(await db.sql('SELECT count(*) FROM t WHERE tk = 2 * id - 2 + v')).toEqual([['400']]);
    expect(atomically.mock.calls.length).toBeLessThan(10);
  });

  test('a bulk load hides no missing column, duplicate or cut text', async () => {
    const db = await database(
      'CREATE TABLE t (id int PRIMARY KEY, s varchar(3)); CREATE TABLE u (id int, s text, n int NOT NULL)',
    );
    const rows = range(200).map((n) => [n === 90 ? 1 : n, n === 150 ? 'long' : 'x']);
    expect((await through(db, insert, rows, { hop: true })).rejected.step).toEqual([
      ['1', 'x'],
      ['150', 'long'],
    ]);
    expect((await through(db, { ...insert, table: 'u' }, rows)).ok).toBe(false);
  });

  test('a trigger fires once for each write, in order', async () => {
    const note = 'INSERT INTO seen (s) VALUES (NEW.s)';
    const trigger = (event) =>
      `CREATE TRIGGER on_${event} AFTER ${event} ON t FOR EACH ROW ${isPostgres ? 'EXECUTE FUNCTION note()' : note};`;
    const db = await database(`${table}; CREATE TABLE seen (n serial, s text); INSERT INTO t VALUES (2, '-'), (4, '-');
      ${isPostgres ? `CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN ${note}; RETURN NEW; END';` : ''}
      ${trigger('insert')} ${trigger('update')}`);
    await through(
      db,
      upsert,
      range(9).map((n) => [n, `s${n}`]),
    );
    expect((await db.sql('SELECT s FROM seen ORDER BY n')).flat()).toEqual(range(9).map((n) => `s${n}`));
  });

  test('a row that comes before its parent fails, as it would alone', async () => {
    const db = await database('CREATE TABLE t (id int PRIMARY KEY, s int, FOREIGN KEY (s) REFERENCES t (id))');
    const { rejected } = await through(
      db,
      insert,
      [
        [1, 2],
        [2, null],
        [3, 2],
      ],
      { fields: ['id:Integer', 's:Integer'], hop: true },
    );
    expect(rejected.step).toEqual([['1', '2']]);
  });

  test('Synchronize after merge rejects only the duplicate', async () => {
    const db = await database(`${table}; INSERT INTO t VALUES (1, 'a'), (2, 'b'), (3, 'c')`);
    const orders = { operation_order_field: 'flag', order_insert: 'new', order_update: 'changed' };
    const step = { ...upsert, ...orders, type: 'SynchronizeAfterMerge', commit: 100 };
    const rows = [
      [4, 'd', 'new'],
      [1, 'again', 'new'],
      [2, 'B', 'changed'],
    ];
    const { rejected } = await through(db, step, rows, { fields: ['id:Integer', 's', 'flag'], hop: true });
    expect(rejected.step).toEqual([['1', 'again', 'new']]);
    expect((await db.sql('SELECT s FROM t ORDER BY id')).flat()).toEqual(['a', 'B', 'c', 'd']);
  });

  test('a user who may only read can look up', async () => {
    const user = isPostgres ? "reader PASSWORD 'word'" : "reader@'127.0.0.1' IDENTIFIED BY 'word'";
    const db = await database(`${table}; INSERT INTO t VALUES (2, 'two'); CREATE USER ${user};
      GRANT SELECT ON t TO reader${isPostgres ? '; ALTER USER reader SET default_transaction_read_only = on' : "@'127.0.0.1'"}`);
    const step = { type: 'DBLookup', lookup: { table: 't', key, value: { name: 's', default: '?' } } };
    const url = db.url.replace(/\/\/.*@/, '//reader:word@');
    const { rows } = await through(db, step, [[1], [2]], { fields: ['id:Integer'], url });
    expect(rows.step).toEqual([
      ['1', '?'],
      ['2', 'two'],
    ]);
  });

  test('a table name from a field is never read as SQL', async () => {
    const db = await database(`${table}; INSERT INTO t VALUES (1, 'a')`);
    const step = { ...insert, tablename_in_field: true, tablename_field: 's' };
    const names = ['t (id, s) VALUES (7, 7); --', '"t" (id, s) VALUES (7, 7); --', '`t` (id, s) VALUES (7, 7); -- '];
    const { rejected } = await through(
      db,
      step,
      names.map((name) => [2, name]),
      { hop: true },
    );
    expect([rejected.step.length, await db.sql('SELECT id FROM t')]).toEqual([3, [['1']]]);
  });

  test('no copy inserts before the table is truncated', async () => {
    const db = await database(`${table}; INSERT INTO t VALUES (0, 'old')`);
    await through(
      db,
      { ...insert, truncate: true, copies: 3, commit: 1 },
      range(30).map((n) => [n, 'x']),
    );
    expect(await db.sql('SELECT count(*), min(id) FROM t')).toEqual([['30', '1']]);
  });

  test('a Number that became a BigNumber is stored as plain digits', async () => {
    const db = await database(table);
    const retype = { name: 'retype', type: 'SelectValues', fields: { meta: { name: 's', type: 'BigNumber' } } };
    const steps = [grid('in', ['id:Integer', 's:Number'], [[1, '55487400.0']]), retype];
    await run(ktr([...steps, { name: 'step', connection: 'db', ...insert }]), { connections: { db: db.url } });
    expect(await db.sql('SELECT s FROM t')).toEqual([['55487400']]);
  });

  test('a BigNumber is stored as plain digits', async () => {
    const db = await database(table);
    await through(db, insert, [[1, '5.54874E+7']], { fields: ['id:Integer', 's:BigNumber'] });
    expect(await db.sql('SELECT s FROM t')).toEqual([['55487400']]);
  });

  test.each([true, false])('Dimension lookup finds a Date in timestamp ranges (preloaded: %s)', async (preloads) => {
    const db = await database(`CREATE TABLE t (tk int, v int, id int, s varchar(9), since ${time}, until ${time});
      INSERT INTO t VALUES (1, 1, 7, 'old', '1900-01-01', '2024-01-01'), (2, 2, 7, 'new', '2024-01-01', '2199-01-01')`);
    const fields = {
      key: { name: 'id', lookup: 'id' },
      date: { name: 'day', from: 'since', to: 'until' },
      field: { name: 's', lookup: 's', update: 'String' },
      return: { name: 'tk', version: 'v' },
    };
    const step = { type: 'DimensionLookup', table: 't', update: false, preload_cache: preloads, fields };
    const days = [
      [7, '2023-12-31'],
      [7, '2024-01-01'],
      [8, '2024-01-01'],
    ];
    const { rows } = await through(db, step, days, { fields: ['id:Integer', 'day:Date:yyyy-MM-dd'] });
    expect(rows.step.map((row) => row.slice(2))).toEqual([
      ['1', 'old'],
      ['2', 'new'],
      ['0', null],
    ]);
  });

  test('through a view, the rows between two writes are looked up together, and see the write before', async () => {
    const stored = range(600).map((n) => `(${n}, 'old')`);
    const db = await database(
      `${table.replace(' t ', ' u ')}; INSERT INTO u VALUES ${stored.join()}; CREATE VIEW t AS SELECT * FROM u`,
    );
    const trips = vi.spyOn(Database.prototype, 'exclusively');
    onTestFinished(() => trips.mockRestore());
    const rows = range(600).map((n) => (n % 200 ? [n, 'old'] : [1, 'new']));
    const { counters } = await through(db, upsert, rows);
    expect([counters.step.updated, trips.mock.calls.length < 60]).toEqual([1, true]);
  });

  test('of versions that overlap, a batch picks the one that a single row gets', async () => {
    const versions = range(60).flatMap((id) => [`(${id}, ${id}, '2020-01-01')`, `(${100 + id}, ${id}, '2010-01-01')`]);
    const db =
      await database(`CREATE TABLE t (tk int PRIMARY KEY, id int, since ${time}, until ${time} DEFAULT '2199-01-01');
      CREATE INDEX by_start ON t (id, since); INSERT INTO t (tk, id, since) VALUES ${versions.join()}`);
    const fields = { key: { name: 'id', lookup: 'id' }, date: { from: 'since', to: 'until' }, return: { name: 'tk' } };
    const step = { type: 'DimensionLookup', table: 't', update: false, fields };
    const rows = range(60).map((id) => [id, 'x']);
    const [batch, alone] = [await through(db, step, rows), await through(db, step, rows.slice(0, 1))];
    expect(batch.rows.step[0]).toEqual(alone.rows.step[0]);
  });

  test.runIf(!isPostgres)('without LOAD DATA, wide rows are split to fit the packet limit', async () => {
    const db = await database(
      'CREATE TABLE t (id int PRIMARY KEY, s text); SET GLOBAL local_infile = 0, max_allowed_packet = 65536',
    );
    for (const letter of ['中', '文'])
      await through(
        db,
        upsert,
        range(200).map((n) => [n, letter.repeat(2000)]),
      );
    await db.sql('SET GLOBAL local_infile = DEFAULT, max_allowed_packet = DEFAULT');
    expect(await db.sql("SELECT count(*) FROM t WHERE s = repeat('文', 2000)")).toEqual([['200']]);
  });

  test.runIf(!isPostgres)('a table without transactions gets each row once', async () => {
    const db = await database('CREATE TABLE t (id int, s varchar(3)) ENGINE = MyISAM');
    await through(
      db,
      insert,
      range(100).map((n) => [n, n === 70 ? 'long' : 'x']),
      { hop: true },
    );
    expect(await db.sql('SELECT count(*) FROM t')).toEqual([['99']]);
  });
});
