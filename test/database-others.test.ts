import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { addressOf } from '../src/database/connection/address.js';
import { withDatabase } from '../src/database/database.js';
import { dialectNameOf } from '../src/database/dialects.js';
import { repointed } from '../src/document/connection.js';
import { check } from '../src/index.js';
import { cuttingProxy } from './support/databases.js';
import { profiles, testDialect } from './support/dialect-suite.js';
import { grid, kjb, ktr, scratch } from './support/files.js';
import { useServer } from './support/other-databases.js';
import { run } from './support/run.js';
import { tableOutput } from './support/table-steps.js';

const read = (sql) => ({ name: 'read', type: 'TableInput', connection: 'db', sql });
const go = async (urlOf, steps, more = {}, options = {}) =>
  run(ktr(steps, more), { connections: { db: await urlOf() }, ...options });

async function execute(urlOf, sql) {
  const entry = { name: 'sql', type: 'SQL', connection: 'db', sql, sendOneStatement: true };
  const { ok, log } = await run(kjb([entry]), { connections: { db: await urlOf() } });
  expect(ok, log).toBe(true);
}

function testStop(urlOf, sql) {
  test('a stop ends a long query', async () => {
    await urlOf();
    const { ok, log } = await go(urlOf, [read(sql)], {}, { signal: AbortSignal.timeout(400) });
    expect([ok, log]).toEqual([false, expect.not.stringContaining('ERROR')]);
  });
}

function testLostConnection(urlOf, sql) {
  test('a lost connection fails the step', async () => {
    const url = new URL(await urlOf());
    url.port = await cuttingProxy(Number(url.port), 30_000);
    const { ok, log } = await go(() => url.href, [read(sql)]);
    expect([ok, log]).toEqual([false, expect.stringContaining('The connection to the database was lost')]);
  });
}

describe('H2', () => {
  const urlOf = useServer('h2');
  testDialect(urlOf, profiles.H2);
  testLostConnection(urlOf, 'SELECT * FROM SYSTEM_RANGE(1, 100000)');

  test('finds the tables that JDBC made', async () => {
    const { rows, log } = await go(urlOf, [read('SELECT id FROM made_by_jdbc')]);
    expect(rows.read, log).toEqual([['7']]);
  });

  test('check says how to reach a database that Kettle opens itself', async () => {
    const file = ktr([read('SELECT 1')], { connection: { name: 'db', type: 'H2', database: 'samples/db' } });
    const [{ status, findings }] = (await check(scratch({ 'main.ktr': file }))).files;
    expect([status, findings[0].message]).toEqual(['needs-setup', expect.stringContaining('Start H2 with -pg')]);
  });
});

describe('Firebird', () => {
  const urlOf = useServer('firebird');
  testDialect(urlOf, profiles.FIREBIRD);
  testLostConnection(urlOf, 'SELECT a.rdb$type_name FROM rdb$types a, rdb$types b');
  testStop(urlOf, 'SELECT count(*) FROM rdb$types a, rdb$types b, rdb$types c, rdb$types d');

  test('calls a procedure', async () => {
    await execute(urlOf, 'CREATE PROCEDURE half(n bigint) RETURNS (h numeric(9, 2)) AS BEGIN h = n / 2.00; END');
    const arg = [
      { name: 'n', direction: 'IN' },
      { name: 'h', direction: 'OUT', type: 'BigNumber' },
    ];
    const call = { name: 'call', type: 'DBProc', connection: 'db', procedure: 'half', lookup: { arg } };
    const { rows, log } = await go(urlOf, [grid('in', ['n:Integer'], [['-1']]), call]);
    expect(rows.call, log).toEqual([['-1', '-0.50']]);
  });

  test('columns without a character set are read in the one that the connection names', async () => {
    const inLatin = async () => `${await urlOf()}?encoding=WIN1252`;
    const none = 'CHARACTER SET NONE';
    await execute(urlOf, `CREATE TABLE legacy (c char(6) ${none}, v varchar(6) ${none}, b blob sub_type text ${none})`);
    const rows = [new Array(3).fill('abcdef'), new Array(3).fill('ação€!')];
    await go(inLatin, [grid('in', [...'cvb'], rows), tableOutput('write', 'legacy', [...'cvb'])]);
    expect((await go(inLatin, [read('SELECT * FROM legacy')])).rows.read).toEqual(rows);
    expect((await go(urlOf, [read('SELECT FIRST 1 * FROM legacy')])).rows.read).toEqual([rows[0]]);
  });

  test("a decimal's declared precision decides its type", async () => {
    await execute(urlOf, 'CREATE TABLE prices (small numeric(10, 2), large numeric(18, 2))');
    await execute(urlOf, 'INSERT INTO prices VALUES (1.5, 1.5)');
    expect((await go(urlOf, [read('SELECT * FROM prices')])).rows.read).toEqual([[1.5, '1.50']]);
  });
});

