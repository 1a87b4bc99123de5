import { gzipSync } from 'node:zlib';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { addressOf, Options } from '../src/database/connection/address.js';
import mysql from '../src/database/mysql/index.js';
import { localFilesIn, sendableFile } from '../src/database/mysql/local-files.js';
import { hasPrivilege, showsTriggersToWriters } from '../src/database/mysql/batch/privileges.js';
import { MysqlSession } from '../src/database/mysql/session.js';
import { Names } from '../src/database/sql/names.js';
import { startPooler } from './support/database-servers.js';
import { isMariadb, mysqlRelease, series, useDatabases } from './support/databases.js';
import { grid, ktr, scratch } from './support/files.js';
import { mysqlLogin } from './support/mysql-login.js';
import { run } from './support/run.js';

const range = (count) => Array.from({ length: count }, (_, i) => i + 1);
const numbered = (count, text = (n) => `s${n}`) => range(count).map((n) => [n, text(n)]);
const keyed = (key, ...names) => ({
  table: 't',
  key: { name: key, field: key, condition: '=' },
  value: names.map((name) => ({ name, rename: name })),
});
const insert = { type: 'TableOutput', commit: 1000, table: 't' };
const upsert = { type: 'InsertUpdate', commit: 1000, lookup: keyed('id', 'id', 's') };
const join = (sql, ...names) => ({ type: 'DBJoin', sql, parameter: { field: names.map((name) => ({ name })) } });

/** Sends rows through one database step. */
function through(url, step, rows, { fields = ['id:Integer', 's'], hop = false, ...options } = {}) {
  const steps = [grid('in', fields, rows), { name: 'step', connection: 'db', ...step }];
  if (hop) steps.push({ name: 'bad', type: 'Dummy' });
  const error = { source_step: 'step', target_step: 'bad', is_enabled: hop };
  return run(ktr(steps, { step_error_handling: { error } }), { connections: { db: url }, ...options });
}

const read = (url, sql, options = {}) =>
  run(ktr([{ name: 'step', type: 'TableInput', connection: 'db', sql }]), { connections: { db: url }, ...options });

describe("MySQL 8's log-in without TLS", () => {
  const got = `Got ${Buffer.from('secret-word\0').toString('hex')}`;

  test.each([
    ['', 'allowPublicKeyRetrieval=true'],
    ['allowPublicKeyRetrieval=true', got],
    ['serverRSAPublicKeyFile=KEY', got],
  ])('with the option "%s"', async (option, message) => {
    const { port, publicKey } = await mysqlLogin();
    const query = option.replace('KEY', `${scratch({ 'key.pem': publicKey })}/key.pem`);
    expect((await read(`mysql://u:secret-word@127.0.0.1:${port}/app?${query}`, 'SELECT 1')).log).toContain(message);
  });
});

test('a server that asks for a file gets only one that the statement names', async () => {
  const sql = "SELECT 'LOCAL INFILE ''a''' /* LOCAL INFILE 'b' */; LOAD XML LOCAL INFILE \"c\\\\d\" INTO TABLE t";
  expect([localFilesIn(sql, true), localFilesIn(sql, false)]).toEqual([['c\\d'], ['c\\\\d']]);
  await expect(sendableFile(undefined, new Options([])).next()).rejects.toThrow('does not name');
});

