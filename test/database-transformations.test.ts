import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { databaseKinds, series, useDatabases } from './support/databases.js';
import { ktr } from './support/files.js';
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

const RUNS = Number(process.env.PROPERTY_RUNS ?? 12);
const SEED = Number(process.env.PROPERTY_SEED ?? 1);
const KEYS = 240;
const HANG_MILLIS = 45_000;

/**
 * The steps that a transformation is drawn from. Each writes a column of its own, named by its place, or adds or removes
 * rows. `own` is the step's name and column.
 */
const makers = {
  'update parent': (own, more) => [update(own, 'parent', 'k', [own], more)],
  'upsert parent': (own, more) => [insertUpdate(own, 'parent', 'k', [own], more)],
  'insert parent': (own, more) => [tableOutput(own, 'parent', ['k', own], more)],
  'delete parent': (own, more) => [deletion(own, 'parent', 'k', more)],
  'insert child': (own, more) => [tableOutput(own, 'child', ['k', own], more)],
  'upsert child': (own, more) => [insertUpdate(own, 'child', 'k', [own], more)],
  'delete child': (own, more) => [deletion(own, 'child', 'k', more)],
  'upsert other': (own, more) => [insertUpdate(own, 'other', 'k', [own], more)],
  'keep those without a parent': (own) => [lookup(`${own}_`, 'parent', 'k', 'k'), whereNull(own, `${own}_`)],
  'keep those without a child, by a view': (own) => [
    join(`${own}_`, `SELECT MAX(k) AS ${own}_ FROM child_view WHERE k = ?`, 'k'),
    whereNull(own, `${own}_`),
  ],
  'look elsewhere': (own) => [lookup(`${own}_`, 'other', 'k', 'k')],
};

const places = ['a', 'b', 'c', 'd'];

const scenarios = fc.record({
  stages: fc.array(
    fc.record({
      kind: fc.constantFrom('update parent', ...Object.keys(makers)),
      copies: fc.constantFrom(1, 1, 2),
      commit: fc.constantFrom(1, 7, 100, 1000),
      usesBatch: fc.boolean(),
    }),
    { minLength: 2, maxLength: places.length },
  ),
  repeatsKeys: fc.boolean(),
  rowSet: fc.constantFrom(1, 4, 150, 10_000),
  isOneTransaction: fc.constantFrom(false, false, false, true),
  cascades: fc.boolean(),
});

/**
 * Kettle's own result depends on its threads' timing unless each step can see what was done to a key before it. So a key
 * comes again only further away than the row sets reach, and a step that adds or removes rows commits them before they
 * pass on. An update may keep its locks, for which later steps then wait.
 */
function transformationOf({ stages, repeatsKeys, rowSet, isOneTransaction }) {
  const steps = stages.flatMap(({ kind, copies, commit, usesBatch }, i) => {
    const holdsRowsBack = kind.startsWith('insert') && usesBatch && kind.endsWith('parent') && i === 0;
    const mayCommitLate = isOneTransaction || (!repeatsKeys && (kind === 'update parent' || holdsRowsBack));
    return makers[kind](places[i], { copies, commit: mayCommitLate ? commit : 1, use_batch: usesBatch, mayFail: true });
  });
  const source = integers(['k', ...places], repeatsKeys ? 2 * KEYS : KEYS, (n) => [n % KEYS, ...places.map(() => n)]);
  const chain = [source, ...steps, { name: 'end', type: 'Dummy' }];
  const failing = steps.filter(({ mayFail }) => mayFail).map(({ name }) => [name, `${name} failed`]);
  return ktr([...chain, ...failing.map(([, name]) => ({ name, type: 'Dummy' }))], {
    hops: [...chain.slice(1).map(({ name }, i) => [chain[i].name, name]), ...failing],
    info: { size_rowset: repeatsKeys ? Math.min(rowSet, 4) : rowSet, unique_connections: isOneTransaction },
    step_error_handling: {
      error: failing.map(([from, to]) => ({ source_step: from, target_step: to, is_enabled: true })),
    },
  });
}

describe.each(databaseKinds)('%s', (kind) => {
  const database = useDatabases(kind);
  const columns = places.map((name) => `${name} int`).join(', ');

  async function outcome(db, scenario, properties) {
    await db.sql(`DROP VIEW IF EXISTS child_view; DROP TABLE IF EXISTS child, parent, other;
      CREATE TABLE parent (k int PRIMARY KEY, ${columns});
      CREATE TABLE other (k int PRIMARY KEY, ${columns});
      CREATE TABLE child (k int, ${columns}, FOREIGN KEY (k) REFERENCES parent (k) ${scenario.cascades ? 'ON DELETE CASCADE' : ''});
      CREATE VIEW child_view AS SELECT k FROM child;
      INSERT INTO parent (k) SELECT seq FROM ${series(kind, 0, KEYS)} WHERE seq % 3 > 0;
      INSERT INTO child (k) SELECT k FROM parent WHERE k % 2 = 0`);
    const signal = AbortSignal.timeout(HANG_MILLIS);
    const { ok, log, rows, rejected } = await run(transformationOf(scenario), {
      connections: { db: db.url },
      properties,
      signal,
    });
    expect(signal.aborted, 'It hangs.').toBe(false);
    expect(ok, log).toBe(true);
    const sorted = (list) => list.map((row) => JSON.stringify(row)).sort();
    const tables = {};
    for (const name of ['parent', 'child', 'other']) tables[name] = sorted(await db.sql(`SELECT * FROM ${name}`));
    return { tables, rows: sorted(rows.end), rejected: Object.values(rejected).map(sorted) };
  }

  test('a whole transformation in batches equals row by row', { timeout: 3_600_000 }, async () => {
    const db = await database();
    await fc.assert(
      fc.asyncProperty(scenarios, async (scenario) => {
        const rowByRow = await outcome(db, scenario, { SAMOVAR_DATABASE_BATCH_ROWS: '1', SAMOVAR_BATCH_ROWS: '1' });
        expect(await outcome(db, scenario, {})).toEqual(rowByRow);
      }),
      { seed: SEED, numRuns: RUNS, endOnFailure: true },
    );
  });
});
