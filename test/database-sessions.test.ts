import { describe, expect, test } from 'vitest';
import { countingProxy, databaseKinds, useDatabases } from './support/databases.js';
import { kjb, ktr, scratch } from './support/files.js';
import { run } from './support/run.js';
import { integers, tableOutput } from './support/table-steps.js';

describe.each(databaseKinds)('%s', (kind) => {
  const database = useDatabases(kind);
  const isPostgres = kind === 'postgresql';
  const load = { type: 'TRANS', filename: '${DIR}/load.ktr' };

  /** Runs a job of entries, in which a text stands for an SQL entry. */
  async function runJob(db, entries, attributes = {}, ...otherConnections) {
    const proxy = await countingProxy(db.port);
    // The server has no TLS, and finding that out would take one more connection.
    const withoutTls = isPostgres
      ? { 'EXTRA_OPTION_POSTGRESQL.sslmode': 'disable' }
      : { 'EXTRA_OPTION_MYSQL.useSSL': 'false' };
    const connection = db.connection({ ...withoutTls, ...attributes }, { port: proxy.port });
    const steps = [integers(['n'], 60, (i) => [i]), tableOutput('store', 't', ['n'])];
    const named = entries.map((each, i) => ({
      name: `entry ${i}`,
      ...(typeof each === 'string' ? { type: 'SQL', connection: 'db', sql: each } : each),
    }));
    const folder = scratch({ 'load.ktr': ktr(steps, { connection }) });
    const { ok, log } = await run(kjb(named, { connection: [connection, ...otherConnections] }), { folder });
    expect(ok, log).toBe(true);
    return proxy.connections;
  }

  test('the entries and children of a job use one session in turn, which sees changed tables', async () => {
    const db = await database('CREATE TABLE t (n int)');
    const changed = ['DROP TABLE t', 'CREATE TABLE t (id serial, n varchar(2))'];
    expect(await runJob(db, [load, ...changed, load, load])).toBe(1);
    expect(await db.sql('SELECT count(*), max(id), max(n) FROM t')).toEqual([['120', '120', '9']]);
  });

  test('a reused session has no temporary tables, locks or open transaction', async () => {
    const db = await database('CREATE TABLE t (n int); CREATE TABLE seen (n int)');
    const lock = isPostgres ? 'SELECT pg_advisory_lock(1)' : "SELECT GET_LOCK('a', 0)";
    const locks = isPostgres ? "count(*) FROM pg_locks WHERE locktype = 'advisory'" : "1 - IS_FREE_LOCK('a')";
    const dirty = `CREATE TEMPORARY TABLE t (n int); ${lock}; START TRANSACTION; INSERT INTO seen VALUES (7)`;
    expect(await runJob(db, [dirty, load, `INSERT INTO seen SELECT ${locks}`])).toBe(1);
    expect([await db.sql('SELECT count(*) FROM t'), await db.sql('SELECT n FROM seen')]).toEqual([[['60']], [['0']]]);
  });

  test("the connection's own SQL runs once for each use", async () => {
    const db = await database('CREATE TABLE t (n int); CREATE TABLE seen (n int)');
    expect(await runJob(db, [load, load, load], { SQL_CONNECT: 'INSERT INTO seen VALUES (1)' })).toBe(1);
    expect(await db.sql('SELECT count(*) FROM seen')).toEqual([['3']]);
  });

  test('no session is reused after a statement that a reset would not follow or undo', async () => {
    const db = await database('CREATE TABLE t (n int)');
    await db.sql(`CREATE SCHEMA ${db.name}_other; CREATE TABLE ${db.name}_other.t (n int)`);
    const change = isPostgres ? `ALTER DATABASE ${db.name} SET search_path = ${db.name}_other` : `USE ${db.name}_other`;
    expect(await runJob(db, [load, change, load])).toBe(2);
    expect(await db.sql('SELECT count(*) FROM t')).toEqual([[isPostgres ? '60' : '120']]);
  });

  test('no session is reused after a program', async () => {
    const db = await database('CREATE TABLE t (n int)');
    expect(await runJob(db, [load, { type: 'SHELL', insertScript: true, script: 'true' }, load])).toBe(2);
  });

  test.runIf(isPostgres)('a session that the server has ended is replaced', async () => {
    const db = await database('CREATE TABLE t (n int)');
    const other = db.connection({}, { name: 'other' });
    const others = "application_name = 'samovar' AND datname = current_database() AND pid <> pg_backend_pid()";
    const sql = `INSERT INTO t SELECT 0 FROM pg_stat_activity WHERE CASE WHEN ${others} THEN pg_terminate_backend(pid, 5000) END`;
    expect(await runJob(db, [load, { type: 'SQL', connection: 'other', sql }, load], {}, other)).toBe(2);
    expect(await db.sql('SELECT count(*) FROM t')).toEqual([['121']]);
  });
});