describe('mysql', () => {
  const database = useDatabases('mysql');

  async function withPackets(bytes, setup) {
    const db = await database(`${setup}; SET GLOBAL max_allowed_packet = ${bytes}`);
    onTestFinished(() => db.sql('SET GLOBAL max_allowed_packet = DEFAULT'));
    return db;
  }

  test.each([insert, { type: 'MySQLBulkLoader', table: 't', local: false }])(
    '$type fits small packets',
    async (step) => {
      const db = await withPackets(16_384, 'CREATE TABLE t (id int, s text)');
      const mapping = ['id', 's'].map((name) => ({ stream_name: name, field_name: name }));
      await through(
        db.url,
        { ...step, mapping },
        numbered(300, () => '中'.repeat(300)),
      );
      expect(await db.sql('SELECT count(*) FROM t')).toEqual([['300']]);
    },
  );

  test('the bulk loader writes a Boolean as Y to a text column, with batches off too', async () => {
    const db = await database('CREATE TABLE t (b char(1))');
    const step = { type: 'MySQLBulkLoader', table: 't', mapping: { stream_name: 'b', field_name: 'b' } };
    await through(db.url, step, [['Y']], { fields: ['b:Boolean'], properties: { SAMOVAR_DATABASE_BATCH_ROWS: '1' } });
    expect(await db.sql('SELECT b FROM t')).toEqual([['Y']]);
  });

  test('a foreign key to its own table keeps rows in order, whatever the name', async () => {
    const db = await database(
      'CREATE TABLE `a b` (id int PRIMARY KEY, s int, FOREIGN KEY (s) REFERENCES `a b` (id)); INSERT INTO `a b` VALUES (1, NULL)',
    );
    const session = await mysql.connect(addressOf({ url: db.url, type: '', attributes: {} }), []);
    onTestFinished(() => session.close());
    expect((await session.batch.describe('`a b`')).isPlain).toBe(false);
  });

  test('a list of long keys fits small packets', async () => {
    const fill = `INSERT INTO t SELECT seq, concat(repeat('k', 200), seq) FROM ${series('mysql', 1, 200)}`;
    const db = await withPackets(16_384, `CREATE TABLE t (n int, s varchar(250), KEY (s)); ${fill}`);
    const rows = numbered(200, (n) => 'k'.repeat(200) + n);
    const found = await through(db.url, { type: 'DBLookup', lookup: keyed('s', 'n') }, rows);
    expect(found.rows.step.map((row) => Number(row[2]))).toEqual(range(200));
  });

  test('a row that no packet holds is rejected by name, and the connection lives on', async () => {
    const db = await withPackets(65_536, 'CREATE TABLE t (id int, s longtext)');
    const rows = numbered(9, (n) => 'x'.repeat(n === 5 ? 70_000 : 1));
    expect((await through(db.url, insert, rows)).log).toMatch(/Row 5:.*max_allowed_packet/);
    const { ok, rejected } = await through(db.url, insert, rows, { hop: true });
    expect([ok, rejected.step.length, await db.sql('SELECT count(*) FROM t')]).toEqual([true, 1, [['8']]]);
  });

  test('bytes may fill most of a packet, and a row may span several', async () => {
    const db = await withPackets(32 << 20, 'CREATE TABLE t (b longblob); CREATE TABLE u (b longblob)');
    // Only a new session has the new limit.
    const sql = await db.session();
    await sql("INSERT INTO u VALUES (repeat(x'fe00ff', 5e6))");
    const steps = [
      { name: 'in', type: 'TableInput', sql: "SELECT concat(b, repeat('x', 3e6)) b FROM u" },
      { name: 'out', ...insert },
    ];
    await run(ktr(steps.map((step) => ({ ...step, connection: 'db' }))), { connections: { db: db.url }, watch: false });
    expect(await sql('SELECT length(t.b), left(t.b, 15000000) = u.b FROM t, u')).toEqual([['18000000', '1']]);
  });

  test.each([
    ...['ANSI', 'NO_BACKSLASH_ESCAPES', 'PAD_CHAR_TO_FULL_LENGTH', 'TRADITIONAL,ONLY_FULL_GROUP_BY'],
    ...['', ...(isMariadb ? ['EMPTY_STRING_IS_NULL', 'ORACLE'] : [])],
  ])("under the server's sql_mode '%s', batches write any text", async (mode) => {
    // Under MySQL 8's own collation, a padded value equals no key, whoever asks.
    const db = await database(`CREATE TABLE t (id int, s char(9) COLLATE utf8mb4_general_ci PRIMARY KEY);
      SET GLOBAL sql_mode = '${mode}'`);
    onTestFinished(() => db.sql('SET GLOBAL sql_mode = DEFAULT'));
    const rows = numbered(60, (n) => (n % 2 ? `k${n}` : `${n}\\'"é`));
    const step = { ...upsert, lookup: keyed('s', 'id', 's') };
    await through(
      db.url,
      step,
      rows.map(([, s]) => [0, s]),
    );
    const { counters } = await through(db.url, step, rows);
    expect(counters.step.updated).toBe(60);
    expect(await db.sql('SELECT id, s FROM t ORDER BY id')).toEqual(rows.map((row) => row.map(String)));
  });

  describe("LOAD DATA LOCAL in the user's own SQL", () => {
    const load = (file) => `LOAD DATA /* local infile 'other.csv' */ LOCAL\n INFILE '${file}' INTO TABLE t`;

    async function loading(sql, options = '', more = {}) {
      const db = await database('CREATE TABLE t (id int)');
      const folder = scratch({ "it's.csv": '1\n2\n', 'in/other.csv': '3\n' });
      const step = { type: 'ExecSQL', sql: sql.replaceAll('DIR', folder), ...more };
      const { log } = await through(`${db.url}?${options.replace('DIR', folder)}`, step, []);
      return { log, ids: (await db.sql('SELECT id FROM t ORDER BY id')).join() };
    }

    test('sends the file that each statement names', async () => {
      const sql = `${load("DIR/it''s.csv")}; ${load('DIR/in/other.csv')}; ${load("DIR/it\\'s.csv")}`;
      expect((await loading(sql)).ids).toBe('1,1,2,2,3');
      expect((await loading(sql, 'allowMultiQueries=true', { single_statement: true })).ids).toBe('1,1,2,2,3');
      expect((await loading(load('DIR/in/other.csv'), 'allowLoadLocalInfileInPath=DIR/in')).ids).toBe('3');
    });

    test.each([
      ['DIR/missing.csv', '', 'missing.csv does not exist'],
      ['DIR/in/other.csv', 'allowLoadLocalInfile=false', 'forbids LOAD DATA LOCAL'],
      ["DIR/in/../it''s.csv", 'allowLoadLocalInfileInPath=DIR/in', 'is not in'],
    ])('fails for %s with the options "%s"', async (file, options, message) => {
      expect(await loading(load(file), options)).toEqual({ log: expect.stringContaining(message), ids: '' });
    });

    test('loads nothing of a file that cannot be read to its end', async () => {
      const cut = gzipSync(range(200_000).join('\n')).subarray(0, -999);
      const { log, ids } = await loading(load(`gz:file://${scratch({ 'cut.gz': cut })}/cut.gz!/cut`));
      expect([log, ids]).toEqual([expect.stringContaining('ERROR'), '']);
    });
  });

  test.each([
    ['useJDBCCompliantTimezoneShift=true&useLegacyDatetimeCode=false&serverTimezone=Asia/Tokyo', 'Asia/Tokyo', true],
    ['useJDBCCompliantTimezoneShift=true&useGmtMillisForDatetimes=true', 'UTC', true],
    ['useTimezone=true&serverTimezone=GMT%2B0&noDatetimeStringSync=true', 'UTC', true],
    ['useLegacyDatetimeCode=false&sessionVariables=time_zone=%27%2B00:00%27', 'UTC', true],
    ['useLegacyDatetimeCode=false&sessionVariables=time_zone=%27%2B02:00%27', 'UTC', false],
    ['useLegacyDatetimeCode=false&serverTimezone=UTC', 'Asia/Tokyo', false],
    ['useJDBCCompliantTimezoneShift=true', 'Asia/Tokyo', false],
  ])('the options %s are taken in %s only if they convert nothing', async (options, zone, isTaken) => {
    const { url } = await database();
    const { ok, log } = await read(`${url}?${options}`, 'SELECT 1', { properties: { 'user.timezone': zone } });
    expect([ok, log.includes('is not supported')]).toEqual([isTaken, !isTaken]);
  });

  test('a question mark is found after a backslash that escapes nothing', async () => {
    const { url } = await database();
    const step = join("SELECT concat('a\\', ?, '') x", 's');
    const { rows } = await through(`${url}?sessionVariables=sql_mode='NO_BACKSLASH_ESCAPES'`, step, [[1, 'b']]);
    expect(rows.step).toEqual([['1', 'b', 'a\\b']]);
  });

  test.skipIf(mysqlRelease === '5.7')("every one of the server's keywords can name a column", async () => {
    const db = await database();
    const words = (
      await db.sql("SELECT DISTINCT word FROM information_schema.keywords WHERE word RLIKE '^[A-Z]'")
    ).flat();
    await db.sql(`CREATE TABLE t (${words.map((word) => `\`${word}\` int`).join()})`);
    const failing = [];
    const names = new Names(mysql, {});
    await db.sql(`INSERT INTO t (${words.map((word) => names.quote(word))}) VALUES (${words.map(() => 7)})`);
    for (const word of words) {
      const name = names.quote(word);
      const isFoundIn = async (table) =>
        (await db.sql(`SELECT ${name}, 1 FROM ${table} WHERE ${name} = 7`).catch(() => []))[0]?.[0] === '7';
      // The wide table is slow to open, but MySQL renames TRUE and FALSE in a derived one.
      if (!(await isFoundIn(`(SELECT 7 \`${word}\`) u`)) && !(await isFoundIn('t'))) failing.push(word);
    }
    expect(failing.join(' ')).toEqual('');
  });

  test('a user who may only select from a view looks up in batches', async () => {
    const db =
      await database(`CREATE TABLE u (id int PRIMARY KEY, s text); INSERT INTO u SELECT seq, 'x' FROM ${series('mysql', 1, 200)};
      CREATE VIEW t AS SELECT * FROM u; CREATE USER viewer@'127.0.0.1'; GRANT SELECT ON t TO viewer@'127.0.0.1'`);
    const selects = async () => Number((await db.sql("SHOW GLOBAL STATUS LIKE 'Com_select'"))[0][1]);
    const before = await selects();
    const url = db.url.replace(/tester:[^@]*/, 'viewer');
    const { rows } = await through(url, { type: 'DBLookup', lookup: keyed('id', 's') }, numbered(200));
    expect([rows.step[199][2], (await selects()) - before < 30]).toEqual(['x', true]);
  });

  test("MySQL 8's warning that utf8mb3 is deprecated does not undo a batch", async () => {
    const db = await database('CREATE TABLE t (id int, s varchar(9) CHARACTER SET utf8mb3 PRIMARY KEY)');
    const step = { ...upsert, lookup: keyed('s', 'id', 's') };
    await through(
      db.url,
      step,
      numbered(100).map(([, s]) => [0, s]),
    );
    // MariaDB gives no such warning, so one is raised after each statement that would.
    const send = Reflect.get(MysqlSession.prototype, 'run');
    const spy = vi.spyOn(MysqlSession.prototype, 'run').mockImplementation(async function (statement, sink) {
      const completion = await send.call(this, statement, sink);
      const sql = "SIGNAL SQLSTATE '01000' SET MYSQL_ERRNO = 1287";
      return statement.sql.includes('USING utf8mb3') ? send.call(this, { sql }) : completion;
    });
    onTestFinished(() => spy.mockRestore());
    const { counters } = await through(db.url, step, numbered(100));
    expect([counters.step.updated, spy.mock.calls.length < 40]).toEqual([100, true]);
  });
});

