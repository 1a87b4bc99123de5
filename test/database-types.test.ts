import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { databaseKinds, isMariadb, useDatabases } from './support/databases.js';
import { grid, ktr } from './support/files.js';
import { run } from './support/run.js';
import { deletion, insertUpdate, lookup, tableOutput, update } from './support/table-steps.js';

const RUNS = Number(process.env.PROPERTY_RUNS ?? 60);
const SEED = Number(process.env.PROPERTY_SEED ?? 1);
/** Enough for LOAD DATA. */
const ROWS = 52;

const common = 'smallint|bigint|decimal(6,2)|float|char(3)|varchar(3)|varchar(40)|date|time|boolean|bit(1)'.split('|');
const columnTypes = {
  postgresql: [
    ...common,
    ...'timestamp(0)|timestamptz|uuid|bytea|inet|jsonb|money|name|"char"|interval|oid|citext'.split('|'),
  ],
  mysql: [
    ...common,
    ..."int unsigned|datetime|timestamp(3) NULL|year|bit(8)|enum('a','2')|set('a','b')|binary(3)|varbinary(9)".split(
      '|',
    ),
    ...['varchar(3) CHARACTER SET latin1', 'varchar(3) CHARACTER SET ascii', 'varchar(3) COLLATE utf8mb4_bin'],
    ...(isMariadb ? ['uuid', 'inet6'] : []),
  ],
};

/** A statement that is run often gets a generic plan, as Kettle's do. Before that, it may refuse a value that it does not store. */
const generic = '?options=-c plan_cache_mode=force_generic_plan';

const urlOptions = {
  postgresql: [generic, `${generic}&stringtype=unspecified`],
  mysql: ['', "?sessionVariables=sql_mode=''&jdbcCompliantTruncation=false"],
};

const uuid = '123e4567-e89b-12d3-a456-426614174000';

/** For each type of field, values among which some are equal, or invalid, only to some columns. */
const values = {
  String: [
    ...[
      '1',
      '01',
      '1.0',
      ' 1',
      '1 ',
      '1e0',
      '1.5',
      '1x',
      '2',
      '-1',
      '70000',
      'a',
      'A',
      'a ',
      'a    ',
      'á',
      '😀',
      'abcd',
      'a,b',
      'b,a',
    ],
    ...['2024-01-01', '2024-1-1', '20240101', '2024-01-01 00:00:00.6', '2024-02-30', '0000-00-00', '10:00', '10:00:00'],
    ...[uuid, uuid.toUpperCase(), uuid.replaceAll('-', ''), `{${uuid}}`, '::1', '0::1', 'true', 'NULL', '\\N', null],
  ],
  Integer: ['0', '1', '2', '-1', '24', '2024', '70000', '20240101', '9007199254740993', null],
  Number: ['0', '1', '1.004', '1.005', '1.5', '2.5', '-0.001', '0.00001', '12345678900', null],
  BigNumber: ['1', '1.0', '1.004', '1.5', '2.5', '-0.4', '99999.999', '9007199254740993', null],
  Boolean: ['Y', 'N', null],
  'Date:yyyy-MM-dd HH:mm:ss.SSS': [
    ...['2024-01-01 00:00:00.000', '2024-01-01 00:00:00.400', '2024-01-01 23:59:59.600', '2024-01-02 00:00:00.000'],
    ...['1960-01-01 10:00:00.000', '2099-01-01 10:00:00.000', null],
  ],
  Binary: ['1', 'a', 'a ', 'A', 'abcd', null],
};

/** `v` is the column under test: a value for the first two, and the key for the others. */
const steps = {
  'an insert': tableOutput('step', 't', ['k', 'v']),
  'an update': update('step', 't', 'k', ['v'], { skip_lookup: true }),
  'an upsert by it': insertUpdate('step', 't', 'v', ['k']),
  'an update by it': update('step', 't', 'v', ['n'], { skip_lookup: true }),
  'a delete by it': deletion('step', 't', 'v'),
  'a look-up by it': lookup('step', 't', 'v', 'k'),
};