describe('ClickHouse', () => {
  const urlOf = useServer('clickhouse');
  testDialect(urlOf, profiles.CLICKHOUSE);
  testLostConnection(urlOf, 'SELECT * FROM numbers(100000)');
  testStop(urlOf, 'SELECT count() FROM system.numbers');

  test('a value that does not parse takes the error hop, and no row is written twice', async () => {
    await execute(urlOf, 'CREATE TABLE counts (n Int32, s String) ENGINE = MergeTree ORDER BY n');
    const rows = Array.from({ length: 60 }, (_, i) => [i === 41 ? 'x' : String(i), 'a']);
    const error = { source_step: 'write', target_step: 'bad', is_enabled: true };
    const steps = [
      grid('in', ['n', 's'], rows),
      tableOutput('write', 'counts', ['n', 's']),
      { name: 'bad', type: 'Dummy' },
    ];
    const { rejected, log } = await go(urlOf, steps, { step_error_handling: { error } });
    expect(rejected.write, log).toEqual([['x', 'a']]);
    expect((await go(urlOf, [read("SELECT count() FROM counts WHERE s = 'a'")])).rows.read).toEqual([['59']]);
  });

  test('any texts come back from the server as they were sent', async () => {
    const unit = fc.constantFrom(...'\\\t\n\r\0\b\'"Nn 中😀');
    const texts = fc.sample(fc.string({ unit, minLength: 1 }), { seed: 1, numRuns: 100 });
    await execute(urlOf, 'CREATE TABLE texts (n Int32, s String) ENGINE = MergeTree ORDER BY n');
    await withDatabase(repointed('db', await urlOf()), new AbortController(), async (database) => {
      for (const [n, text] of texts.entries())
        await database.queryTexts('INSERT INTO texts (n, s) VALUES (?, ?)', String(n), text);
      expect((await database.queryTexts('SELECT s FROM texts ORDER BY n')).flat()).toEqual(texts);
      expect(
        await database.queryTexts(
          `SELECT [${texts.map(() => '?')}] = groupArray(s) FROM (SELECT s FROM texts ORDER BY n)`,
          ...texts,
        ),
      ).toEqual([['1']]);
    });
  });

  test('an error in the middle of a result is no row', async () => {
    const { ok, log } = await go(urlOf, [read('SELECT toString(intDiv(1, 400000 - number)) FROM numbers(500000)')]);
    expect([ok, log]).toEqual([false, expect.stringContaining('Division by zero')]);
  });
});

describe('DuckDB', () => {
  const urlOf = () => `duckdb:${scratch()}/trial.duckdb`;
  testDialect(urlOf, profiles.DUCKDB);
  testStop(urlOf, 'SELECT sum(hash(range) % 2) FROM range(1000000000000)');

  test('installs no extension', async () => {
    const { rows } = await go(urlOf, [read("SELECT current_setting('autoinstall_known_extensions')")]);
    expect(rows.read).toEqual([[false]]);
    const { log } = await go(urlOf, [read(`/* from a file */ INSTALL '${scratch()}/none.duckdb_extension'`)]);
    expect(log).toContain("samovar does not download DuckDB's extensions");
  });
});

test.each([
  ['jdbc:firebirdsql://h:3051//data/a.fdb', 'Firebird', { host: 'h', port: 3051, database: '/data/a.fdb' }],
  ['jdbc:firebirdsql:h/3051:C:/data/a.fdb', 'Firebird', { host: 'h', port: 3051, database: 'C:/data/a.fdb' }],
  ['jdbc:firebird:h:alias', 'Firebird', { host: 'h', port: 0, database: 'alias' }],
  ['jdbc:ch:https://h:8443/shop', 'ClickHouse', { host: 'h', port: 8443, database: 'shop' }],
  ['jdbc:duckdb:/data/a.duckdb', 'DuckDB', { database: '/data/a.duckdb' }],
  ['jdbc:odbc:shop;UID=u;PWD={p;w}', 'ODBC', { database: 'DSN=shop;UID=u;PWD={p;w}', user: 'u', password: 'p;w' }],
])('a Generic connection to %s goes to %s', (url, dialect, address) => {
  const connection = repointed('db', url);
  expect(dialectNameOf(connection)).toBe(dialect);
  expect(addressOf(connection)).toMatchObject(address);
  expect(addressOf(connection).options.isOn('ssl')).toBe(url.includes('https'));
});
