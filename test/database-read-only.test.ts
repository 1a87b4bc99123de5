import { DatabaseSync } from '@photostructure/sqlite';
import { describe, expect, test } from 'vitest';
import { databaseKinds, useDatabases } from './support/databases.js';
import { ktr, scratch } from './support/files.js';
import { command } from './support/run.js';
import { integers, join, lookup } from './support/table-steps.js';

const query = (sql) => ({ name: 'step', type: 'TableInput', connection: 'db', sql });

const preview = (steps, rest, ...options) =>
  command('samovar', ['preview', 'main.ktr', '--step', 'step', ...options], {
    cwd: scratch({ 'main.ktr': ktr(steps, rest) }),
  });

describe.each(databaseKinds)('a preview on %s', (kind) => {
  const database = useDatabases(kind);
  const isPostgres = kind === 'postgresql';
  const setup = `CREATE TABLE t (k int); INSERT INTO t VALUES (7);
    ${
      isPostgres
        ? "CREATE FUNCTION wipe() RETURNS int LANGUAGE sql AS 'DELETE FROM t; SELECT 1'"
        : 'CREATE FUNCTION wipe() RETURNS int MODIFIES SQL DATA BEGIN DELETE FROM t; RETURN 1; END'
    }`;
  const one = integers(['k'], 1, () => [7]);
  const lifted = isPostgres ? 'SET default_transaction_read_only = off' : 'SET SESSION TRANSACTION READ WRITE';

  test.each([
    ['a function', [query('SELECT wipe()')], {}],
    ['a function for each row', [one, join('step', 'SELECT wipe(), ?', 'k')], {}],
    ['DDL', [query('TRUNCATE t')], {}],
    [
      'a script',
      [query(`COMMIT; ${lifted}; COMMIT; DELETE FROM t`)],
      { 'EXTRA_OPTION_MYSQL.allowMultiQueries': 'true' },
    ],
    ['the SQL that is run on connecting', [query('SELECT 1')], { SQL_CONNECT: `${lifted}; DELETE FROM t` }],
  ])('cannot write by %s', async (_, steps, attributes) => {
    const db = await database(setup);
    const { code } = await preview(steps, { connection: db.connection(attributes) });
    expect(await db.sql('SELECT k FROM t')).toEqual([['7']]);
    expect(code).toBe(2);
  });

  test("reads, with unique connections and the connection's own settings", async () => {
    const db = await database(setup);
    const SQL_CONNECT = isPostgres ? "SET my.own = '42'" : 'SET @own = 42';
    const own = query(`SELECT 7 AS k, ${isPostgres ? "current_setting('my.own')" : '@own'} AS own;`);
    const { stdout } = await preview([{ ...own, name: 'in' }, lookup('step', 't', 'k', 'k')], {
      connection: db.connection({ SQL_CONNECT }),
      info: { unique_connections: true },
    });
    expect(stdout).toMatch(/7\W+42\W+7/);
  });
});

test('a preview on SQLite cannot write', async () => {
  const file = `${scratch()}/data.db`;
  const db = new DatabaseSync(file);
  db.exec('CREATE TABLE t (k int); INSERT INTO t VALUES (7)');
  const { stderr } = await preview([query('DELETE FROM t RETURNING k')], {}, '--connection', `db=sqlite:${file}`);
  expect(stderr).toContain('readonly database');
  expect(db.prepare('SELECT k FROM t').all()).toHaveLength(1);
  db.close();
});