describe('a mysql server that shows triggers only with the TRIGGER right', () => {
  const database = useDatabases('mysql', { version: '8.0.36' });
  const table = 'CREATE TABLE t (id int PRIMARY KEY, s text)';

  const hasRoles = mysqlRelease !== '5.7';
  const role = 'CREATE ROLE DB_role; GRANT ALL ON DB.* TO DB_role; GRANT DB_role TO ME';
  const roleGrants = [
    [`${role}; SET DEFAULT ROLE DB_role ${isMariadb ? 'FOR' : 'TO'} ME`, true],
    [`${role}; GRANT INSERT ON DB.t TO ME`, false],
  ];

  /** In `grants`, DB stands for the database's name and ME for the new user's. */
  async function userWith(setup, grants) {
    const db = await database(setup);
    await db.sql(`CREATE USER ME; ${grants}`.replaceAll('DB', db.name).replaceAll('ME', `${db.name}@'127.0.0.1'`));
    return { db, url: db.url.replace(/tester:[^@]*/, db.name) };
  }

  test.each([
    ['', false],
    [', TRIGGER', true],
  ])('writes in batches only if none can be hidden (rights: SELECT, INSERT, UPDATE%s)', async (right, isBatched) => {
    const { db, url } = await userWith(table, `GRANT SELECT, INSERT, UPDATE${right} ON DB.* TO ME`);
    const inserts = async () => Number((await db.sql("SHOW GLOBAL STATUS LIKE 'Com_insert'"))[0][1]);
    const before = await inserts();
    const { log } = await through(url, upsert, numbered(40));
    expect([(await inserts()) - before < 40, log.split('TRIGGER right').length]).toEqual([
      isBatched,
      isBatched ? 1 : 2,
    ]);
  });

  test.each([
    ['GRANT ALL ON *.* TO ME', true],
    ['GRANT INSERT, TRIGGER ON DB.t TO ME', true],
    ['GRANT INSERT (id), UPDATE (s), TRIGGER ON DB.t TO ME', true],
    ['GRANT ALL ON `te_t%`.* TO ME', true],
    ...(hasRoles ? roleGrants : []),
    ['GRANT INSERT ON DB.* TO ME; GRANT ALL ON `te\\_t%`.* TO ME', false],
    ['GRANT INSERT ON DB.* TO ME; GRANT ALL ON `test%`.* TO ME', false],
    ['CREATE TABLE u (id int); GRANT INSERT ON DB.t TO ME; GRANT ALL ON DB.u TO ME', false],
  ])('the right is known as the server knows it: %s', async (grants, expected) => {
    const { db, url } = await userWith(`${table}; CREATE TRIGGER g BEFORE INSERT ON t FOR EACH ROW SET @a = 1`, grants);
    const shown = (
      await read(
        url,
        'SELECT 1 FROM information_schema.triggers WHERE event_object_schema = DATABASE() AND action_statement IS NOT NULL',
      )
    ).rows.step.length;
    const address = addressOf({ url, type: '', attributes: {}, user: '', password: '' });
    const session = await mysql.connect(address, []);
    onTestFinished(() => session.close());
    expect([await hasPrivilege(session, 'TRIGGER', db.name, 't'), shown > 0]).toEqual([expected, expected]);
  });

  test('later releases of MariaDB show them to every writer', () => {
    const versions = ['8.4.0', '10.6.25', '10.11.15', '10.11.16', '11.4.10', '11.7.2', '12.1.2', '12.3.1'];
    const open = versions.filter((version) => showsTriggersToWriters(`${version}-MariaDB-log`));
    expect([open, showsTriggersToWriters('13.0.0')]).toEqual([['10.11.16', '11.4.10', '12.3.1'], false]);
  });
});

