import fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { Database } from '../src/database/database.js';
import { unionParts } from '../src/database/mysql/batch/user-queries.js';
import { databaseKinds, useDatabases } from './support/databases.js';
import { grid, ktr } from './support/files.js';
import { run } from './support/run.js';

const RUNS = Number(process.env.PROPERTY_RUNS ?? 4);
const SEED = Number(process.env.PROPERTY_SEED ?? 1);

const usualTexts = fc.constantFrom('a', 'b', 'é😀', '?', null);
const oddTexts = fc.constantFrom("it's", 'a;b', '\\', '-- ', '/*', '"', 'far too long a text', 'bad');

const scenarios = fc.record({
  rows: fc.array(
    fc.tuple(
      fc.integer({ min: 0, max: 400 }),
      fc.oneof({ arbitrary: usualTexts, weight: 25 }, { arbitrary: oddTexts, weight: 1 }),
    ),
    { minLength: 2, maxLength: 90, size: 'max' },
  ),
  hasErrorHop: fc.boolean(),
  isOneTransaction: fc.boolean(),
  option: fc.boolean(),
  limit: fc.constantFrom(0, 0, 1, 2),
  query: fc.nat(3),
  commit: fc.constantFrom(0, 1, 7, 1000),
  batchRows: fc.constantFrom(5, 10_000),
});

const named = (...names) => names.map((name) => ({ name }));
const counts = { insert_field: 'inserted', update_field: 'updated' };

/** Each step has effects that show the order of its statements, and a row can fail after some of them. */
const steps = {
  DBJoin: ({ option, limit }) => ({
    sql: `SELECT id, s, ${option ? 'noted(?)' : '?'} AS given FROM source WHERE k = ? % 9 ORDER BY id DESC${limit ? ';' : ' -- all'}`,
    parameter: { field: named('s', 'id') },
    outer_join: option,
    rowlimit: limit,
  }),
  'DBJoin of a plain query': ({ option, limit, query = 0 }) => ({
    type: 'DBJoin',
    sql: [
      'SELECT * FROM source WHERE k = ? % 9 AND s <> ?',
      "SELECT count(*), max(s) FROM source WHERE k IN (? % 9, 3) AND s NOT IN (?, 'from')",
      'SELECT s FROM source WHERE id < ? AND s > ? ORDER BY id DESC LIMIT 1',
      'SELECT s FROM source WHERE id < ? AND s > ? ORDER BY id DESC',
    ][query],
    parameter: { field: named('id', 's') },
    outer_join: option,
    rowlimit: limit,
  }),
  DynamicSQLRow: ({ option, limit }) => ({
    sql: "SELECT id, 'x' FROM source",
    sql_fieldname: 'query',
    ...{ outer_join: option, query_only_on_change: option, rowlimit: limit },
  }),
  ExecSQL: ({ option, limit }) => ({
    sql: `UPDATE source SET k = k + 1 WHERE id < ? AND ${option || limit ? '?' : "'?'"} <> ''; ${option ? 'INSERT INTO t VALUES (?, ?)' : 'DELETE FROM t'}`,
    ...{ execute_each_row: true, set_params: option, quoteString: limit > 0, ...counts },
    arguments: { argument: named('id', 's') },
  }),
  ExecSQLRow: ({ option }) => ({ sql_field: 'script', sendOneStatement: option, ...counts }),
  DBProc: ({ option }) => ({
    procedure: 'store',
    auto_commit: option,
    lookup: { arg: named('id', 's').map((each) => ({ ...each, direction: 'IN' })) },
  }),
  TableOutput: ({ option }) => ({
    ...{ table: 't', use_batch: option, truncate: option, specify_fields: true },
    fields: { field: ['id', 's'].map((name) => ({ column_name: name, stream_name: name })) },
  }),
  Delete: () => ({ lookup: { table: 'source', key: { name: 'id', field: 'id', condition: '<' } } }),
};

const routines = {
  postgresql: `
    CREATE FUNCTION noted(v text) RETURNS text LANGUAGE plpgsql AS $$ BEGIN
      INSERT INTO log (s) VALUES (v); IF v = 'bad' THEN RAISE 'bad'; END IF; RETURN v; END $$;
    CREATE FUNCTION store(n bigint, v text) RETURNS void LANGUAGE sql AS 'INSERT INTO t VALUES (n, v)';
    CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN PERFORM noted(NEW.s); RETURN NEW; END $$;
    CREATE TRIGGER note BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION note();
    ALTER TABLE t ADD UNIQUE (id) DEFERRABLE INITIALLY DEFERRED`,
  mysql: `
    CREATE FUNCTION noted(v text) RETURNS text BEGIN
      INSERT INTO log (s) VALUES (v); IF v = 'bad' THEN SIGNAL SQLSTATE '45000'; END IF; RETURN v; END;
    CREATE PROCEDURE store(n bigint, v text) BEGIN SELECT 1; INSERT INTO t VALUES (n, v); SELECT 2, 3; END;
    CREATE TRIGGER note BEFORE INSERT ON t FOR EACH ROW SET NEW.s = noted(NEW.s);
    ALTER TABLE t ADD UNIQUE (id)`,
};

