import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { run } from '../src/index.js';
import { databaseKinds, isMariadb, series, useDatabases } from './support/databases.js';
import { scratch } from './support/files.js';
import { HOST, mailServer } from './support/network-servers.js';
import { start } from './support/run.js';

describe.each(databaseKinds)('%s', (kind) => {
  const database = useDatabases(kind);
  const isPostgres = kind === 'postgresql';
  const numbers = (from, to) => series(kind, from, to);

  async function example(folder, file, ...moreSql) {
    const home = path.resolve(import.meta.dirname, '../examples', folder);
    const text = (name) => readFileSync(path.join(home, name), 'utf8');
    const source = await database(['source.sql', ...moreSql].map(text).join(''));
    const target = await database(text('target.sql'));
    const connections = { source: source.url, target: target.url };
    const attempt = (parameters = {}) => run(path.join(home, file), { connections, parameters });
    const succeed = async (parameters = {}) => expect((await attempt(parameters)).failure).toBeFalsy();
    async function sync() {
      await succeed();
      const copied = await target.sql('SELECT * FROM dw_orders ORDER BY 1');
      expect(copied).toEqual(await source.sql('SELECT * FROM orders ORDER BY 1'));
    }
    return { source, target, connections, xml: text(file), attempt, succeed, sync };
  }

  const ways = {
    window: () => example('sync-window', 'sync.ktr'),
    'trigger log': () => example('sync-trigger-log', 'sync.kjb', `triggers-${kind}.sql`),
    'full compare': () => example('sync-full-compare', 'sync.ktr'),
    async 'change capture'() {
      // A slot's name is the whole server's, and each test has a database of its own.
      const opened = await example('sync-change-capture', `${kind}.ktr`, ...(isPostgres ? ['publication.sql'] : []));
      if (isPostgres) await opened.source.sql('SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots');
      const [user, { source, connections }] = [`capture_${opened.source.name}`, opened];
      const creation = isPostgres
        ? `CREATE USER ${user} REPLICATION PASSWORD 'pw'`
        : `CREATE USER ${user} IDENTIFIED BY 'pw'; GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO ${user}`;
      await source.sql(`${creation}; GRANT SELECT ON orders TO ${user}`);
      connections.source = source.url.replace(/\/\/.*@/, `//${user}:pw@`);
      return opened;
    },
  };
  const firstOrders = `INSERT INTO orders VALUES (1, 'NEW', 1234567890123456.78, '2024-03-01 10:00:00.000001'),
    (2, 'NEW', 5, '2024-03-01 11:00:00'), (3, NULL, NULL, '2024-03-01 12:00:00')`;

  test.each(['trigger log', 'full compare', 'change capture'])('the %s follows every kind of change', async (way) => {
    const { source, sync } = await ways[way]();
    await source.sql(firstOrders);
    await sync();
    await source.sql(`UPDATE orders SET status = 'PAID' WHERE order_id = 1; DELETE FROM orders WHERE order_id = 2;
      UPDATE orders SET order_id = 4 WHERE order_id = 3; INSERT INTO orders (order_id) VALUES (5)`);
    await sync();
  });

  test('the window only reads the source, catches a late row, and waits for the state row', async () => {
    const { source, target, connections, sync } = await ways.window();
    const reader = isPostgres ? "reader PASSWORD 'pw'" : "reader@'%' IDENTIFIED BY 'pw'";
    await source.sql(`CREATE USER ${reader}; GRANT SELECT ON orders TO reader`);
    connections.source = source.url.replace(/\/\/.*@/, '//reader:pw@');
    await sync();
    await source.sql(firstOrders);
    await sync();
    await source.sql(`INSERT INTO orders VALUES (4, 'LATE', 1, '2024-03-01 11:55:00');
      UPDATE orders SET status = 'PAID', updated_at = '2024-03-01 13:00:00' WHERE order_id = 1`);

    const other = await target.session();
    await other('BEGIN; SELECT * FROM sync_state FOR UPDATE');
    const waiting = sync();
    const blocked = isPostgres
      ? 'SELECT 1 FROM pg_locks WHERE NOT granted'
      : "SELECT 1 FROM information_schema.processlist WHERE info LIKE 'SELECT COALESCE(synced_until%'";
    await expect.poll(() => target.sql(blocked), { timeout: 30_000 }).toHaveLength(1);
    expect(await target.sql('SELECT count(*) FROM dw_orders')).toEqual([['3']]);
    await other('COMMIT');
    await waiting;
    expect((await target.sql('SELECT synced_until FROM sync_state'))[0][0]).toContain('2024-03-01 13:00:00');
  });

  test('the window misses nothing after a row whose time is in the future, missing or long ago', async () => {
    const { source, sync } = await ways.window();
    await source.sql("INSERT INTO orders VALUES (1, 'NEW', 1, '2037-01-01 00:00:00'), (2, 'NEW', 1, NULL)");
    await sync();
    await source.sql("INSERT INTO orders VALUES (3, 'NEW', 1, '1999-01-01 00:00:00'), (4, 'NEW', 1, now())");
    await sync();
    await source.sql("INSERT INTO orders VALUES (5, 'NEW', 1, now())");
    await sync();
  });

  test('the order sync leaves the cleaned orders in the target', async () => {
    const [source, target] = [await database(), await database()];
    const connections = { source: source.url, target: target.url };
    async function expectSynced(file, count, parameters = {}) {
      const report = await run(path.resolve(import.meta.dirname, '../examples/order-sync', file), {
        connections,
        parameters,
      });
      expect(report.failure).toBeFalsy();
      const cleaned = await source.sql(`SELECT order_id, customer_id, upper(trim(product)), coalesce(status, 'UNKNOWN'),
        quantity, unit_price, coalesce(discount, 0.00), order_date, update_time, note FROM demo_orders ORDER BY 1`);
      expect(cleaned).toHaveLength(count);
      expect(await target.sql('SELECT * FROM demo_dw_orders ORDER BY 1')).toEqual(cleaned);
    }
    await expectSynced('demo.kjb', 3300, { ORDERS: '3000', NEW_ORDERS: '300', CHANGED_ORDERS: '50' });
    expect(await target.sql("SELECT count(*) FROM demo_dw_orders WHERE status = 'RETURNED'")).toEqual([['50']]);
    expect(await target.sql('SELECT * FROM demo_sync_state')).toEqual([['orders', '2024-03-01 18:00:00']]);

    await source.sql("UPDATE demo_orders SET quantity = 99, update_time = '2037-01-01 00:00:00' WHERE order_id = 1");
    await expectSynced('sync.kjb', 3300);
    await source.sql("UPDATE demo_orders SET quantity = 99, update_time = '2024-03-01 17:55:00' WHERE order_id = 99");
    await expectSynced('sync.kjb', 3300);
  });

  test.each(['window', 'change capture'])('the %s is whole again after kill -9 at random moments', async (way) => {
    const { source, connections, xml, sync } = await ways[way]();
    // Change capture needs no single transaction, so it is given many.
    const text = way === 'window' ? xml : xml.replace(/<unique_c.*/, '').replace('<commit>5000', '<commit>200');
    const cwd = scratch({ 'sync.ktr': text });
    const pointed = Object.entries(connections).flatMap(([name, url]) => ['--connection', `${name}=${url}`]);
    const loading = async () => {
      const started = start('samovar', ['run', 'sync.ktr', '--level', 'Basic', ...pointed], { cwd });
      await Promise.race([once(started.child.stdout, 'data'), started.done]);
      return started;
    };
    const change = (round) => {
      const [time, first] = [`'2024-03-0${round + 1} 12:00:00'`, 1000 * round + 3001];
      return source.sql(`UPDATE orders SET amount = amount + 0.01, updated_at = ${time} WHERE order_id % 3 = ${round % 3};
        INSERT INTO orders SELECT seq, 'NEW', seq, ${time} FROM ${numbers(first, first + 500)}
        ${way === 'window' ? '' : `; DELETE FROM orders WHERE order_id % 11 = ${round}`}`);
    };
    await source.sql(`INSERT INTO orders SELECT seq, 'NEW', seq, '2024-02-29 12:00:00' FROM ${numbers(1, 3000)}`);

    // A moment is a share of the time that a run takes here, which is known once one has ended.
    let [millis, kills] = [100, 0];
    const shares = fc.sample(fc.noBias(fc.integer({ min: 0, max: 130 })), { seed: 9, numRuns: 5 });
    for (const [round, share] of [0, ...shares].entries()) {
      const { child, done } = await loading();
      const startedAt = performance.now();
      const changing = change(round);
      await Promise.race([sleep((millis * share) / 100), done]);
      child.kill('SIGKILL');
      const { code, stderr } = await done;
      expect([null, 0], stderr).toContain(code);
      kills += Number(code === null);
      millis = code === null ? 1.6 * millis : performance.now() - startedAt;
      await changing;
    }
    expect(kills).toBeGreaterThan(0);
    await sync();
  });

  test('the dimension adds a version for a move, and corrects a name in all', async () => {
    const { source, target, succeed } = await example('customer-history', 'load.ktr');
    await source.sql("INSERT INTO customers VALUES (7, 'Ada Byrn', 'Leeds', 'GOLD'), (8, 'Bo', 'York', 'BASIC')");
    await succeed({ AS_OF: '2024-01-01' });
    await source.sql("UPDATE customers SET name = 'Ada Byron', city = 'Bath' WHERE customer_id = 7");
    await succeed({ AS_OF: '2024-03-01' });
    await succeed({ AS_OF: '2024-03-01' });
    const versions = `SELECT name, city, version, valid_from, valid_to, CASE WHEN is_current THEN 'now' END
      FROM dim_customer WHERE customer_key > 0 ORDER BY customer_id, version`;
    // Kettle's last moment is 23:59:59.999, which MySQL itself rounds up.
    const lastDay = isPostgres || isMariadb ? '2199-12-31' : '2200-01-01';
    expect(await target.sql(versions)).toEqual([
      ['Ada Byron', 'Leeds', '1', '1900-01-01', '2024-03-01', null],
      ['Ada Byron', 'Bath', '2', '2024-03-01', lastDay, 'now'],
      ['Bo', 'York', '1', '1900-01-01', lastDay, 'now'],
    ]);
  });

  test("the bank's extract masks cards, can be repeated, and mails a difference", async () => {
    const { source, target, attempt, succeed } = await example('bank-extract', 'daily.kjb');
    const { port, messages } = await mailServer();
    const parameters = { BUSINESS_DATE: '2024-03-01', MAIL_HOST: HOST, MAIL_PORT: String(port) };
    await source.sql(`INSERT INTO accounts VALUES (1, '4000 1234 5678 9010', 10), (2, NULL, 20);
      INSERT INTO transactions VALUES (1, 1, 1, '2024-02-29 23:59:59'), (2, 1, 1234567890123456.78, '2024-03-01 00:00:00'),
        (3, 2, -0.10, '2024-03-01 23:59:59'), (4, 2, 1, '2024-03-02 00:00:00');
      INSERT INTO control_totals VALUES ('2024-03-01', 2, 1234567890123456.68)`);
    await succeed(parameters);
    expect(await target.sql('SELECT * FROM ods_accounts ORDER BY account_id')).toEqual([
      ['2024-03-01', '1', '**** **** **** 9010', '10.00'],
      ['2024-03-01', '2', null, '20.00'],
    ]);
    expect(messages).toEqual([]);

    await source.sql('DELETE FROM transactions WHERE transaction_id = 3');
    expect((await attempt(parameters)).ok).toBe(false);
    expect(await target.sql('SELECT transaction_id FROM ods_transactions')).toEqual([['2']]);
    expect((await attempt({ ...parameters, BUSINESS_DATE: '2024-03-05' })).ok).toBe(false);
    await source.sql('DROP TABLE accounts');
    expect((await attempt(parameters)).ok).toBe(false);
    expect(messages.map(({ text }) => text)).toEqual([
      expect.stringContaining('Loaded less control totals: -1 rows, amount 0.10.'),
      expect.stringContaining('Subject: The extract of 2024-03-05 does not reconcile'),
      expect.stringContaining('Subject: The extract of 2024-03-01 failed'),
    ]);
  });
});
