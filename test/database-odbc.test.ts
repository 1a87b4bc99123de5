import { describe, expect, test, vi } from 'vitest';
import { check } from '../src/index.js';
import { cuttingProxy, useDatabases } from './support/databases.js';
import { contentOf, grid, ktr, scratch } from './support/files.js';
import { odbcEnvironment, odbcString } from './support/odbc.js';
import { command, run } from './support/run.js';
import { integers, tableOutput } from './support/table-steps.js';

const read = (sql, more = {}) => ({ name: 'read', type: 'TableInput', connection: 'db', sql, ...more });
const postgres = useDatabases('postgresql');
const mariadb = useDatabases('mysql');

/** Runs steps whose connection has one of Kettle's types, and is pointed at the database of a URL. */
function runAs(type, { url }, steps, options = {}) {
  const attributes = { attribute: { code: 'SUPPORTS_TIMESTAMP_DATA_TYPE', attribute: 'Y' } };
  const source = ktr(steps, { connection: { name: 'db', type, attributes } });
  return run(source, { connections: { db: `odbc:${odbcString(url)}` }, ...options });
}

describe('check', () => {
  const generic = (url) => ({ type: 'GENERIC', attributes: { attribute: { code: 'CUSTOM_URL', attribute: url } } });
  const checked = async (connection, options) =>
    (
      await check(
        scratch({ 'main.ktr': ktr([read('SELECT 1')], { connection: { name: 'db', ...connection } }) }),
        options,
      )
    ).files[0];

  test.each([{ type: 'DB2' }, { type: 'AS/400' }, { type: 'HIVE2' }, generic('jdbc:sap://hana.invalid:30015')])(
    'says what %j needs',
    async (connection) => {
      const { status, findings } = await checked(connection);
      expect(status).toBe('needs-setup');
      expect(findings[0].message).toContain('Install its ODBC driver, and give --connection "db=odbc:DSN=');
      expect((await checked(connection, { connections: { db: 'odbc:warehouse' } })).status).toBe('ready');
    },
  );

  test('takes ODBC access as it is, and refuses what has no ODBC driver', async () => {
    expect((await checked({ type: 'GENERIC', access: 'ODBC', database: 'warehouse' })).status).toBe('ready');
    expect((await checked({ type: 'KettleThin' })).status).toBe('unsupported');
  });
});

test('ODBC access names a data source, and logs in with the fields and options of the connection', async () => {
  const [database, ...keywords] = odbcString((await postgres()).url)
    .split(';')
    .reverse()
    .slice(2);
  const attributes = { attribute: { code: 'EXTRA_OPTION_POSTGRESQL.Database', attribute: database.split('=')[1] } };
  const output = { name: 'write', type: 'TextFileOutput', file: { name: 'out', extention: 'txt' } };
  const file = (password) =>
    ktr([read('SELECT CAST(current_user AS text) AS who'), output], {
      connection: {
        name: 'db',
        type: 'POSTGRESQL',
        access: 'ODBC',
        database: 'shop',
        username: 'tester',
        password,
        attributes,
      },
    });
  const ini = `[shop]\n${keywords.join('\n').replace('Server=', 'Servername=')}`;
  const cwd = scratch({ 'odbc.ini': ini, 'right.ktr': file('secret-word'), 'wrong.ktr': file('no;PWD=secret-word') });
  const env = { ...odbcEnvironment(), ODBCINI: `${cwd}/odbc.ini`, ODBCSYSINI: cwd };
  const [right, wrong] = await Promise.all(
    ['right.ktr', 'wrong.ktr'].map((name) => command('samovar', ['run', name], { cwd, env })),
  );
  expect(right.code, right.stderr).toBe(0);
  expect(contentOf(cwd)).toContain('tester');
  expect(wrong.stdout + wrong.stderr).toMatch(/could not be opened: .*password authentication failed/);
});

test('a driver manager that is missing is named', async () => {
  const cwd = scratch({ 'main.ktr': ktr([read('SELECT 1')], { connection: { name: 'db', type: 'DB2' } }) });
  const env = { SAMOVAR_ODBC_LIBRARY: `${cwd}/absent.so` };
  const { stdout, stderr } = await command('samovar', ['run', 'main.ktr', '--connection', 'db=odbc:none'], {
    cwd,
    env,
  });
  expect(stdout + stderr).toContain('absent.so could not be loaded. Install unixODBC');
});