test.each([
  ['SELECT a FROM t WHERE id IN (?, 1) AND (b > 1);', 0, ['SELECT a', ' FROM t WHERE id IN (?, 1) AND (b > 1)']],
  ["SELECT ' from ' FROM t WHERE id = ? ORDER BY a", 1, ["SELECT ' from '", ' FROM t WHERE id = ? ORDER BY a LIMIT 1']],
  ['SELECT a FROM t WHERE id = ? ORDER BY a', 2, undefined],
  ['SELECT a FROM t WHERE id = ? LIMIT 1, 1', 0, undefined],
  ['SELECT ? FROM t', 0, undefined],
  ['SELECT next_number(a) FROM t WHERE id = ?', 0, undefined],
  ['SELECT DISTINCT a FROM t WHERE id = ?', 0, undefined],
  ['SELECT a FROM t WHERE id = ? FOR UPDATE', 0, undefined],
  ['SELECT a FROM t WHERE id = ? UNION SELECT 1', 0, undefined],
  ['SELECT @n := a FROM t WHERE id = ?', 0, undefined],
])('the parts of "%s" for a UNION, with the limit %i', (sql, limit, parts) => {
  expect(unionParts(sql, limit)).toEqual(parts);
});

describe.each(databaseKinds)('%s', (kind) => {
  const database = useDatabases(kind);
  const isPostgres = kind === 'postgresql';
  const setup = `CREATE TABLE source (id int PRIMARY KEY, k int, s text); CREATE TABLE t (id int, s varchar(9));
    CREATE TABLE log (n serial, s text); ${routines[kind]}`;
  const sources = Array.from({ length: 15 }, (_, i) => `(${i * 20}, ${i % 6}, 's${i}')`).join();

  async function outcome(db, type, scenario, batchRows) {
    await db.sql(`DELETE FROM t; DELETE FROM source; DELETE FROM log; INSERT INTO source VALUES ${sources}`);
    const stream = scenario.rows.map(([id, s]) => [
      ...[id, s, `SELECT id, '${s}' FROM source WHERE k = ${id % 9} ORDER BY id`],
      s === '?' ? `UPDATE source SET k = ${id}; DELETE FROM t` : `INSERT INTO t VALUES (${id}, '${s}') -- ${id}`,
    ]);
    const step = { name: 'step', type, connection: 'db', commit: scenario.commit, ...steps[type](scenario) };
    const error = { source_step: 'step', target_step: 'bad', is_enabled: true, descriptions_valuename: 'why' };
    const hop = scenario.hasErrorHop ? [{ name: 'bad', type: 'Dummy' }] : [];
    const source = ktr([grid('in', ['id:Integer', 's', 'query', 'script'], stream), step, ...hop], {
      info: { unique_connections: scenario.isOneTransaction },
      step_error_handling: hop.length ? { error } : null,
    });
    const { ok, rows, rejected, counters, log } = await run(source, {
      connections: { db: db.url },
      properties: { SAMOVAR_DATABASE_BATCH_ROWS: String(batchRows) },
    });
    const tables = [];
    for (const table of ['* FROM source ORDER BY id', '* FROM t ORDER BY id', 's FROM log ORDER BY n'])
      tables.push(await db.sql(`SELECT ${table}`));
    if (!ok) return { tables, failure: /ERROR .*? : (.*?)( \(\/|$)/m.exec(log)[1] };
    return { tables, rows: rows.step, rejected: rejected.step, bad: rows.bad, counters: counters.step };
  }

  test.each(Object.keys(steps))('%s in a pipeline equals row by row', { timeout: 600_000 }, async (type) => {
    const db = await database(setup);
    await fc.assert(
      fc.asyncProperty(scenarios, async (scenario) => {
        expect(await outcome(db, type, scenario, scenario.batchRows)).toEqual(await outcome(db, type, scenario, 1));
      }),
      { seed: SEED, numRuns: RUNS, endOnFailure: true },
    );
  });

  test.each(Object.keys(steps))('%s makes few round trips', async (type) => {
    const db = await database(setup);
    const trips = vi.spyOn(Database.prototype, 'exclusively');
    // A trip is also cut short by the time that the last one took.
    vi.spyOn(performance, 'now').mockReturnValue(1);
    onTestFinished(() => vi.restoreAllMocks());
    const rows = Array.from({ length: 200 }, (_, id) => [id, 'a']);
    const { failure } = await outcome(
      db,
      type,
      { rows, option: type !== 'DynamicSQLRow', limit: 0, commit: 1000 },
      1000,
    );
    expect([failure, trips.mock.calls.length < 20]).toEqual([undefined, true]);
  });

  test('answers too large for memory come back whole and in order', async () => {
    const db = await database();
    const sizes = Array.from({ length: 20 }, (_, i) => [i < 10 ? i + 1 : 1e6 + i]);
    const sql = `SELECT repeat('x', ${isPostgres ? '?::int' : '?'}) s`;
    const join = { name: 'join', type: 'DBJoin', connection: 'db', sql, parameter: { field: named('size') } };
    const { rows } = await run(ktr([grid('in', ['size:Integer'], sizes), join]), { connections: { db: db.url } });
    expect(rows.join.map(([, text]) => [text.length])).toEqual(sizes);
  });
});
