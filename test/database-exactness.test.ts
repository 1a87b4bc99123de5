// Where a batch could differ from Kettle's statements for single rows.
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { keyedQueryOf } from '../src/database/batch/keyed-query.js';
import { databaseKinds, isMariadb, series, useDatabases } from './support/databases.js';
import { grid, ktr, scratch } from './support/files.js';
import { run } from './support/run.js';
import { insertUpdate, integers, lookup, tableOutput, update } from './support/table-steps.js';

const withErrorHop = (source, step) =>
  ktr([source, step, { name: 'bad', type: 'Dummy' }], {
    step_error_handling: { error: { source_step: step.name, target_step: 'bad', is_enabled: true } },
  });

describe.each(databaseKinds)('%s', (kind) => {
  const database = useDatabases(kind);
  const isPostgres = kind === 'postgresql';
  const on = (db, options = '') => ({ connections: { db: db.url + options } });

  describe('a key with several rows', () => {
    const prices = `CREATE TABLE p (id int PRIMARY KEY, code int, since int, price int); CREATE INDEX by_code ON p (code, since);
      INSERT INTO p SELECT seq, seq % 300, -seq, seq FROM ${series(kind, 1, 600)}`;
    const codes = integers(['code'], 300, (n) => [n % 300]);

    test.each(['', 'code', 'since', 'id desc limit 1', 'price % 7, id'])(
      'finds the one that its own query gives first, with the order "%s"',
      async (orderby) => {
        const db = await database(prices);
        const { rows } = await run(ktr([codes, lookup('look', 'p', 'code', 'price', { orderby })]), on(db));
        const expected = [];
        for (let n = 1; n <= 300; n++) {
          const [[price]] = await db.sql(
            `SELECT price FROM p WHERE code = ${n % 300} ${orderby && `ORDER BY ${orderby}`}`,
          );
          expected.push([String(n % 300), price]);
        }
        expect(rows.look).toEqual(expected);
      },
    );
  });

  test('a look-up by a composite key finds each row', async () => {
    const db = await database(`CREATE TABLE t (a int, b int, v int, PRIMARY KEY (a, b));
      INSERT INTO t SELECT seq % 100, FLOOR(seq / 100), seq FROM ${series(kind, 0, 299)}`);
    const key = ['a', 'b'].map((name) => ({ name, field: name, condition: '=' }));
    const source = ktr([
      integers(['a', 'b'], 320, (n) => [n % 100, Math.floor(n / 100)]),
      lookup('look', 't', 'a', 'v', { key }),
    ]);
    const found = (await run(source, on(db))).rows.look.map(([, , v]) => v);
    expect(found).toEqual(Array.from({ length: 320 }, (_, i) => (i < 299 ? String(i + 1) : null)));
  });

  test.each(['', 'CREATE INDEX by_key ON t (a, b)'])(
    'a look-up by a text and a number finds each row (%s)',
    async (index) => {
      const db =
        await database(`CREATE TABLE t (a varchar(9) ${isPostgres ? '' : 'CHARACTER SET latin1'}, b int, v int);
      INSERT INTO t SELECT CONCAT('K', seq % 100), FLOOR(seq / 100), seq FROM ${series(kind, 0, 299)}; ${index}`);
      const key = ['a', 'b'].map((name) => ({ name, field: name, condition: '=' }));
      const rows = Array.from({ length: 320 }, (_, n) => [`${n % 2 ? 'k' : 'K'}${n % 100}`, Math.floor(n / 100)]);
      const source = ktr([grid('in', ['a', 'b:Integer'], rows), lookup('look', 't', 'a', 'v', { key })]);
      const found = (await run(source, on(db))).rows.look.map(([, , v]) => v);
      expect(found).toEqual(rows.map((_, n) => (n < 300 && !(isPostgres && n % 2) ? String(n) : null)));
    },
  );

  test('ids that come nearly in a row are found, updated and inserted as they are alone', async () => {
    const db = await database('CREATE TABLE t (k bigint PRIMARY KEY, v int)');
    const runs = fc.record({
      from: fc.constantFrom(-150, 1, 90, 2 ** 31 - 60, 2 ** 40),
      length: fc.integer({ min: 90, max: 260 }),
      step: fc.constantFrom(0.5, 1, 1, 1.5, 3),
    });
    async function check(some, batchRows) {
      const keys = some.flatMap(({ from, length, step }) =>
        Array.from({ length }, (_, i) => from + Math.floor(i * step)),
      );
      const stored = new Map(keys.filter((k) => k % 3).map((k) => [k + 1, 0]));
      await db.sql(`DELETE FROM t; INSERT INTO t VALUES ${[...stored].map((pair) => `(${pair})`)}`);
      const source = integers(['k', 'v'], keys.length, (n) => [keys[n - 1], n]);
      const options = { ...on(db), properties: { SAMOVAR_DATABASE_BATCH_ROWS: batchRows } };
      const { rows } = await run(ktr([source, lookup('look', 't', 'k', 'k')]), options);
      expect(rows.look.map(([, , k]) => k)).toEqual(keys.map((k) => (stored.has(k) ? String(k) : null)));

      const { counters } = await run(ktr([source, insertUpdate('step', 't', 'k', ['v'], { commit: 70 })]), options);
      const expected = new Map([...stored, ...keys.map((k, i) => [k, i + 1])]);
      const output = expected.size - stored.size;
      expect(counters.step).toMatchObject({ input: keys.length, output, updated: keys.length - output });
      expect((await db.sql('SELECT k, v FROM t')).map(String).sort()).toEqual([...expected].map(String).sort());
    }
    const property = fc.asyncProperty(
      fc.array(runs, { minLength: 1, maxLength: 4 }),
      fc.constantFrom('210', '5000'),
      check,
    );
    await fc.assert(property, { seed: 1, numRuns: Number(process.env.PROPERTY_RUNS ?? 8), endOnFailure: true });
  });

  test('a Database join that is only a lookup gives what its own queries do', async () => {
    const db = await database(`CREATE TABLE t (k int PRIMARY KEY, code varchar(9), like1 int, few int);
      INSERT INTO t SELECT seq, CONCAT('c', seq), seq % 3, CASE WHEN seq < 9 THEN seq % 2 + 1 ELSE seq END FROM ${series(kind, 1, 200)}`);
    const rows = Array.from({ length: 250 }, (_, i) =>
      i === 70 ? [null, null] : [i % 230, `${i % 7 ? 'c' : 'C'}${i}`],
    );
    const queries = [
      ['SELECT code FROM t WHERE k = ? AND like1 > 0', ['n']],
      ["select t.k id, few as f from t where code like 'c1%' and t.k=? and few is not null;", ['n']],
      ['SELECT * FROM t AS x WHERE x.code = ? AND k = ?', ['text', 'n']],
      ['SELECT k FROM t WHERE few = ?', ['n']],
      ['SELECT k FROM t WHERE few = ?', ['n'], 1],
      ["SELECT k FROM t WHERE code <> 'a and b = 1' AND like1 = ?", ['n']],
    ];
    for (const [sql, names, rowlimit = 0] of queries) {
      expect(keyedQueryOf(sql).keys).toHaveLength(names.length);
      const parameter = { field: names.map((name) => ({ name })) };
      const step = { name: 'step', type: 'DBJoin', connection: 'db', sql, rowlimit, outer_join: true, parameter };
      const source = ktr([grid('in', ['n:Integer', 'text'], rows), step]);
      const outcome = async (size) => {
        const { ok, rows, counters } = await run(source, {
          ...on(db),
          properties: { SAMOVAR_DATABASE_BATCH_ROWS: size },
        });
        return [ok, rows.step, counters.step];
      };
      expect(await outcome('1000')).toEqual((await outcome('1')).with(0, true));
    }
    const others = [
      'DISTINCT k FROM t WHERE k = ?',
      'count(*) FROM t WHERE k = ?',
      'k FROM t WHERE k = ? OR k = 1',
      'k FROM t WHERE k > ?',
    ];
    expect(others.map((sql) => keyedQueryOf(`SELECT ${sql}`))).toEqual(others.map(() => undefined));
  });

  test('invalid bytes in a field that no column gets lose nothing', async () => {
    const db = await database('CREATE TABLE t (k int)');
    const field = [
      { name: 'k', type: 'Integer' },
      { name: 'note', type: 'String' },
    ];
    const csv = {
      name: 'in',
      type: 'CsvInput',
      filename: '${DIR}/in.csv',
      separator: ',',
      encoding: 'UTF-8',
      header: false,
      fields: { field },
    };
    for (const step of [tableOutput('insert', 't', ['k']), insertUpdate('upsert', 't', 'k', [])]) {
      const folder = scratch({ 'in.csv': Buffer.from('1,caf\xe9\n', 'latin1') });
      expect((await run(ktr([csv, step]), { ...on(db), folder })).ok).toBe(true);
    }
    expect(await db.sql('SELECT k FROM t')).toEqual([['1']]);
  });

  const counters = isPostgres
    ? {
        'a function': `CREATE SEQUENCE s; CREATE FUNCTION new_id() RETURNS bigint LANGUAGE sql AS $$ SELECT nextval('s') $$;
          CREATE TABLE t (id int DEFAULT new_id(), k int UNIQUE)`,
        'a domain':
          "CREATE SEQUENCE s; CREATE DOMAIN id AS int DEFAULT nextval('s'); CREATE TABLE t (id id, k int UNIQUE)",
      }
    : isMariadb && {
        'a sequence': 'CREATE SEQUENCE s; CREATE TABLE t (id int DEFAULT NEXT VALUE FOR s, k int UNIQUE)',
      };

  test.each(Object.entries(counters))('a rejected row skips only its own number from %s', async (_, setup) => {
    const db = await database(setup);
    const rows = integers(['k'], 100, (n) => [n === 90 ? 1 : n]);
    await run(withErrorHop(rows, tableOutput('step', 't', ['k'], { commit: 1000 })), on(db));
    expect(await db.sql('SELECT COUNT(*), MIN(id), MAX(id) FROM t')).toEqual([['99', '1', '100']]);
  });

  test('an update of what a generated key is made of is seen by the next rows', async () => {
    const db = await database(
      `CREATE TABLE t (a int, k int GENERATED ALWAYS AS (a + 1) STORED); INSERT INTO t (a) VALUES (0)`,
    );
    await run(ktr([integers(['k', 'a'], 20, (n) => [n, n]), update('step', 't', 'k', ['a'])]), on(db));
    expect(await db.sql('SELECT a FROM t')).toEqual([['20']]);
  });

  test.runIf(isPostgres || isMariadb)('spellings of one UUID are one key', async () => {
    const db = await database('CREATE TABLE t (k uuid, a int)');
    const uuid = '123e4567-e89b-12d3-a456-426614174000';
    const rows = [uuid, uuid.replaceAll('-', ''), uuid.toUpperCase()].map((text, i) => [text, i]);
    const steps = [grid('in', ['k', 'a:Integer'], rows), insertUpdate('step', 't', 'k', ['a'])];
    await run(ktr(steps), on(db, isPostgres ? '?stringtype=unspecified' : ''));
    expect(await db.sql('SELECT * FROM t')).toEqual([[uuid, '2']]);
  });

  test('a value that only the server can convert for the cache of a dimension is no fault', async () => {
    const db = await database('CREATE TABLE t (tk int, version int, since date, until date, k int, born date)');
    const fields = {
      key: { name: 'k', lookup: 'k' },
      date: { name: 'day', from: 'since', to: 'until' },
      field: { name: 'born', lookup: 'born', update: 'Update' },
      return: { name: 'tk', version: 'version' },
    };
    const rows = [null, '2001-02-03'].map((born) => [1, '2024', born]);
    const step = {
      name: 'step',
      type: 'DimensionLookup',
      connection: 'db',
      table: 't',
      update: true,
      cache_size: 9,
      fields,
    };
    const source = ktr([grid('in', ['k:Integer', 'day:Date:yyyy', 'born'], rows), step]);
    expect((await run(source, on(db, isPostgres ? '?stringtype=unspecified' : ''))).ok).toBe(true);
    expect(await db.sql('SELECT born FROM t WHERE k = 1')).toEqual([['2001-02-03']]);
  });

  test('large values go a few to a batch, and large matches are all found', async () => {
    const text = isPostgres ? 'text' : 'longtext';
    const db = await database(`CREATE TABLE t (k int PRIMARY KEY, s ${text})`);
    const big = {
      name: 'big',
      type: 'Constant',
      fields: { field: { name: 's', type: 'String', nullif: 'x'.repeat(300_000) } },
    };
    const steps = [integers(['k'], 80, (n) => [n]), big, insertUpdate('step', 't', 'k', ['s'], { commit: 1 })];
    await run(ktr(steps), { ...on(db), watch: false });
    // Each row tells the transaction that wrote it.
    if (isPostgres) expect(await db.sql('SELECT count(DISTINCT xmin::text) FROM t')).toEqual([['6']]);
    const short = grid(
      'in',
      ['k:Integer', 's'],
      Array.from({ length: 80 }, (_, i) => [i + 1, 'y']),
    );
    const { counters } = await run(ktr([short, steps[2]]), on(db));
    expect(counters.step).toMatchObject({ updated: 80, output: 0 });
  });

  describe.runIf(!isPostgres)('on MySQL', () => {
    const many = integers(['k'], 100, (n) => [n]);

    test.each(['int', 'varchar(5)', 'datetime'])('a load invents no value for a NOT NULL %s column', async (type) => {
      const db = await database(`CREATE TABLE t (k int, needed ${type} NOT NULL)`);
      const { ok, log } = await run(ktr([many, tableOutput('step', 't', ['k'], { commit: 1000 })]), {
        ...on(db),
        watch: false,
      });
      expect(ok).toBe(false);
      expect(log).toContain("Row 1: Field 'needed' doesn't have a default value");
      expect(await db.sql('SELECT COUNT(*) FROM t')).toEqual([['0']]);
    });

    test('a null for a NOT NULL column rejects its row, and none of the next run', async () => {
      const db = await database('CREATE TABLE t (k int, a int NOT NULL)');
      const rejectedOf = async (valueOf, type) => {
        const rows = grid(
          'in',
          ['k:Integer', `a:${type}`],
          Array.from({ length: 60 }, (_, k) => [k, valueOf(k)]),
        );
        const source = withErrorHop(rows, tableOutput('step', 't', ['k', 'a'], { commit: 1000 }));
        return (await run(source, on(db))).counters.step.rejected;
      };
      expect(await rejectedOf((k) => (k === 59 ? null : k), 'Integer')).toBe(1);
      for (let round = 0; round < 4; round++) expect(await rejectedOf((k) => k, 'Number')).toBe(0);
    });

    test('a load cuts no text to fit a DECIMAL', async () => {
      const db = await database('CREATE TABLE t (d decimal(6,2))');
      const load = (odd) => {
        const rows = grid(
          'in',
          ['d'],
          Array.from({ length: 100 }, (_, i) => [i === 70 ? odd : '1.5']),
        );
        return run(ktr([rows, tableOutput('step', 't', ['d'])]), { ...on(db), watch: false });
      };
      expect((await load('1,25')).log).toContain('Row 71:');
      expect((await load('1e2')).ok).toBe(true);
      expect(await db.sql('SELECT SUM(d) FROM t')).toEqual([['248.50']]);
    });

    test('a load fails for a generated column, as an insert does', async () => {
      const db = await database('CREATE TABLE t (a int, k int GENERATED ALWAYS AS (a + 1) STORED)');
      expect((await run(ktr([many, tableOutput('step', 't', ['k'])]), on(db))).ok).toBe(false);
    });

    test('rows with the id 0 each draw the next number', async () => {
      const db =
        await database(`CREATE TABLE t (k int AUTO_INCREMENT PRIMARY KEY, a int); INSERT INTO t SELECT seq, 0 FROM ${series(kind, 1, 50)};
        ALTER TABLE t AUTO_INCREMENT = 51`);
      const rows = integers(['k', 'a'], 100, (n) => [n % 2 ? 0 : n / 2, n]);
      await run(ktr([rows, insertUpdate('step', 't', 'k', ['a'], { commit: 100 })]), on(db));
      expect(await db.sql('SELECT COUNT(*), MAX(k) FROM t')).toEqual([['100', '100']]);
    });

    test.runIf(isMariadb)('under sql_mode=ORACLE, a failure undoes the rows since the last commit', async () => {
      const db = await database('CREATE TABLE t (k int PRIMARY KEY)');
      const rows = integers(['k'], 100, (n) => [n === 60 ? 1 : n]);
      await run(
        ktr([rows, tableOutput('step', 't', ['k'], { commit: 50 })]),
        on(db, "?sessionVariables=sql_mode='ORACLE'"),
      );
      expect(await db.sql('SELECT COUNT(*) FROM t')).toEqual([['50']]);
    });
  });
});
