import { describe, expect, test } from 'vitest';
import { databaseKinds, series, useDatabases } from './support/databases.js';
import { ktr, scratch } from './support/files.js';
import { run } from './support/run.js';
import {
  deletion,
  insertUpdate,
  integers,
  join,
  lookup,
  tableOutput,
  update,
  whereNull,
} from './support/table-steps.js';

const HANG_MILLIS = 40_000;

/** The names of the steps that say that they go row by row. */
const pacedIn = (log) =>
  [...new Set([...log.matchAll(/ - ([\w ]+)\.\d+ - It keeps to Kettle's pace/g)].map(([, name]) => name))].sort();

describe.each(databaseKinds)('%s', (kind) => {
  const database = useDatabases(kind);
  const isPostgres = kind === 'postgresql';
  const table = (name) => `CREATE TABLE ${name} (k int PRIMARY KEY, a int, b int);`;
  const filled = (name, count) => `${table(name)} INSERT INTO ${name} (k) SELECT seq FROM ${series(kind, 1, count)};`;
  const child = 'CREATE TABLE child (k int, a int, FOREIGN KEY (k) REFERENCES t (k));';
  const rows = (count, keyOf = (n) => n) => integers(['k', 'a', 'b'], count, (n) => [keyOf(n), n, n]);

  async function succeed(db, steps, options = {}, folder = scratch()) {
    const connections = { db: db.url, second: db.url.replace('127.0.0.1', 'localhost') };
    const outcome = await run(ktr(steps, options), { connections, folder, signal: AbortSignal.timeout(HANG_MILLIS) });
    expect(outcome.ok, outcome.log).toBe(true);
    return outcome;
  }

  describe('steps keep to the pace of Kettle only where another could tell', () => {
    const routine = isPostgres
      ? "CREATE FUNCTION a_of(wanted bigint) RETURNS int LANGUAGE sql AS 'SELECT a FROM t WHERE k = wanted';"
      : 'CREATE FUNCTION a_of(wanted bigint) RETURNS int READS SQL DATA RETURN (SELECT a FROM t WHERE k = wanted);';
    const trigger = isPostgres
      ? `CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN INSERT INTO other (k) VALUES (NEW.k); RETURN NEW; END';
        CREATE TRIGGER note AFTER INSERT ON t FOR EACH ROW EXECUTE FUNCTION note();`
      : 'CREATE TRIGGER note AFTER INSERT ON t FOR EACH ROW INSERT INTO other (k) VALUES (NEW.k);';
    const write = insertUpdate('write', 't', 'k', ['a'], { commit: 1 });
    const look = (name) => lookup('look', name, 'k', 'a');
    const both = ['look', 'write'];

    test.each([
      ['a look-up in another table', '', [look('other'), write], []],
      ['a look-up in the same table', '', [look('t'), write], both],
      ['the same table by another connection', '', [{ ...look('t'), connection: 'second' }, write], both],
      ['a view of another table', 'CREATE VIEW v AS SELECT * FROM other;', [look('v'), write], []],
      ['a view of the same table', 'CREATE VIEW v AS SELECT * FROM t;', [look('v'), write], both],
      ['a query of another table', '', [join('look', 'SELECT b AS x FROM other WHERE k = ?', 'k'), write], []],
      ['a query of the same table', '', [join('look', 'SELECT b AS x FROM t WHERE k = ?', 'k'), write], both],
      ['a function that reads it', routine, [join('look', 'SELECT a_of(?) AS x', 'k'), write], both],
      ['a trigger that writes elsewhere', `${table('third')} ${trigger}`, [look('third'), write], []],
      ['a trigger that writes what is read', trigger, [look('other'), write], both],
      ['a step between the two', '', [look('t'), lookup('between', 'other', 'k', 'a'), write], ['between', ...both]],
      ['a look-up behind a blocking step', '', [write, { name: 'hold', type: 'BlockingStep' }, look('t')], []],
      ['copies that only insert', '', [tableOutput('write', 't', ['k'], { copies: 2, commit: 10 })], []],
      ['copies that look up first', '', [{ ...write, copies: 2 }], ['write']],
      ['a child after its parent', child, [write, tableOutput('child', 'child', ['k'], { commit: 1 })], ['child']],
    ])('%s', async (_, setup, steps, paced) => {
      const db = await database(`${table('t')} ${table('other')} ${setup}`);
      expect(pacedIn((await succeed(db, [rows(60), ...steps])).log)).toEqual(paced);
    });

    test('a branch goes in batches while the other has no rows', async () => {
      const db = await database(table('t'));
      const split = whereNull('split', 'a', { send_true_to: 'remove', send_false_to: 'write' });
      const hops = [
        ['in', 'split'],
        ['split', 'remove'],
        ['split', 'write'],
      ];
      const { log } = await succeed(db, [rows(60), split, deletion('remove', 't', 'k'), write], { hops });
      expect(pacedIn(log)).toEqual([]);
    });

    test("a mapping's steps count as the transformation's own", async () => {
      const db = await database(table('t'));
      const input = { name: 'input', type: 'MappingInput', fields: { select_unspecified: true } };
      const folder = scratch({ 'part.ktr': ktr([input, write, { name: 'output', type: 'MappingOutput' }]) });
      const mapping = {
        name: 'part',
        type: 'SimpleMapping',
        specification_method: 'filename',
        filename: `${folder}/part.ktr`,
      };
      expect(pacedIn((await succeed(db, [rows(60), look('t'), mapping], {}, folder)).log)).toEqual(both);
    });
  });

  test('a look-up stays as near to the insert after it as the row sets keep it', async () => {
    const db = await database(`CREATE TABLE t (k int, a int); CREATE INDEX by_key ON t (k); ${table('other')}`);
    const steps = [
      rows(600, (n) => n % 100),
      lookup('look', 't', 'k', 'k'),
      lookup('between', 'other', 'k', 'k'),
      whereNull('missing', 'look'),
      tableOutput('insert', 't', ['k'], { commit: 1 }),
    ];
    await succeed(db, steps, { info: { size_rowset: 10 } });
    expect(await db.sql('SELECT COUNT(*) FROM t')).toEqual([['100']]);
  });

  test('a second writer waits for a commit that the first can reach within the row set', async () => {
    const db = await database(filled('t', 4000));
    const steps = ['a', 'b'].map((column) => update(column, 't', 'k', [column], { commit: 4000, skip_lookup: true }));
    await succeed(db, [rows(4000), ...steps]);
    expect(await db.sql('SELECT COUNT(*) FROM t WHERE a = k AND b = k')).toEqual([['4000']]);
  });

  test('a child in batch mode inserts nothing before its commit is due, by when its parents are committed', async () => {
    const db = await database(`${table('t')} ${child}`);
    const steps = [
      insertUpdate('parents', 't', 'k', ['a'], { commit: 50 }),
      tableOutput('children', 'child', ['k'], { commit: 200, use_batch: true }),
    ];
    await succeed(db, [rows(730), ...steps], { info: { size_rowset: 20 } });
    expect(await db.sql('SELECT COUNT(*) FROM child')).toEqual([['730']]);
  });

  describe('where Kettle would wait for ever', () => {
    const writers = (first, second) => [
      update('a', 't', 'k', ['a'], { commit: first }),
      update('b', 't', 'k', ['b'], { commit: second }),
    ];

    test('a hop spills, so that the holder of a lock gets to its commit', async () => {
      const db = await database(filled('t', 300));
      const { log } = await succeed(db, [rows(300), ...writers(1000, 1000)], { info: { size_rowset: 5 } });
      expect(await db.sql('SELECT COUNT(*) FROM t WHERE a = k AND b = k')).toEqual([['300']]);
      expect(log).not.toContain('commits early');
    });

    test('a holder that waits for rows commits early', async () => {
      const db = await database(filled('t', 50));
      const { log } = await succeed(db, [rows(200, (n) => 1 + (n % 50)), ...writers(1, 1000)], {
        info: { size_rowset: 2 },
      });
      expect(await db.sql('SELECT COUNT(*) FROM t WHERE a > 150 AND b = a')).toEqual([['50']]);
      expect(log).toContain('b.0 - It commits early whenever it waits for the step "a"');
    });

    test('two unique connections that change the same rows fail by name', async () => {
      const db = await database(filled('t', 5));
      const [first, second] = writers(1, 1);
      const source = ktr([rows(5), first, { ...second, connection: 'second' }], { info: { unique_connections: true } });
      const { ok, log } = await run(source, { connections: { db: db.url, second: db.url } });
      expect(ok).toBe(false);
      expect(log).toContain('The connection "second" waits for a lock that "db" holds until the transformation ends.');
    });
  });
});
