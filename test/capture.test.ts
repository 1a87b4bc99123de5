import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test } from 'vitest';
import { preview } from '../src/tools/preview.js';
import { databaseKinds, isMariadb, mysqlRelease, series, useDatabases } from './support/databases.js';
import { kjb, ktr, scratch } from './support/files.js';
import { run } from './support/run.js';

describe.each(databaseKinds)('%s', (kind) => {
  const database = useDatabases(kind);
  const isPostgres = kind === 'postgresql';
  const when = (applies) => (applies ? test : Object.assign(() => undefined, { each: () => () => undefined }));
  const only = (wanted) => when(kind === wanted);
  const onMariadb = when(!isPostgres && isMariadb);
  const onMysql8 = when(!isPostgres && mysqlRelease === '8.4');

  /** A table t whose changes are read, and an empty copy of it. */
  async function capturing(columns = 'id int PRIMARY KEY, v varchar(20)', rows = "(1, 'a'), (2, 'b')") {
    const db = await database(`CREATE TABLE t (${columns}); CREATE TABLE copy (${columns});
      ${rows && `INSERT INTO t VALUES ${rows};`} ${isPostgres ? 'CREATE PUBLICATION samovar FOR TABLE t' : 'DO 0'}`);
    const input = {
      ...{ name: 'changes', type: isPostgres ? 'PostgreSQLChangeInput' : 'MySQLChangeInput', connection: 'db' },
      ...{ table: 't', capture_name: db.name, position_connection: 'db' },
    };
    const source = (after = [], changes = {}, info = {}) =>
      ktr([{ ...input, ...changes }, ...after], { connection: db.connection(), info });
    const read = async (changes = {}, options = {}) => {
      const { ok, log, rows: seen } = await run(source([], changes), options);
      expect(ok, log).toBe(true);
      return seen.changes;
    };
    const failure = async (changes = {}) => {
      const { ok, log } = await run(source([], changes));
      expect(ok).toBe(false);
      return log;
    };
    const position = async () => (await db.sql('SELECT state FROM samovar_positions'))[0][0];
    return { ...db, input, source, read, failure, position };
  }

  const apply = {
    ...{ name: 'apply', type: 'SynchronizeAfterMerge', connection: 'db', commit: 100 },
    ...{ operation_order_field: 'flagfield', order_insert: 'new', order_update: 'changed', order_delete: 'deleted' },
    lookup: { table: 'copy', key: { name: 'id', field: 'id', condition: '=' }, value: [{ name: 'id' }, { name: 'v' }] },
  };
  const once = { replace_rows: false };
  const sorted = (rows) => rows.map((row) => JSON.stringify(row)).sort();

  test('loads, follows inserts, updates, key changes and deletes, and takes a replay', async () => {
    const db = await capturing();
    const sync = async () => {
      const { ok, log, counters } = await run(db.source([apply]));
      expect(ok, log).toBe(true);
      expect(await db.sql('SELECT * FROM copy ORDER BY id')).toEqual(await db.sql('SELECT * FROM t ORDER BY id'));
      return counters.changes.written;
    };
    expect([await sync(), await sync()]).toEqual([4, 0]);
    await db.sql(`INSERT INTO t VALUES (3, 'c'), (4, 'd'); UPDATE t SET id = 5 WHERE id = 1; DELETE FROM t WHERE id = 2;
      ${isPostgres ? '' : 'FLUSH BINARY LOGS;'} UPDATE t SET v = NULL WHERE id = 3`);
    await db.sql("BEGIN; INSERT INTO t VALUES (9, 'undone'); ROLLBACK");
    const before = await db.position();
    const abort = { name: 'abort', type: 'Abort', row_threshold: 7, abort_option: 'ABORT' };
    await run(db.source([apply, abort]));
    expect(await db.position()).toBe(before);
    expect([await sync(), await sync()]).toEqual([8, 0]);
  });

  test.each([
    ['CREATE TABLE child (id int, FOREIGN KEY (id) REFERENCES copy (id) ON DELETE CASCADE)', /rows that refer to them/],
    ['ALTER TABLE copy ADD remark varchar(9)', /reset its column remark/],
  ])('rows are replaced only if asked for after %s', async (change, message) => {
    const db = await capturing();
    await db.sql(change);
    expect((await run(db.source([apply]))).log).toMatch(message);
    expect((await run(db.source([apply], { replace_rows: true }))).ok).toBe(true);
  });

  const hiddenKeys = [
    ['child', 'copy', 'narrow'],
    ['apart.child', '*', 'wider'],
  ];
  for (const [child, granted, user] of hiddenKeys)
    only('mysql')(`rows are not replaced where the user could not see the foreign key of ${child}`, async () => {
      const db = await capturing();
      await db.sql(`CREATE DATABASE IF NOT EXISTS apart;
      CREATE TABLE ${child} (id int, FOREIGN KEY (id) REFERENCES ${db.name}.copy (id) ON DELETE CASCADE);
      INSERT INTO copy VALUES (1, 'old'); INSERT INTO ${child} VALUES (1);
      CREATE USER ${user}@'127.0.0.1'; GRANT ALL ON ${db.name}.${granted} TO ${user}@'127.0.0.1'`);
      const connections = { narrow: db.url.replace(/tester:[^@]*/, user) };
      const { log } = await run(db.source([{ ...apply, connection: 'narrow' }]), { connections });
      expect(await db.sql(`SELECT id FROM ${child}`)).toEqual([['1']]);
      expect(log).toContain('might lose data');
    });

  test('without replace_rows each key comes once, and without initial_load only changes come', async () => {
    const db = await capturing();
    expect(await db.read({ initial_load: false })).toEqual([]);
    await db.sql("UPDATE t SET v = 'x' WHERE id = 1; UPDATE t SET v = 'y' WHERE id = 1; DELETE FROM t WHERE id = 2");
    expect(await db.read(once)).toEqual([
      ['2', null, 'deleted'],
      ['1', 'y', 'changed'],
    ]);
  });

  test('a load that failed is done again, with the deletes since it began', async () => {
    const db = await capturing();
    await run(db.source([{ name: 'abort', type: 'Abort', abort_option: 'ABORT_WITH_ERROR' }]));
    await db.sql('DELETE FROM t WHERE id = 1');
    expect(await db.read(once)).toEqual([
      ['1', null, 'deleted'],
      ['2', 'b', 'changed'],
    ]);
  });

  test('values and keys of every kind are those of Table input', async () => {
    const others = isPostgres
      ? ['f real', 'z timestamptz', 'j jsonb', 'm int[]', 'long text']
      : [
          'f float',
          'z timestamp(3) NULL',
          'j json',
          "m set('a','b')",
          "e enum('x,y')",
          'd double',
          'bits bit(9)',
        ].concat(['tm time(1)', 'y year', 'wide char(200)', 'big mediumtext']);
    const values = isPostgres
      ? "0.1, '2024-10-27 00:30:00.5+00', '[1]', '{1}', (SELECT string_agg(md5(n::text), '') FROM generate_series(1, 999) n)"
      : "0.1, '2024-07-01 10:00:00.5', '[1]', 'a,b', 'x,y', 1e300, 257, '10:00:00.5', 2024, 'w', repeat('x', 70000)";
    const types = isPostgres
      ? ['bigint', 'numeric(30,12)', 'varchar(9)', 'date', 'timestamp', 'bytea', 'char(2)']
      : [
          'bigint unsigned',
          'decimal(30,12)',
          'varchar(9)',
          'date',
          'datetime(6)',
          'binary(3)',
          'char(2) CHARSET latin1',
        ];
    const columns = [...others, 'n int', ...types.map((type, i) => `k${i} ${type}`), 'k7 smallint'];
    const db = await capturing(`${columns.join()}, PRIMARY KEY (k0, k1, k2, k3, k4, k5, k6, k7)`, '');
    const options = { properties: { 'user.timezone': 'Europe/Berlin' } };
    const [most, bytes] = isPostgres ? ['9223372036854775807', "'\\x00ff00'"] : ['18446744073709551615', "x'00ff00'"];
    await db.read();
    await db.sql(`INSERT INTO t VALUES
      (${values}, 1, ${most}, -123456789012345678.000000000001, 'o''k?🍵', '2024-02-29', '2024-12-31 23:59:59.999999', ${bytes}, 'é€', -2),
      (${values}, 1, 0, 0.5, 'x', '1999-01-01', '1970-01-01 00:00:00', ${bytes}, 'ab', 3)`);
    await db.read();
    await db.sql('UPDATE t SET n = 2');
    const query = { name: 'read', type: 'TableInput', connection: 'db', sql: 'SELECT * FROM t' };
    const { rows } = await run(ktr([query], { connection: db.connection() }), options);
    expect(sorted(await db.read(once, options))).toEqual(sorted(rows.read.map((row) => [...row, 'changed'])));
    await db.sql('DELETE FROM t');
    const keys = rows.read.map((row) => [...row.map((value, i) => (i > others.length ? value : null)), 'deleted']);
    expect(sorted(await db.read(once, options))).toEqual(sorted(keys));
  });

  test('follows more keys than a batch holds', async () => {
    const db = await capturing(
      `id int, v varchar(20) ${isPostgres ? '' : 'COLLATE latin1_bin'}, d date DEFAULT '2024-01-01', PRIMARY KEY (id, v, d)`,
      '',
    );
    await db.read();
    await db.sql(`INSERT INTO t (id, v) VALUES ${Array.from({ length: 12_000 }, (_, i) => `(${i}, 'é${i}')`).join()}`);
    expect((await run(db.source([apply], { replace_rows: true }), { watch: false })).ok).toBe(true);
    expect(await db.sql('SELECT count(*), sum(id) FROM copy')).toEqual([['12000', '71994000']]);
  });

  only('mysql')("any number or time in the binary log's keys finds its row", async () => {
    const digits = (length) =>
      fc.string({ unit: fc.constantFrom(...'00123456789'), minLength: length, maxLength: length });
    const decimal = (whole, scale) =>
      fc.tuple(fc.constantFrom('', '-'), digits(whole), digits(scale)).map(([sign, a, b]) => `${sign}0${a}.${b}0`);
    const whole = (min, max) => fc.bigInt({ min, max });
    const time = fc
      .date({ min: new Date('1600-01-01'), max: new Date('9998-01-01'), noInvalidDate: true })
      .map((date) => `'${date.toISOString().slice(0, -1).replace('T', ' ')}'`);
    const parts = Object.entries({
      ...{
        'decimal(65,30)': decimal(35, 30),
        'decimal(18,9)': decimal(9, 9),
        'decimal(5,5)': decimal(0, 5),
        'decimal(7)': decimal(7, 0),
      },
      ...{
        tinyint: whole(-128n, 127n),
        'mediumint unsigned': whole(0n, 2n ** 24n - 1n),
        bigint: whole(-(2n ** 63n), 2n ** 63n - 1n),
      },
      ...{ datetime: time, 'datetime(1)': time, 'datetime(4)': time, date: time },
    });
    const columns = parts.map(([type], i) => `k${i} ${type}`);
    const db = await capturing(`${columns.join()}, PRIMARY KEY (${parts.map((_, i) => `k${i}`).join()})`, '');
    await db.read();
    const rows = fc.sample(fc.noBias(fc.tuple(...parts.map(([, values]) => values))), { seed: 1, numRuns: 1200 });
    await db.sql(`INSERT INTO t VALUES ${rows.map((row) => `(${row.join()})`).join()}`);
    expect((await db.read(once)).map((row) => row.at(-1))).toEqual(rows.map(() => 'changed'));
  });

  when(isPostgres || isMariadb)('follows a UUID key', async () => {
    const db = await capturing('id uuid PRIMARY KEY', '');
    const id = '123e4567-e89b-12d3-a456-426614174000';
    await db.read();
    await db.sql(`INSERT INTO t VALUES ('${id}')`);
    expect(await db.read(once)).toEqual([[id, 'changed']]);
  });

  test('follows a key change whichever columns are logged', async () => {
    const db = await capturing();
    await db.sql(isPostgres ? 'ALTER TABLE t REPLICA IDENTITY FULL' : "SET binlog_row_image = 'MINIMAL'");
    await db.read();
    await db.sql("UPDATE t SET id = 3 WHERE id = 1; UPDATE t SET v = 'x' WHERE id = 2");
    expect(sorted(await db.read(once))).toEqual(['["1",null,"deleted"]', '["2","x","changed"]', '["3","a","changed"]']);
  });

  test('a transaction that is open during a run comes in the next', async () => {
    const db = await capturing();
    await db.read();
    const other = await db.session();
    await other("BEGIN; INSERT INTO t VALUES (3, 'late')");
    await db.sql("INSERT INTO t VALUES (4, 'early')");
    expect(await db.read(once)).toEqual([['4', 'early', 'changed']]);
    await other('COMMIT');
    expect(await db.read(once)).toEqual([['3', 'late', 'changed']]);
  });

  describe('with a second unique index', () => {
    const columns = 'id int PRIMARY KEY, v varchar(20) UNIQUE';
    const properties = { SAMOVAR_DATABASE_BATCH_ROWS: '3' };

    async function expectSync(db, info = {}) {
      const { ok, log } = await run(db.source([apply], {}, info), { properties });
      expect(ok, log).toBe(true);
    }
    const expectEqual = async (db) =>
      expect(await db.sql('SELECT * FROM copy ORDER BY id')).toEqual(await db.sql('SELECT * FROM t ORDER BY id'));

    test('values move and swap between rows of different batches', async () => {
      const db = await capturing(columns, '');
      await db.sql(`INSERT INTO t SELECT seq, concat('v', seq) FROM ${series(kind, 1, 12)}`);
      await expectSync(db);
      await db.sql(`UPDATE t SET v = concat('w', id) WHERE id < 10; DELETE FROM t WHERE id = 12;
        UPDATE t SET v = 'v12' WHERE id = 1; UPDATE t SET v = 'v2' WHERE id = 11; UPDATE t SET v = 'v11' WHERE id = 2`);
      await expectSync(db);
      await expectEqual(db);
    });

    /** Delete for the keys that are gone, and Insert/Update for the others. */
    function inPlace(db, info, names = ['id', 'v']) {
      const condition = { leftvalue: 'flagfield', function: '=', value: { type: 'String', text: 'deleted' } };
      const lookup = { ...apply.lookup, value: names.map((name) => ({ name })) };
      const steps = [
        { ...db.input, ...once },
        { name: 'gone?', type: 'FilterRows', send_true_to: 'delete', send_false_to: 'upsert', compare: { condition } },
        { name: 'delete', type: 'Delete', connection: 'db', commit: 100, lookup },
        { name: 'upsert', type: 'InsertUpdate', connection: 'db', commit: 2, lookup },
      ];
      const hops = [
        ['changes', 'gone?'],
        ['gone?', 'delete'],
        ['gone?', 'upsert'],
      ];
      return run(ktr(steps, { hops, connection: db.connection(), info }), { properties });
    }

    test.each([false, true])('they move and swap in place too (unique connections: %s)', async (isUnique) => {
      const db = await capturing('id int PRIMARY KEY, v varchar(20) NOT NULL UNIQUE, n int NOT NULL UNIQUE', '');
      async function expectApplied() {
        const { ok, log, counters } = await inPlace(db, { unique_connections: isUnique, size_rowset: 2 }, [
          'id',
          'v',
          'n',
        ]);
        expect(ok, log).toBe(true);
        await expectEqual(db);
        return counters.upsert;
      }
      await db.sql(`INSERT INTO t SELECT seq, concat('v', seq), seq FROM ${series(kind, 1, 12)}`);
      await expectApplied();
      await db.sql(`UPDATE t SET v = concat('w', id), n = -n; DELETE FROM t WHERE id = 12;
        UPDATE t SET v = concat('v', 13 - id), n = 1 - n; INSERT INTO t VALUES (0, 'v1', 1)`);
      expect(await expectApplied()).toMatchObject({ output: 1, updated: 11, written: 12 });
    });

    test('a row that the target cannot take in place fails the run, and leaves no stand-in', async () => {
      const db = await capturing(columns);
      await inPlace(db, {});
      await db.sql("INSERT INTO copy VALUES (9, 'own'); UPDATE t SET v = 'own' WHERE id = 1");
      expect((await inPlace(db, {})).log).toMatch(/duplicate/i);
      expect((await db.sql('SELECT v FROM copy ORDER BY id')).join()).toBe('a,b,own');
    });

    test('every run succeeds while writers keep the table busy and swap values', async () => {
      const db = await capturing(columns, '');
      await db.sql(`INSERT INTO t SELECT seq, concat('v', seq) FROM ${series(kind, 1, 12)}`);
      let isBusy = true;
      // Their transactions overlap, so the table is never without a writer.
      const writers = [1, 5, 9].map(async (first) => {
        const sql = await db.session();
        for (let turn = 0; isBusy; turn++) {
          const ids = [first + (turn % 4), first + ((turn + 1) % 4)];
          await sql('BEGIN');
          const values = await sql(`SELECT v FROM t WHERE id IN (${ids}) ORDER BY id = ${ids[0]}`);
          const updates = ids.map((id, i) => `UPDATE t SET v = '${values[i][0]}' WHERE id = ${id}`);
          // On MySQL they may deadlock each other, at the gaps of the index.
          await sql(`UPDATE t SET v = NULL WHERE id IN (${ids}); ${updates.join(';')}; COMMIT`).catch((error) => {
            if (error.code !== 'ER_LOCK_DEADLOCK') throw error;
          });
        }
      });
      try {
        for (let runs = 0; runs < 6; runs++) await expectSync(db, { unique_connections: runs % 2 > 0 });
      } finally {
        isBusy = false;
        await Promise.all(writers);
      }
      await expectSync(db);
      await expectEqual(db);
    });

    only('mysql')('a key whose case changed comes once', async () => {
      const db = await capturing('id varchar(9) PRIMARY KEY, v varchar(20)', "('a', 'x')");
      await expectSync(db);
      await db.sql("INSERT INTO t VALUES ('b', 'y'), ('c', 'z'); UPDATE t SET id = 'A' WHERE id = 'a'");
      await expectSync(db);
      await expectEqual(db);
    });
  });

  describe('in a job', () => {
    const child = (name, file) => ({ name, type: 'TRANS', filename: `\${DIR}/${file}` });

    async function handingOn() {
      const db = await capturing();
      const lookup = { ...apply.lookup, table: 'later' };
      const fields = { field: [{ name: 'id', type: 'Integer' }, ...['v', 'flagfield'].map((name) => ({ name }))] };
      const steps = [
        { name: 'rows', type: 'RowsFromResult', fields },
        { name: 'apply', type: 'InsertUpdate', connection: 'db', lookup },
      ];
      const folder = scratch({
        'read.ktr': db.source([{ name: 'keep', type: 'RowsToResult' }], once),
        'apply.ktr': ktr(steps, { connection: db.connection() }),
      });
      return { db, folder };
    }

    test.each([
      ['fails the job', []],
      ['takes a red hop', [['apply', 'end', 'failure']]],
    ])('changes come again after a later entry that %s', async (_, moreHops) => {
      const { db, folder } = await handingOn();
      const entries = [child('read', 'read.ktr'), child('apply', 'apply.ktr'), { name: 'end', type: 'SUCCESS' }];
      const job = kjb(entries, { hops: [['Start', 'read', 'always'], ['read', 'apply'], ...moreHops] });
      expect((await run(job, { folder })).log).toContain('stays as it was');
      await db.sql('CREATE TABLE later (id int, v varchar(20))');
      expect((await run(job, { folder })).ok).toBe(true);
      expect(await db.sql('SELECT count(*) FROM later')).toEqual([['2']]);
      expect(await db.read()).toEqual([]);
    });

    test('a second reading goes on where the first ended', async () => {
      const { folder } = await handingOn();
      const { ok, result } = await run(kjb([child('read', 'read.ktr'), child('again', 'read.ktr')]), { folder });
      expect([ok, result.rows]).toEqual([true, []]);
    });
  });

  only('mysql')('a backlog is read to its end, though the server hangs up before the next steps have it', async () => {
    const db = await capturing('id int PRIMARY KEY, v text', '');
    await db.read();
    await db.sql(Array.from({ length: 40 }, (_, id) => `INSERT INTO t VALUES (${id}, 'x')`).join(';'));
    const properties = { SAMOVAR_DATABASE_BATCH_ROWS: '1', SAMOVAR_CHUNK_BYTES: '1' };
    expect(await db.read(once, { properties })).toHaveLength(40);
  });

  only('mysql')('a row that stays locked holds no run up, and loses nothing', async () => {
    const db = await capturing();
    const other = await db.session();
    await other("BEGIN; UPDATE t SET v = 'late' WHERE id = 1");
    expect(await db.read(once)).toHaveLength(2);
    await db.sql("UPDATE t SET v = 'early' WHERE id = 2");
    await other("UPDATE t SET v = 'late' WHERE id = 2");
    expect(await db.read(once)).toContainEqual(['2', 'early', 'changed']);
    await other('COMMIT');
    expect(sorted(await db.read(once))).toEqual(['["1","late","changed"]', '["2","late","changed"]']);
    expect(await db.read(once)).toEqual([]);
  });

  only('mysql')('an XA transaction comes once it is committed, though it was prepared before the load', async () => {
    const db = await capturing();
    const other = await db.session();
    await other("XA START 'x', 'y'; UPDATE t SET v = 'xa' WHERE id = 1; XA END 'x', 'y'; XA PREPARE 'x', 'y'");
    await db.read();
    await db.sql("XA START 'z'; DELETE FROM t WHERE id = 2; XA END 'z'; XA COMMIT 'z' ONE PHASE");
    expect(await db.read(once)).toContainEqual(['2', null, 'deleted']);
    await other("XA COMMIT 'x', 'y'");
    expect(await db.read(once)).toContainEqual(['1', 'xa', 'changed']);
    expect(await db.read(once)).toEqual([]);
  });

  when(isPostgres || !isMariadb)('a commit that waits for a standby comes once queries see it', async () => {
    const db = await capturing();
    await db.read();
    const other = await db.session();
    // Other sessions commit at once on PostgreSQL. On MySQL they would all wait, so the position is kept elsewhere.
    const keeper = `sqlite:${scratch()}/positions.db`;
    const read = () => db.read({ ...once, position_connection: 'keeper' }, { connections: { keeper } });
    await read();
    const standby = (name) => `ALTER SYSTEM SET synchronous_standby_names = '${name}'`;
    const reload = 'SELECT pg_reload_conf()';
    const [hold, letGo] = isPostgres
      ? [
          [standby('absent'), reload],
          [standby(''), reload],
        ]
      : [
          [
            "INSTALL PLUGIN rpl_semi_sync_master SONAME 'semisync_master.so'",
            'SET GLOBAL rpl_semi_sync_master_timeout = 600000, rpl_semi_sync_master_enabled = 1',
          ],
          ['SET GLOBAL rpl_semi_sync_master_enabled = 0'],
        ];
    const waiting = isPostgres
      ? "SELECT 1 FROM pg_stat_activity WHERE wait_event = 'SyncRep'"
      : "SELECT 1 FROM information_schema.processlist WHERE state LIKE 'Waiting for semi-sync%'";
    for (const sql of hold) await db.sql(sql);
    if (isPostgres) await sleep(500);
    const committing = other("INSERT INTO t VALUES (3, 'late')");
    try {
      await expect.poll(() => db.sql(waiting), { timeout: 20_000 }).toHaveLength(1);
      await read();
    } finally {
      for (const sql of letGo) await db.sql(sql);
      await committing;
    }
    expect(await read()).toEqual([['3', 'late', 'changed']]);
  });

  onMysql8.each(['FULL', 'MINIMAL'])('follows partial JSON updates in %s row images', async (image) => {
    const document = `'{"a": 1, "b": "${'x'.repeat(99)}"}'`;
    const rows = [1, 2, 3].map((id) => `(${document}, ${document}, ${id})`).join();
    const db = await capturing('j json, k json, id int PRIMARY KEY', rows);
    await db.read();
    await db.sql(`SET binlog_row_value_options = 'PARTIAL_JSON', binlog_row_image = '${image}';
      INSERT INTO copy SELECT * FROM t; UPDATE copy SET j = JSON_SET(j, '$.a', 2);
      UPDATE t SET k = JSON_SET(k, '$.a', 2), id = id + 10 WHERE id < 3`);
    const keys = (await db.read(once)).map((row) => row.slice(2).join());
    expect(keys).toEqual(['1,deleted', '2,deleted', '11,changed', '12,changed']);
  });

  when(!isPostgres && mysqlRelease !== '5.7')('follows a compressed log', async () => {
    const db = await capturing('v longtext, id int PRIMARY KEY', '');
    await db.read();
    onTestFinished(() => isMariadb && db.sql('SET GLOBAL log_bin_compress = 0'));
    await db.sql(isMariadb ? 'SET GLOBAL log_bin_compress = 1' : 'SET binlog_transaction_compression = 1');
    await db.sql(`INSERT INTO copy VALUES (repeat('y', 999), 1);
      INSERT INTO t SELECT repeat('x', IF(seq = 7, 400000, 999)), seq FROM ${series(kind, 1, 400)}`);
    expect(await db.read(once)).toHaveLength(400);
    await db.sql('UPDATE t SET id = 0 WHERE id = 7; DELETE FROM t WHERE id = 8');
    expect((await db.read(once)).map((row) => row.slice(1).join())).toEqual(['7,deleted', '8,deleted', '0,changed']);
    await db.sql(`TRUNCATE /* ${'x'.repeat(999)} */ t`);
    expect(await db.failure()).toContain('a statement (TRUNCATE)');
  });

  onMariadb('follows a table with the times of MySQL 5.5', async () => {
    const db = await capturing();
    await db.sql(`SET GLOBAL mysql56_temporal_format = 0; CREATE TABLE old (s timestamp NULL, t time, d datetime PRIMARY KEY);
      SET GLOBAL mysql56_temporal_format = 1`);
    await db.read({ table: 'old' });
    await db.sql("INSERT INTO old VALUES (now(), now(), '2024-02-29 01:02:03')");
    expect((await db.read({ ...once, table: 'old' })).map((row) => row.at(-1))).toEqual(['changed']);
  });

  describe.runIf(isPostgres)('values that change without being logged', () => {
    test.each([
      [['ALTER TABLE t ALTER v TYPE varchar(20) USING upper(v)'], ['A', 'B']],
      [
        ['ALTER TABLE t ALTER v TYPE text USING upper(v)', 'ALTER TABLE t ALTER v TYPE varchar(20)', 'VACUUM FULL t'],
        ['A', 'B'],
      ],
      [['ALTER TABLE t ALTER v SET NOT NULL', 'VACUUM FULL t', 'CLUSTER t USING t_pkey'], []],
    ])('are put out after %j', async (statements, values) => {
      const db = await capturing();
      await db.read();
      for (const sql of statements) await db.sql(sql);
      expect((await db.read(once)).map((row) => row[1])).toEqual(values);
      expect(await db.read(once)).toEqual([]);
    });

    test("are put out after an enum's label is renamed, and fail the run if they are keys", async () => {
      const db = await capturing();
      await db.sql(`CREATE TYPE k AS ENUM ('k'); CREATE TYPE e AS ENUM ('a'); CREATE DOMAIN d AS e;
        CREATE TABLE u (id k PRIMARY KEY, v d[]); INSERT INTO u VALUES ('k', '{a}'); ALTER PUBLICATION samovar ADD TABLE u`);
      const u = { ...once, table: 'u' };
      await db.read(u);
      await db.sql("ALTER TYPE e ADD VALUE 'more'");
      expect(await db.read(u)).toEqual([]);
      await db.sql("ALTER TYPE e RENAME VALUE 'a' TO 'b'");
      expect(await db.read(u)).toEqual([['k', '{b}', 'changed']]);
      await db.sql("ALTER TYPE k RENAME VALUE 'k' TO 'l'");
      expect(await db.failure(u)).toContain('type of the key');
    });

    test('fail the run after the table was unlogged for a while', async () => {
      const db = await capturing();
      await db.sql('DROP PUBLICATION samovar; CREATE PUBLICATION samovar FOR ALL TABLES');
      await db.read();
      await db.sql('ALTER TABLE t SET UNLOGGED; DELETE FROM t WHERE id = 1; ALTER TABLE t SET LOGGED');
      expect(await db.failure()).toContain('was rewritten');
    });
  });

  when(!isPostgres && mysqlRelease !== '8.4')('refuses a replica that does not log what it applies', async () => {
    const db = await capturing();
    await db.sql(`CHANGE MASTER TO master_host = '127.0.0.1', master_port = ${db.port}`);
    onTestFinished(() => db.sql('RESET SLAVE ALL'));
    expect(await db.failure()).toContain('log_slave_updates');
  });

  only('postgresql')('refuses a user from whom row security hides rows', async () => {
    const db = await capturing();
    await db.sql(`CREATE USER ${db.name} REPLICATION PASSWORD 'secret-word'; GRANT SELECT ON t TO ${db.name};
      ALTER TABLE t ENABLE ROW LEVEL SECURITY`);
    const connections = { narrow: db.url.replace('tester', db.name) };
    expect((await run(db.source([], { connection: 'narrow' }), { connections })).log).toContain('BYPASSRLS');
  });

  test('a stopped run and a preview leave the position alone', async () => {
    const db = await capturing();
    await db.read();
    await db.sql('DELETE FROM t');
    const before = await db.position();
    const stop = new AbortController();
    const runStarted = (started) => started.copiesOf('apply')[0].onClose(() => stop.abort());
    await run(db.source([apply]), { signal: stop.signal, observers: [{ runStarted }] });
    await preview(path.join(scratch({ 'a.ktr': db.source() }), 'a.ktr'), 'changes', { limit: 10 });
    expect(await db.position()).toBe(before);
  });

  only('postgresql')('with unique connections, a commit that fails leaves the position alone', async () => {
    const db = await capturing();
    await db.read();
    await db.sql("ALTER TABLE copy ADD UNIQUE (v) DEFERRABLE INITIALLY DEFERRED; UPDATE t SET v = 'same'");
    const before = await db.position();
    expect((await run(db.source([apply], {}, { unique_connections: true }))).log).toContain('duplicate key');
    expect(await db.position()).toBe(before);
  });

  test('opens a position of version 1, and refuses a later or a damaged one', async () => {
    const db = await capturing();
    await db.read();
    const { shape, mark } = JSON.parse(await db.position());
    const place = isPostgres
      ? `"lsn":"${mark.lsn}"`
      : `"file":"${mark.file}","offset":${mark.offset},"created":${mark.created}`;
    const store = (state) => db.sql(`UPDATE samovar_positions SET state = '${state}'`);
    await store(`{"version":2,"place":"elsewhere"}`);
    expect(await db.failure()).toContain('has format version 2, and this release reads up to 1');
    await store('{');
    expect(await db.failure()).toContain('is damaged');
    await store(`{"version":1,"mark":{${place}},"shape":"${shape}","isLoaded":true}`);
    await db.sql('DELETE FROM t WHERE id = 1');
    expect(await db.read()).toEqual([['1', null, 'deleted']]);
  });

  const losses = isPostgres
    ? [
        ['TRUNCATE t', 'was truncated'],
        [
          'SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE database = current_database()',
          'is gone',
        ],
        ['ALTER PUBLICATION samovar DROP TABLE t; ALTER PUBLICATION samovar ADD TABLE t', 'altered or replaced'],
        ['ALTER TABLE t ALTER id TYPE int USING id + 100', 'was rewritten'],
        [
          `ALTER PUBLICATION samovar SET (publish = 'insert'); DELETE FROM t;
          ALTER PUBLICATION samovar SET (publish = 'insert, update, delete, truncate')`,
          '"samovar" was altered',
        ],
      ]
    : [
        ['/* nightly */ TRUNCATE TABLE `t`', 'a statement (TRUNCATE)'],
        ['RENAME TABLE t TO gone, copy TO t', 'a statement (RENAME)'],
        ["SET binlog_format = 'STATEMENT'; DELETE FROM t; SET binlog_format = 'ROW'", 'a statement (DELETE)'],
        ['/*!50000 TRUNCATE */ /* all of it */ t', 'a statement (TRUNCATE)'],
        ['ALTER TABLE t ADD INDEX (v), DROP v, ADD v varchar(20)', 'a statement (ALTER)'],
        [
          `FLUSH BINARY LOGS; RESET ${mysqlRelease === '8.4' ? 'BINARY LOGS AND GTIDS' : 'MASTER'}`,
          /has been (purged|reset)/,
        ],
      ];
  test.each([...losses, ['ALTER TABLE t ADD w int DEFAULT 1', 'altered or replaced']])(
    'fails after %s, until it is started over',
    async (sql, cause) => {
      const db = await capturing();
      await db.read();
      await db.sql(sql);
      const log = await db.failure();
      expect(log).toMatch(cause);
      expect(log).toContain(`delete the row "${db.name}" of samovar_positions`);
      await db.sql("DELETE FROM samovar_positions; INSERT INTO t (id, v) VALUES (7, 'again')");
      expect(await db.read(once)).toHaveLength((await db.sql('SELECT * FROM t')).length);
    },
  );

  only('mysql')('fails once its binary log is purged', async () => {
    const db = await capturing();
    await db.read();
    await db.sql('FLUSH BINARY LOGS');
    const [newest] = (await db.sql('SHOW BINARY LOGS')).at(-1);
    const purge = async () => (await db.sql(`PURGE BINARY LOGS TO '${newest}'`), db.sql('SHOW BINARY LOGS'));
    await expect.poll(purge, { timeout: 20_000 }).toHaveLength(1);
    expect(await db.failure()).toContain('has been purged');
  });

  only('mysql')('an ALTER TABLE that leaves the columns and rows alone does not disturb it', async () => {
    const db = await capturing();
    await db.read();
    await db.sql(`ALTER TABLE t ADD INDEX \`a, b\` (v(3), id), ADD CONSTRAINT u UNIQUE (v), ALGORITHM = INPLACE;
      ALTER TABLE ${db.name}.t DROP INDEX u, ALTER v SET DEFAULT 'x, drop v'; /*!40000 ALTER TABLE t DISABLE KEYS */;
      ALTER TABLE t ENGINE = InnoDB COMMENT 'new'; OPTIMIZE TABLE t; DELETE FROM t WHERE id = 1`);
    expect(await db.read()).toEqual([['1', null, 'deleted']]);
  });

  test('statements about other tables do not disturb it', async () => {
    const db = await capturing();
    await db.read();
    await db.sql(`TRUNCATE copy; ALTER TABLE copy ADD FOREIGN KEY (id) REFERENCES t (id); INSERT INTO copy VALUES (1, 'z');
      DROP TABLE copy; CREATE INDEX i ON t (v); CREATE SCHEMA other; CREATE TABLE other.t (a int);
      INSERT INTO other.t VALUES (1); TRUNCATE other.t; DROP TABLE other.t`);
    expect(await db.read()).toEqual([]);
  });

  test('refuses a table or server whose log would leave changes out', async () => {
    const db = await capturing('id int, v varchar(20)');
    expect(await db.failure()).toContain('has no primary key');
    const refusals = isPostgres
      ? [
          ["ALTER PUBLICATION samovar SET (publish = 'insert')", 'publish every change'],
          ['ALTER TABLE t REPLICA IDENTITY NOTHING', 'REPLICA IDENTITY'],
          ['CREATE TABLE child () INHERITS (t)', 'has partitions or children'],
        ]
      : [
          ['DELETE FROM t; ALTER TABLE t ADD f float PRIMARY KEY', 'The key column "f"'],
          [
            'CREATE TABLE p (id int PRIMARY KEY); DELETE FROM t; ALTER TABLE t ADD FOREIGN KEY (id) REFERENCES p (id) ON DELETE CASCADE',
            'CASCADE',
          ],
          ["SET GLOBAL binlog_format = 'MIXED'", 'binlog_format is MIXED'],
        ];
    try {
      for (const [sql, cause] of refusals) {
        await db.sql(sql);
        expect(await db.failure()).toContain(cause);
      }
    } finally {
      if (!isPostgres) await db.sql("SET GLOBAL binlog_format = 'ROW'");
    }
  });
});