describe('the type of a connection', () => {
  test('decides the quoting and the sequences', async () => {
    const database = await postgres('CREATE TABLE t ("Analyse" int, Plain int); CREATE SEQUENCE s START 7');
    const sequence = {
      name: 'next',
      type: 'Sequence',
      valuename: 'Plain',
      use_database: true,
      connection: 'db',
      seqname: 's',
    };
    const steps = [integers(['Analyse'], 2, (i) => [i]), sequence, tableOutput('write', 't', ['Analyse', 'Plain'])];
    const { ok, log } = await runAs('VERTICA5', database, steps);
    expect(ok, log).toBe(true);
    expect(await database.sql('SELECT * FROM t')).toEqual([
      ['1', '7'],
      ['2', '8'],
    ]);
    expect((await runAs('INFORMIX', database, steps)).log).toContain('has no sequences');
  });

  test("lists tables with the driver's catalog", async () => {
    const database = await postgres(
      'CREATE SCHEMA a; CREATE TABLE a.t (id int PRIMARY KEY); CREATE VIEW a.v AS SELECT 1',
    );
    const names = { name: 'names', type: 'GetTableNames', connection: 'db', tablenamefieldname: 'name' };
    const listed = async (more) => (await runAs('DB2', database, [{ ...names, ...more }])).rows.names;
    expect(await listed({ schemaname: 'a', includeTable: true, sqlcreationfieldname: 'sql' })).toEqual([
      ['t', expect.stringContaining('PRIMARY KEY (id)')],
    ]);
    expect(await listed({ schemaname: 'a', includeView: true })).toEqual([['v']]);
    expect(await listed({ includeSchema: true })).toContainEqual(['a']);
  });

  test("calls procedures with ODBC's escape", async () => {
    const body = "BEGIN SET n = n + 1; SET s = CONCAT(t, '中'); END";
    const database = await mariadb(`CREATE PROCEDURE p(t text, INOUT n bigint, OUT s varchar(20)) ${body}`);
    const arg = [
      { name: 't', direction: 'IN' },
      { name: 'n', direction: 'INOUT', type: 'Integer' },
      { name: 's', direction: 'OUT', type: 'String' },
    ];
    const call = { name: 'call', type: 'DBProc', connection: 'db', procedure: 'p', lookup: { arg } };
    const { rows, log } = await runAs('DB2', database, [grid('in', ['t', 'n:Integer'], [['é', '41']]), call]);
    expect(rows.call, log).toEqual([['é', '42', 'é中']]);
  });
});

describe('on PostgreSQL', () => {
  test("times with a zone are written and read in a run whose zone is not the process's", async () => {
    const database = await postgres('CREATE TABLE t (t timestamptz)');
    const properties = { 'user.timezone': 'America/New_York' };
    const times = ['2024-07-01 12:00:00 +0000', '2024-11-03 05:30:00 +0000', '2024-11-03 06:30:00 +0000'];
    const rows = grid(
      'in',
      ['t:Date:yyyy-MM-dd HH:mm:ss Z'],
      times.map((time) => [time]),
    );
    await runAs('POSTGRESQL', database, [rows, tableOutput('write', 't', ['t'])], { properties });
    expect((await database.sql('SELECT t FROM t')).flat()).toEqual(times.map((time) => time.replace(' +0000', '+00')));
    const back = await runAs('POSTGRESQL', database, [read('SELECT t FROM t')], { properties });
    // The driver drops the offset, so the first of an hour that comes twice is read as the second.
    expect(back.rows.read.flat().map((time) => time.slice(11, 16))).toEqual(['12:00', '06:30', '06:30']);
  });

  test('a trigger sees each row before the next is inserted', async () => {
    const database = await postgres(`
      CREATE TABLE t (id int); CREATE TABLE seen (n int);
      CREATE FUNCTION f() RETURNS trigger AS 'BEGIN INSERT INTO seen SELECT count(*) FROM t; RETURN NULL; END' LANGUAGE plpgsql;
      CREATE TRIGGER g AFTER INSERT ON t FOR EACH ROW EXECUTE FUNCTION f()`);
    await runAs('POSTGRESQL', database, [integers(['id'], 20, (i) => [i]), tableOutput('write', 't', ['id'])]);
    expect(await database.sql('SELECT count(DISTINCT n) FROM seen')).toEqual([['20']]);
  });

  test('an error in the middle of a result fails the step', async () => {
    const { ok, log } = await runAs('POSTGRESQL', await postgres(), [
      read('SELECT 1 / (7000 - n) FROM generate_series(1, 9000) n'),
    ]);
    expect([ok, log]).toEqual([false, expect.stringContaining('division by zero')]);
  });

  test('a stop cancels the statement on the server', async () => {
    const database = await postgres();
    const stop = new AbortController();
    const sleepers = async () =>
      (await database.sql("SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep'")).length;
    const running = runAs('POSTGRESQL', database, [read('SELECT pg_sleep(600)')], { signal: stop.signal });
    await vi.waitFor(async () => expect(await sleepers()).toBe(1), { timeout: 20_000 });
    stop.abort();
    expect((await running).ok).toBe(false);
    expect(await sleepers()).toBe(0);
  });

  test('a lost connection fails the step, even if it has an error hop', async () => {
    const { url, port } = await postgres('CREATE TABLE t (id int)');
    const cut = url.replace(`:${port}/`, `:${await cuttingProxy(port, 20_000)}/`);
    const error = { source_step: 'write', target_step: 'bad', is_enabled: true };
    const steps = [
      integers(['id'], 2000, (i) => [i]),
      tableOutput('write', 't', ['id']),
      { name: 'bad', type: 'Dummy' },
    ];
    const { ok, rejected } = await run(ktr(steps, { step_error_handling: { error } }), {
      connections: { db: `odbc:${odbcString(cut)}` },
    });
    expect([ok, rejected.write]).toEqual([false, []]);
  });

  test('a preview cannot write', async () => {
    const database = await postgres('CREATE TABLE t AS SELECT 1 id');
    const scripts = ['WITH d AS (DELETE FROM t RETURNING id) SELECT * FROM d', 'SELECT 1; COMMIT; DELETE FROM t'];
    for (const sql of scripts) {
      const cwd = scratch({ 'main.ktr': ktr([read(sql)], { connection: { name: 'db', type: 'DB2' } }) });
      const args = ['preview', 'main.ktr', '--step', 'read', '--connection', `db=odbc:${odbcString(database.url)}`];
      const { stdout, stderr } = await command('samovar', args, { cwd, env: odbcEnvironment() });
      expect(stdout + stderr).toMatch(/runs only queries|\bid\b|WITH/);
    }
    expect(await database.sql('SELECT * FROM t')).toEqual([['1']]);
  });
});
