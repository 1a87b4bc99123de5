import { describe, expect, test } from 'vitest';
import { cuttingProxy, databaseKinds, series, useDatabases } from './support/databases.js';
import { grid, ktr, scratch } from './support/files.js';
import { run, start } from './support/run.js';

/** MariaDB refreshes its list of transactions only after a tenth of a second without a reader. */
const patiently = { timeout: 30_000, interval: 150 };

describe.each(databaseKinds)('%s', (kind) => {
  const database = useDatabases(kind);
  const isPostgres = kind === 'postgresql';
  const waiters = isPostgres
    ? "SELECT pid FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND datname = current_database()"
    : `SELECT id FROM information_schema.innodb_trx JOIN information_schema.processlist ON id = trx_mysql_thread_id
        WHERE trx_state = 'LOCK WAIT' AND db = DATABASE()`;

  /** A load that has committed 200 rows, has written 40 more, and waits for another transaction's row 250. */
  async function stuckLoad() {
    const db = await database('CREATE TABLE t (seq bigint PRIMARY KEY); CREATE TABLE ballast (seq bigint)');
    const other = await db.session();
    await other('BEGIN; INSERT INTO t VALUES (250)');
    const steps = [
      grid(
        'rows',
        ['seq:Integer'],
        Array.from({ length: 400 }, (_, i) => [i + 1]),
      ),
      { name: 'store', type: 'TableOutput', connection: 'db', table: 't', commit: 100, use_batch: true },
    ];
    const cwd = scratch({ 'load.ktr': ktr(steps, { connection: db.connection(), info: { size_rowset: 40 } }) });
    const load = start('pan', ['-file=load.ktr'], { cwd, env: { SAMOVAR_DATABASE_BATCH_ROWS: '40' } });
    await expect.poll(() => db.sql(waiters), patiently).toHaveLength(1);

    async function ends(code, message) {
      const { code: actual, stdout, stderr } = await load.done;
      expect(stdout + stderr).toMatch(message);
      expect(stdout).toContain('store.0 - Committed before the failure: O=200, U=0.\n');
      expect(actual).toBe(code);
      expect(await db.sql('SELECT count(*), max(seq) FROM t')).toEqual([['200', '200']]);
    }
    return { db, other, child: load.child, ends };
  }

  test('a connection that the server ends in the middle of a batch', async () => {
    const { db, ends } = await stuckLoad();
    const [[id]] = await db.sql(waiters);
    await db.sql(isPostgres ? `SELECT pg_terminate_backend(${id})` : `KILL ${id}`);
    await ends(1, /store\.0 - ERROR.*connection.* (lost|killed)/i);
  });

  test('a deadlock', async () => {
    const { db, other, ends } = await stuckLoad();
    const rival = await db.session();
    // Of two that deadlock, PostgreSQL fails the one that looks first, and MariaDB the one that has written less.
    const outlast = isPostgres
      ? "SET deadlock_timeout = '1h'"
      : `INSERT INTO ballast SELECT seq FROM ${series(kind, 1, 2000)}`;
    await rival(`BEGIN; ${outlast}; INSERT INTO t VALUES (270)`);
    const crossing = rival('INSERT INTO t VALUES (201)');
    await expect.poll(() => db.sql(waiters), patiently).toHaveLength(2);
    await other('ROLLBACK');
    await ends(1, /store\.0 - ERROR.*deadlock/i);
    await crossing;
  });

  test('SIGTERM', async () => {
    const { db, child, ends } = await stuckLoad();
    child.kill('SIGTERM');
    await ends(143, /Stopping on SIGTERM/);
    await expect.poll(() => db.sql(waiters), patiently).toHaveLength(0);
  });

  test('a server restart', async () => {
    const { db, ends } = await stuckLoad();
    await db.restart();
    await ends(1, /store\.0 - ERROR.*connection to the database was lost/);
  });

  describe('rows balance', () => {
    const [COUNT, STORED] = [6000, 600];
    const numbers = (count) => series(kind, 1, count);
    const key = { name: 'id', field: 'id', condition: '=' };
    const value = ['id', 's'].map((name) => ({ name, rename: name }));
    const mapping = ['id', 's'].map((name) => ({ stream_name: name, field_name: name }));
    const stores = {
      insert: { type: 'TableOutput', table: 't', commit: 70 },
      'insert that commits each row': { type: 'TableOutput', table: 't', commit: 1 },
      'insert that ignores errors': { type: 'TableOutput', table: 't', commit: 70, ignore_errors: true },
      upsert: { type: 'InsertUpdate', commit: 70, lookup: { table: 't', key, value } },
      ...(!isPostgres && { 'bulk load': { type: 'MySQLBulkLoader', table: 't', bulk_size: 70, mapping } }),
    };

    /** A filter drops every tenth row, and the table refuses every 499th, unless the step has no way to go on. */
    async function load(name, cuts = {}) {
      const store = stores[name];
      const stored = name === 'upsert' ? `INSERT INTO t SELECT seq, 'old' FROM ${numbers(STORED)}` : '';
      const db = await database(`CREATE TABLE t (id int PRIMARY KEY, s varchar(200) NOT NULL); ${stored}`);
      const text = `CASE WHEN seq % 499 > 0 OR ${name === 'bulk load'} THEN repeat('x', 200) END`;
      const sql = `SELECT seq AS id, ${text} AS s, CASE WHEN seq % 10 > 0 THEN 1 END AS kept FROM ${numbers(COUNT)}`;
      const fields = { field: ['id', 's'].map((each) => ({ column_name: each, stream_name: each })) };
      const steps = [
        { name: 'read', type: 'TableInput', connection: 'source', sql },
        { name: 'filter', type: 'FilterRows', compare: { condition: { leftvalue: 'kept', function: 'IS NOT NULL' } } },
        { name: 'store', connection: 'target', specify_fields: true, fields, ...store },
        { name: 'bad', type: 'Dummy' },
      ];
      const connection = [];
      for (const side of ['source', 'target'])
        connection.push(db.connection({}, { name: side, port: await cuttingProxy(db.port, cuts[side] ?? Infinity) }));
      const error = {
        source_step: 'store',
        target_step: 'bad',
        is_enabled: !store.ignore_errors && name !== 'bulk load',
      };
      const source = ktr(steps, { connection, info: { size_rowset: 100 }, step_error_handling: { error } });
      const ran = await run(source, { properties: { SAMOVAR_DATABASE_BATCH_ROWS: '100' } });
      const [[count]] = await db.sql("SELECT count(*) FROM t WHERE s <> 'old'");
      return { ...ran, inTable: Number(count) };
    }

    test.each(['insert', 'upsert'])('when an %s with an error hop finishes', async (name) => {
      const { ok, counters, rows, inTable } = await load(name);
      const { output, updated, rejected } = counters.store;
      const filtered = counters.filter.read - counters.filter.written;
      expect([ok, counters.read.input, filtered, rejected]).toEqual([true, COUNT, 600, 11]);
      expect([inTable, output + updated, rows.bad.length]).toEqual([COUNT - filtered - rejected, inTable, rejected]);
    });

    test('when a run with unique connections fails', async () => {
      const db = await database('CREATE TABLE t (id int PRIMARY KEY)');
      const steps = [
        grid('rows', ['id:Integer'], [[1], [2], [1]]),
        { name: 'store', connection: 'db', ...stores.insert, commit: 1 },
      ];
      const { log } = await run(ktr(steps, { connection: db.connection(), info: { unique_connections: true } }));
      expect(log).toContain('The transaction on the connection "db" is rolled back.');
      expect([log.includes('Committed before'), await db.sql('SELECT id FROM t')]).toEqual([false, []]);
    });

    const faults = Object.keys(stores).flatMap((name) => [
      [name, 'target'],
      ...(name.includes('that') ? [] : [[name, 'source']]),
    ]);
    test.each(faults)('when the %s loses its %s', async (name, side) => {
      const { ok, log, inTable } = await load(name, { [side]: side === 'source' ? 1_200_000 : 300_000 });
      const [, output, updated, doubt] = /Committed before the failure: O=(\d+), U=(\d+)\.(.*)/.exec(log);
      const unreported = inTable - output - updated;
      expect([ok, log]).toEqual([false, expect.stringContaining('The connection to the database was lost')]);
      expect(inTable).toBeGreaterThan(0);
      expect(unreported).toBeGreaterThanOrEqual(0);
      expect(unreported).toBeLessThanOrEqual(doubt ? 100 : 0);
    });
  });
});
