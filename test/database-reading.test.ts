import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { fromJson, toJson } from '../src/values/json.js';
import { cuttingProxy, databaseKinds, series, useDatabases } from './support/databases.js';
import { grid, ktr, scratch } from './support/files.js';
import { run } from './support/run.js';

const read = (sql, more = {}) => ({ name: 'read', type: 'TableInput', connection: 'db', sql, ...more });
const script = (sql, more = {}) => ({ name: 'script', type: 'ExecSQL', connection: 'db', sql, ...more });

describe.each(databaseKinds)('%s', (kind) => {
  const database = useDatabases(kind);
  const isPostgres = kind === 'postgresql';
  const numbers = (count) => series(kind, 1, count);

  test('reads big integers, wide decimals, microseconds and long text exactly', async () => {
    const long = 'é\t\\'.repeat(40_000);
    const db = await database(
      `CREATE TABLE t (i bigint, d decimal(30,10), at ${isPostgres ? 'timestamp' : 'datetime'}(6), s ${isPostgres ? 'text' : 'longtext'})`,
    );
    const values = ['9007199254740993', '12345678901234567890.0123456789', '2024-02-29 00:30:00.123456', long];
    const fields = ['i:Integer', 'd:BigNumber', 'at:Timestamp', 's'];
    const insert = script('INSERT INTO t VALUES (?, ?, ?, ?)', {
      execute_each_row: true,
      set_params: true,
      arguments: { argument: ['i', 'd', 'at', 's'].map((name) => ({ name })) },
    });
    await run(ktr([grid('in', fields, [values]), insert], { connection: db.connection() }));
    const { rows } = await run(ktr([read('SELECT * FROM t')], { connection: db.connection() }));
    expect(rows.read).toEqual([values.with(2, '2024-02-29T00:30:00.123456000Z')]);
  });

  test('a value pasted with quoting on stays text', async () => {
    const db = await database('CREATE TABLE t (s varchar(50))');
    const values = [["\\'); DELETE FROM t; --"], ['a\\'], ["b;'\n?"]];
    const insert = script('INSERT INTO t VALUES (?)', {
      execute_each_row: true,
      quoteString: true,
      arguments: { argument: { name: 's' } },
    });
    await run(ktr([grid('in', ['s'], values), insert], { connection: db.connection() }));
    expect(await db.sql('SELECT s FROM t')).toEqual(values);
  });

  test("a field's comments are its column's label", async () => {
    const steps = [read("SELECT 'x' AS label"), { name: 'meta', type: 'StepMetastructure' }];
    const { rows } = await run(ktr(steps), { connections: { db: (await database()).url } });
    expect(rows.meta[0].slice(1, 3)).toEqual(['label', 'label']);
  });

  test('a URL stands in for a connection', async () => {
    const db = await database();
    const { rows } = await run(ktr([read("SELECT 'x' AS a")]), { connections: { db: db.url } });
    expect(rows.read).toEqual([['x']]);
  });

  test('a connection cut during a read fails the step', async () => {
    const db = await database();
    const connection = db.connection({}, { port: await cuttingProxy(db.port, 300_000) });
    const { ok, log } = await run(ktr([read(`SELECT seq FROM ${numbers(500_000)}`)], { connection }), { watch: false });
    expect(ok).toBe(false);
    expect(log).toContain('The connection to the database was lost');
  });

  test('a connection cut during a write fails the step, error hop or not', async () => {
    const db = await database('CREATE TABLE t (seq bigint)');
    const cut = db.connection({}, { name: 'cut', port: await cuttingProxy(db.port, 100_000) });
    const write = { name: 'write', type: 'TableOutput', connection: 'cut', table: 't', commit: 0 };
    const source = ktr([read(`SELECT seq FROM ${numbers(100_000)}`), write, { name: 'bad', type: 'Dummy' }], {
      connection: [db.connection(), cut],
      step_error_handling: { error: { source_step: 'write', target_step: 'bad', is_enabled: true } },
    });
    const { ok, log, counters } = await run(source, { watch: false });
    expect([ok, counters.write.rejected]).toEqual([false, 0]);
    expect(log).toContain('The connection to the database was lost');
    expect(await db.sql('SELECT count(*) FROM t')).toEqual([['0']]);
  });

  test('a stop cancels the query on the server', async () => {
    const db = await database();
    const sql = isPostgres ? 'SELECT pg_sleep(600)' : 'SELECT sleep(600)';
    const running = isPostgres
      ? `SELECT 1 FROM pg_stat_activity WHERE query = '${sql}' AND state = 'active'`
      : `SELECT 1 FROM information_schema.processlist WHERE info = '${sql}'`;
    const stop = new AbortController();
    const done = run(ktr([read(sql)], { connection: db.connection() }), { signal: stop.signal });
    await expect.poll(() => db.sql(running), { timeout: 30_000 }).toHaveLength(1);
    stop.abort();
    expect((await done).ok).toBe(false);
    await expect.poll(() => db.sql(running), { timeout: 30_000 }).toHaveLength(0);
  });

  test('with unique connections, a large read feeds a write over the same socket', async () => {
    const db = await database('CREATE TABLE t (seq bigint, s varchar(100))');
    const write = { name: 'write', type: 'TableOutput', connection: 'db', table: 't', commit: 10 };
    const steps = [read(`SELECT seq, repeat('x', 100) AS s FROM ${numbers(50_000)}`), write];
    await run(ktr(steps, { connection: db.connection(), info: { unique_connections: true } }), { watch: false });
    expect(await db.sql('SELECT count(*), sum(seq) FROM t')).toEqual([['50000', '1250025000']]);
  });

  test('with unique connections, what follows a statement that commits can still be undone', async () => {
    const db = await database('CREATE TABLE t (id int)');
    const sql = `${isPostgres ? 'COMMIT' : 'CREATE TABLE u (id int)'}; INSERT INTO t VALUES (1); INSERT INTO missing VALUES (1)`;
    const { ok } = await run(ktr([script(sql)], { connection: db.connection(), info: { unique_connections: true } }));
    expect([ok, await db.sql('SELECT id FROM t')]).toEqual([false, []]);
  });

  test('socketTimeout ends the wait for a silent server', async () => {
    const db = await database();
    const connection = db.connection({ [`EXTRA_OPTION_${kind.toUpperCase()}.socketTimeout`]: isPostgres ? 2 : 2000 });
    const { log } = await run(ktr([read(`SELECT ${isPostgres ? 'pg_' : ''}sleep(600)`)], { connection }));
    expect(log).toContain('socketTimeout');
  });

  test('a connection that demands TLS does not go on without it', async () => {
    const db = await database();
    const { ok, log } = await run(ktr([read('SELECT 1')]), {
      connections: { db: `${db.url}?${isPostgres ? 'sslmode=require' : 'sslMode=REQUIRED'}` },
    });
    expect(ok).toBe(false);
    expect(log).toMatch(/could not be opened.*(SSL|secure)/);
  });

  test('a column of text without a limit is written to a file unpadded', async () => {
    const db = await database("CREATE TABLE t (s text, n int); INSERT INTO t VALUES ('a', 1)");
    const write = {
      name: 'write',
      type: 'TextFileOutput',
      separator: ';',
      format: 'UNIX',
      file: { name: '${DIR}/out' },
    };
    const { folder } = await run(ktr([read('SELECT s, s AS u FROM t'), write], { connection: db.connection() }));
    expect(readFileSync(`${folder}/out`, 'utf8')).toBe('a;a\n');
  });

  test.runIf(!isPostgres)(
    'useSSL=true goes on without TLS where the server has none, unless it is required',
    async () => {
      const { url } = await database();
      const opens = async (options) =>
        (await run(ktr([read('SELECT 1')]), { connections: { db: `${url}?${options}` } })).ok;
      expect([await opens('useSSL=true'), await opens('useSSL=true&requireSSL=true')]).toEqual([true, false]);
    },
  );

  test.each([', ', 'Native (JDBC)', 'OCI'])('the access type "%s" is Native', async (access) => {
    const db = await database();
    expect((await run(ktr([read('SELECT 1')], { connection: db.connection({}, { access }) }))).ok).toBe(true);
  });

  test.runIf(isPostgres)("infinite and far times are Java's, and are written back as they were", async () => {
    const db = await database(`CREATE TABLE t (d date, s timestamp); CREATE TABLE u (LIKE t);
      INSERT INTO t VALUES ('infinity', '-infinity'), ('5000000-02-28', 'infinity')`);
    const meta = ['d', 's'].map((name) => ({ name, type: 'String', conversion_mask: 'G yyyy-MM-dd HH:mm:ss.SSS E' }));
    const steps = [
      read('SELECT * FROM t'),
      { name: 'write', type: 'TableOutput', connection: 'db', table: 'u' },
      { name: 'text', type: 'SelectValues', fields: { meta } },
    ];
    const { rows } = await run(ktr(steps, { connection: db.connection() }));
    expect(rows.read[0]).toEqual(['+292278994-08-16T23:00:00.000Z', '-292275055-05-16T23:00:00.000000000Z']);
    expect(rows.read[0].map((text) => toJson(fromJson(text, 'Timestamp'), 'Date').slice(0, 20))).toEqual(
      rows.read[0].map((text) => text.slice(0, 20)),
    );
    expect(rows.text).toEqual([
      ['AD 292278994-08-16 23:00:00.000 Sat', 'BC 292269055-12-02 23:00:00.000 Sun'],
      ['AD 5000000-02-28 00:00:00.000 Mon', 'AD 292278994-08-16 23:00:00.000 Sat'],
    ]);
    expect(await db.sql('SELECT * FROM u')).toEqual(await db.sql('SELECT * FROM t'));
    const inBerlin = await run(ktr(steps, { connection: db.connection() }), {
      properties: { 'user.timezone': 'Europe/Berlin' },
    });
    expect(inBerlin.rows.text[0][0]).toBe('AD 292278994-08-17 00:00:00.000 Sun');
  });

  test.runIf(!isPostgres).each(['1', '2500'])('a YEAR is written back, in batches of %s rows', async (size) => {
    const db = await database(`CREATE TABLE s (k year PRIMARY KEY, y year); CREATE TABLE t LIKE s;
      INSERT INTO s SELECT seq, NULLIF(seq + 1, 2000) FROM ${series(kind, 1950, 2050)}`);
    const lookup = {
      table: 't',
      key: { name: 'k', field: 'k', condition: '=' },
      value: [{ name: 'k' }, { name: 'y' }],
    };
    const copy = (step, sql = 'SELECT * FROM s') =>
      run(ktr([read(sql), { name: 'write', connection: 'db', commit: 100, ...step }]), {
        connections: { db: db.url },
        properties: { SAMOVAR_DATABASE_BATCH_ROWS: size },
      });
    await copy({ type: 'TableOutput', table: 't' });
    expect(await db.sql('SELECT * FROM t')).toEqual(await db.sql('SELECT * FROM s'));
    await db.sql('UPDATE s SET y = 1999; DELETE FROM t WHERE k > 2040');
    await copy({ type: 'InsertUpdate', lookup });
    expect(await db.sql('SELECT * FROM t')).toEqual(await db.sql('SELECT * FROM s'));
    expect((await copy({ type: 'TableOutput', table: 't' }, "SELECT DATE '1930-06-01' k")).ok).toBe(false);
  });

  test.runIf(!isPostgres)("with useLegacyDatetimeCode=false, a Date is sent in its field's zone", async () => {
    const db = await database('CREATE TABLE t (d datetime)');
    const meta = { name: 'd', type: 'Date', date_format_timezone: 'Asia/Tokyo' };
    const steps = [
      read("SELECT TIMESTAMP '2024-02-29 00:00:00' d"),
      { name: 'zone', type: 'SelectValues', fields: { meta } },
      { name: 'write', type: 'TableOutput', connection: 'db', table: 't' },
    ];
    for (const options of ['', 'useLegacyDatetimeCode=false&serverTimezone=UTC'])
      await run(ktr(steps), { connections: { db: `${db.url}?${options}` } });
    expect(await db.sql('SELECT d FROM t')).toEqual([['2024-02-29 00:00:00'], ['2024-02-29 09:00:00']]);
  });

  test.runIf(!isPostgres)('a YEAR is 1 January', async () => {
    const db = await database('CREATE TABLE t (y year); INSERT INTO t VALUES (2024)');
    const { rows } = await run(ktr([read('SELECT y FROM t')], { connection: db.connection() }));
    expect(rows.read).toEqual([['2024-01-01T00:00:00.000Z']]);
  });
});