describe.each(databaseKinds)('%s', (kind) => {
  const database = useDatabases(kind);
  const isPostgres = kind === 'postgresql';
  const scenarios = fc.constantFrom('String', ...Object.keys(values)).chain((type) =>
    fc.record({
      type: fc.constant(type),
      column: fc.constantFrom(...columnTypes[kind]),
      constraint: fc.constantFrom('', '', 'NOT NULL'),
      given: fc.array(fc.constantFrom(...values[type]), { minLength: 1, maxLength: 3 }),
      step: fc.constantFrom(...Object.keys(steps)),
      options: fc.constantFrom(...urlOptions[kind]),
    }),
  );

  async function outcome(db, { type, column, constraint, given, step, options }, batchRows) {
    const perform = (chosen, rows, size) =>
      run(
        ktr(
          [
            grid('in', ['k:Integer', 'n:Integer', `v:${type}`], rows),
            { ...chosen, commit: 1000 },
            { name: 'bad', type: 'Dummy' },
          ],
          {
            step_error_handling: { error: { source_step: 'step', target_step: 'bad', is_enabled: true } },
          },
        ),
        { connections: { db: db.url + options }, properties: { SAMOVAR_DATABASE_BATCH_ROWS: size } },
      );
    const rowsOf = (count, shift) => Array.from({ length: count }, (_, k) => [k, k, given[(k + shift) % given.length]]);
    const definition = constraint ? `${column.replace(/ NULL$/, '')} ${constraint}` : column;
    await db.sql(`DROP TABLE IF EXISTS t; CREATE TABLE t (k int, n int, v ${definition})`);
    if (step !== 'an insert' && step !== 'an upsert by it') await perform(steps['an insert'], rowsOf(3, 1), '1');
    const { ok, rows, rejected, counters } = await perform(
      steps[step],
      rowsOf(step === 'an insert' ? ROWS : 9, 0),
      batchRows,
    );
    // A null in MySQL's TIMESTAMP NOT NULL may become the current time.
    const shown = isPostgres
      ? 'v'
      : column.startsWith('timestamp')
        ? 'IF(DATE(v) = CURDATE(), 0, v)'
        : 'HEX(v), CONCAT(v)';
    const table = (await db.sql(`SELECT k, n, ${shown} FROM t`)).map((row) => JSON.stringify(row)).sort();
    return { ok, table, rows: rows.step, rejected: rejected.step, counters: counters.step };
  }

  test('any value meets any column in a batch as it does alone', { timeout: 3_600_000 }, async () => {
    const db = await database(isPostgres ? 'CREATE EXTENSION citext' : '');
    await fc.assert(
      fc.asyncProperty(scenarios, async (scenario) => {
        expect(await outcome(db, scenario, '1000')).toEqual(await outcome(db, scenario, '1'));
      }),
      { seed: SEED, numRuns: RUNS, endOnFailure: true },
    );
  });
});

describe('COPY', () => {
  const database = useDatabases('postgresql');
  const columns = ['numeric', 'numeric(30,12)', 'numeric(14,2)', 'bigint', 'float8'];
  const amount = fc.integer({ min: -1e7, max: 1e7 });
  const doubles = fc.oneof(
    amount.map((n) => n / 1000),
    amount.map((n) => (n / 100) * 0.5 * 3),
    amount.map((n) => n + 1e8 + 2 ** -7),
    fc.double({ min: -1e11, max: 1e11, noNaN: true }),
  );

  test.each(['Number', 'BigNumber'])('stores a %s as INSERT does', async (type) => {
    const names = columns.map((_, i) => `c${i}`);
    const db = await database(`CREATE TABLE t (n serial, ${columns.map((column, i) => `c${i} ${column}`).join()})`);
    const numbers = fc.sample(doubles, { seed: SEED, numRuns: 10 * RUNS });
    const texts = numbers.map((n) => n.toLocaleString('en', { useGrouping: false, maximumFractionDigits: 20 }));
    const source = ktr([
      grid(
        'in',
        names.map((name) => `${name}:${type}:0.#`),
        texts.map((text) => names.map(() => text)),
      ),
      tableOutput('store', 't', names),
    ]);
    async function stored(batchRows) {
      await db.sql('TRUNCATE t RESTART IDENTITY');
      await run(source, { connections: { db: db.url }, properties: { SAMOVAR_DATABASE_BATCH_ROWS: batchRows } });
      return db.sql('SELECT * FROM t ORDER BY n');
    }
    const expected = await stored('1');
    expect(expected).toHaveLength(numbers.length);
    expect(await stored('1000')).toEqual(expected);
  });
});