describe('PostgreSQL', () => {
  const database = useDatabases('postgresql');
  const table = 'CREATE TABLE t (id int PRIMARY KEY, s text)';

  test("reads the same under any of a database's own settings", async () => {
    const db = await database();
    const settings = ["DateStyle = 'German'", "bytea_output = 'escape'", "TimeZone = 'Asia/Kolkata'"];
    for (const each of [...settings, 'extra_float_digits = -3', 'standard_conforming_strings = off'])
      await db.sql(`ALTER DATABASE ${db.name} SET ${each}`);
    const values =
      "timestamptz '2024-02-03 04:05:06Z', decode('5c7800ff41', 'hex'), 0.1::float8 + 0.2, 'it\\'s ?' || ?";
    const { rows } = await through(db.url, join(`SELECT ${values}`, 's'), [[1, '\\']]);
    expect(rows.step[0].slice(2)).toEqual([
      ...[expect.stringMatching(/^2024-02-03T04:05:06/), 'XHgA/0E='],
      ...[0.30000000000000004, "it's ?\\"],
    ]);
  });

  test('a LATIN1 database rejects only the text that it cannot hold', async () => {
    const db = await database();
    await db.sql("CREATE DATABASE latin ENCODING 'LATIN1' TEMPLATE template0");
    const url = db.url.replace(db.name, 'latin');
    await through(url, { type: 'ExecSQL', sql: table }, []);
    const { rejected } = await through(
      url,
      upsert,
      numbered(40, (n) => (n === 7 ? '中' : 'é')),
      { hop: true },
    );
    const { rows } = await read(url, 'SELECT s, octet_length(s), count(*) FROM t GROUP BY s');
    expect([rejected.step, rows.step]).toEqual([[['7', '中']], [['é', '1', '39']]]);
  });

  test('SQL that changes the encoding fails before it can garble text', async () => {
    const db = await database(table);
    const sql = "SET client_encoding = 'LATIN1'; INSERT INTO t VALUES (1, 'é')";
    const { log } = await through(db.url, { type: 'ExecSQL', sql }, []);
    expect([log, await db.sql('SELECT * FROM t')]).toEqual([expect.stringContaining('client_encoding'), []]);
  });

  test('too many parameters are named as the cause', async () => {
    const { url } = await database();
    const source = { name: 'in', type: 'TableInput', connection: 'db', sql: 'SELECT generate_series(1, 65536)' };
    const step = { ...source, name: 'step', lookup: 'in', sql: `SELECT 1 IN (${Array(65_536).fill('?').join()})` };
    expect((await run(ktr([source, step]), { connections: { db: url }, watch: false })).log).toContain('at most 65535');
  });

  test('a batch that outlasts statement_timeout is done in smaller parts', async () => {
    const db = await database(
      `CREATE VIEW t AS SELECT id, pg_sleep(0.02)::text || 'x' s FROM generate_series(1, 40) id`,
    );
    const url = `${db.url}?options=-c statement_timeout=600`;
    const { ok, rows } = await through(url, { type: 'DBLookup', lookup: keyed('id', 's') }, numbered(40));
    expect([ok, rows.step.length]).toEqual([true, 40]);
  });

  test.each([
    [
      'identity and generated columns',
      'CREATE TABLE t (n int GENERATED ALWAYS AS IDENTITY, id int, s text, g int GENERATED ALWAYS AS (id * 2) STORED)',
    ],
    [
      'partitions',
      `CREATE TABLE t (id int, s text) PARTITION BY LIST (s);
      CREATE TABLE a PARTITION OF t FOR VALUES IN ('old'); CREATE TABLE b PARTITION OF t DEFAULT`,
    ],
    [
      'a rule',
      `${table}; CREATE TABLE log (id int); CREATE RULE r AS ON INSERT TO t DO ALSO INSERT INTO log VALUES (NEW.id)`,
    ],
    ['row security', `${table}; ALTER TABLE t ENABLE ROW LEVEL SECURITY; CREATE POLICY p ON t USING (id > 0)`],
  ])('a plain user without temporary tables writes a table with %s', async (name, setup) => {
    const db = await database(setup);
    await db.sql(`CREATE USER ${db.name} PASSWORD 'secret-word'; REVOKE TEMPORARY ON DATABASE ${db.name} FROM PUBLIC;
      GRANT SELECT, INSERT, UPDATE ON t TO ${db.name}`);
    const url = db.url.replace('tester', db.name);
    await through(
      url,
      insert,
      numbered(60, () => 'old'),
    );
    await through(
      url,
      upsert,
      numbered(120, () => 'new'),
    );
    expect(await db.sql('SELECT s, count(*) FROM t GROUP BY s')).toEqual([['new', '120']]);
    if (name === 'a rule') expect(await db.sql('SELECT count(*) FROM log')).toEqual([['120']]);
  });

  describe('behind PgBouncer in transaction mode', () => {
    /** With three server connections in the pool. */
    async function pooled(setup) {
      const db = await database(setup);
      const pooler = await startPooler(db.port);
      onTestFinished(pooler.stop);
      const url = db.url.replace(`:${db.port}/`, `:${pooler.port}/`);
      const sleeper = { type: 'TableInput', connection: 'db', sql: 'SELECT pg_sleep(0.2)' };
      await run(ktr([{ ...sleeper, name: 'sleep', copies: 3 }]), { connections: { db: url } });
      return { db, url };
    }

    test('currentSchema and readOnly hold for every statement, and for no other client', async () => {
      const { db, url } = await pooled(`${table}; CREATE SCHEMA own; ${table.replace(' t ', ' own.t ')}`);
      const properties = { SAMOVAR_DATABASE_BATCH_ROWS: '10' };
      await through(`${url}?currentSchema=own`, { ...upsert, commit: 1 }, numbered(60), { properties });
      const counts = 'SELECT (SELECT count(*) FROM own.t), count(*) FROM t';
      expect(await db.sql(counts)).toEqual([['60', '0']]);
      const refused = await through(`${url}?readOnly=true`, { ...insert, commit: 1 }, numbered(6), { hop: true });
      expect(refused.rejected.step).toHaveLength(6);
      await through(url, { ...insert, commit: 1 }, numbered(6), { properties: { SAMOVAR_DATABASE_BATCH_ROWS: '1' } });
      expect(await db.sql(counts)).toEqual([['60', '6']]);
    });

    test('they also hold outside a transaction, and past a commit', async () => {
      const procedure = "CREATE PROCEDURE own.p() LANGUAGE plpgsql AS 'BEGIN COMMIT; INSERT INTO t VALUES (1); END'";
      const { db, url } = await pooled(`${table}; CREATE SCHEMA own; ${table.replace(' t ', ' own.t ')}; ${procedure}`);
      const script = (options, sql, more = {}) => through(`${url}?${options}`, { type: 'ExecSQL', sql, ...more }, []);
      const own = 'currentSchema=own';
      expect((await script(own, 'VACUUM t; CREATE INDEX CONCURRENTLY i ON t (s); CALL p()')).log).not.toContain(
        'ERROR',
      );
      await script(own, 'BEGIN; COMMIT; INSERT INTO t VALUES (2)', { single_statement: true });
      expect((await script(own, 'VACUUM missing')).log).toContain('"missing" does not exist');
      expect((await script('readOnly=true', 'VACUUM t; CALL own.p()')).log).toContain('INSERT in a read-only');
      await through(url, { ...insert, commit: 1 }, numbered(6), { properties: { SAMOVAR_DATABASE_BATCH_ROWS: '1' } });
      const found = "SELECT (SELECT count(*) FROM own.t), count(*), to_regclass('own.i') FROM t";
      expect(await db.sql(found)).toEqual([['2', '6', 'own.i']]);
    });

    test("bytes and times are read rightly whatever the server's settings", async () => {
      const settings =
        "ALTER DATABASE %I SET bytea_output = ''escape''; ALTER DATABASE %1$I SET DateStyle = ''German''";
      const { url } = await pooled(`DO $$ BEGIN EXECUTE format('${settings}', current_database()); END $$`);
      const sql = "SELECT decode('5c7800ff41', 'hex'), timestamp '2024-02-03 04:05:06'";
      const options = { properties: { 'user.timezone': 'Asia/Tokyo' } };
      const { rows } = await read(url, sql, options);
      expect(rows.step).toEqual((await read((await database()).url, sql, options)).rows.step);
    });

    test('a stop cancels the query on the server', async () => {
      const { db, url } = await pooled('');
      const running = () =>
        db.sql("SELECT 1 FROM pg_stat_activity WHERE query = 'SELECT pg_sleep(60)' AND state = 'active'");
      const stopping = new AbortController();
      const done = read(url, 'SELECT pg_sleep(60)', { signal: stopping.signal });
      await expect.poll(running, { timeout: 10_000 }).toHaveLength(1);
      stopping.abort();
      await done;
      await expect.poll(running, { timeout: 5000 }).toHaveLength(0);
    });
  });
});