test('SQLite: a query feeds a write to the same file', async () => {
  const folder = scratch();
  const options = { folder, connections: { db: `sqlite:${folder}/test.db` } };
  const fill = `CREATE TABLE a (id integer, at datetime, price decimal(10,2)); CREATE TABLE b AS SELECT * FROM a;
    WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 30000)
    INSERT INTO a SELECT i, '2024-02-29 10:00:00', 1.5 FROM n`;
  await run(ktr([script(fill)]), options);
  const write = { name: 'write', type: 'TableOutput', connection: 'db', table: 'b', commit: 1000 };
  await run(ktr([read('SELECT * FROM a'), write]), options);
  const { rows } = await run(ktr([read('SELECT count(*), max(at), sum(price) FROM b')]), options);
  expect(rows.read).toEqual([['30000', '2024-02-29 10:00:00', 45000]]);
});

test.each([
  ['the end of the transaction', 'CREATE TABLE t (id int UNIQUE ON CONFLICT ROLLBACK, s text)', '', 'is undone'],
  ['a full disk', 'CREATE TABLE t (id int, s text)', 'PRAGMA max_page_count = 3', 'is full'],
])('SQLite: no error hop hides %s', async (_, table, SQL_CONNECT, message) => {
  const folder = scratch();
  const attributes = { attribute: { code: 'SQL_CONNECT', attribute: SQL_CONNECT } };
  const connection = { name: 'db', type: 'SQLITE', database: `${folder}/test.db`, attributes };
  await run(ktr([script(table)], { connection }));
  const rows = grid(
    'in',
    ['id:Integer', 's'],
    [1, 1, 2].map((id) => [id, 'x'.repeat(20_000)]),
  );
  const write = { name: 'write', type: 'TableOutput', connection: 'db', table: 't', commit: SQL_CONNECT ? 1 : 100 };
  const error = { source_step: 'write', target_step: 'bad', is_enabled: true };
  const { log, counters } = await run(
    ktr([rows, write, { name: 'bad', type: 'Dummy' }], { connection, step_error_handling: { error } }),
  );
  const left = await run(ktr([read('SELECT id FROM t')], { connection }));
  expect([log, counters.write.rejected, left.rows.read]).toEqual([expect.stringContaining(message), 0, []]);
});

test.each([
  [{ type: 'DB2' }, 'The connection "db" is to DB2, which is reached through ODBC'],
  [{ type: 'MONDRIAN' }, 'The database type "MONDRIAN" of the connection "db" is not supported'],
  [{ type: 'MYSQL', database: 'x?maxRows=5' }, 'The connection option "maxRows=5" is not supported'],
])('refuses %o', async (connection, message) => {
  const { log } = await run(ktr([read('SELECT 1')], { connection: { name: 'db', ...connection } }));
  expect(log).toContain(message);
});
