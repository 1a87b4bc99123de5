import { describe, expect, test } from 'vitest';
import { databaseKinds, useDatabases } from './support/databases.js';
import { grid, kjb, ktr, scratch } from './support/files.js';
import { command, run } from './support/run.js';

const columns = (type, names) =>
  names
    .split(' ')
    .map((name) => `${name} ${type}`)
    .join(', ');
const counts = columns(
  'bigint',
  'LINES_READ LINES_WRITTEN LINES_UPDATED LINES_INPUT LINES_OUTPUT LINES_REJECTED ERRORS',
);
const info = (...types) => ({
  name: 'info',
  type: 'SystemInfo',
  fields: { field: types.map((type) => ({ name: type, type })) },
});
const log = { 'trans-log-table': { connection: 'db', table: 'runs' } };
const ONE_ROW = [grid('in', ['a'], [['x']])];

describe.each(databaseKinds)('%s', (kind) => {
  const database = useDatabases(kind);
  const time = kind === 'postgresql' ? 'timestamp(3)' : 'datetime(3)';
  const ofRuns = `${counts}, ${columns(time, 'STARTDATE ENDDATE LOGDATE DEPDATE REPLAYDATE')}, ${columns('text', 'CHANNEL_ID STATUS LOG_FIELD')}`;
  const schema = `CREATE TABLE runs (ID_BATCH int, TRANSNAME text, ${ofRuns}); CREATE TABLE jobs (ID_JOB int, JOBNAME text, ${ofRuns});
    CREATE TABLE source (changed ${time}); INSERT INTO source VALUES ('2024-01-10');`;
  // A reserved word on PostgreSQL, so Kettle makes the column with quotes.
  const outcome = kind === 'postgresql' ? '"RESULT"' : 'RESULT';
  const source = { connection: 'db', table: 'source', field: 'changed' };
  const properties = { 'user.timezone': 'UTC' };
  const START_OF_TIME = '1899-12-31';

  async function range(db, more, steps = []) {
    const file = ktr([info('batch ID', 'start date range', 'end date range'), ...steps], {
      connection: db.connection(),
      info: { log, ...more },
    });
    return (await run(file, { properties })).rows.info[0].map((value) => value.slice(0, 10));
  }

  test('the date range goes on from the last good run, within its limits', async () => {
    const db = await database(schema);
    expect(await range(db, { maxdate: source })).toEqual(['0', START_OF_TIME, '2024-01-10']);
    await db.sql("INSERT INTO source VALUES ('2024-01-20')");
    await range(db, { maxdate: source }, [{ name: 'stop', type: 'Abort', row_threshold: 0 }]);
    expect(await range(db, { maxdate: { ...source, maxdiff: 86_400 } })).toEqual(['2', '2024-01-10', '2024-01-11']);
    expect(await range(db, { maxdate: { ...source, offset: -86_400 } })).toEqual(['3', '2024-01-11', '2024-01-19']);
    expect((await db.sql('SELECT STATUS FROM runs ORDER BY ID_BATCH')).flat()).toEqual(['end', 'stop', 'end', 'end']);
  });

  test('a change in a dependency starts the range again', async () => {
    const db = await database(schema);
    const start = async () => (await range(db, { maxdate: source, dependencies: { dependency: source } }))[1];
    expect([await start(), await start()]).toEqual([START_OF_TIME, '2024-01-10']);
    await db.sql("INSERT INTO source VALUES ('2024-01-20')");
    expect(await start()).toBe(START_OF_TIME);
  });

  test('runs that start together get different batch ids', async () => {
    const db = await database(schema);
    await Promise.all([1, 2, 3, 4].map(() => range(db, {})));
    expect((await db.sql('SELECT ID_BATCH FROM runs ORDER BY 1')).flat()).toEqual(['0', '1', '2', '3']);
  });

  test('variables turn on the tables of a job, its entries and its channels', async () => {
    const db =
      await database(`${schema} INSERT INTO jobs (ID_JOB, JOBNAME, LOGDATE) VALUES (5, 'test', '2000-01-01'), (6, 'other', '2000-01-01');
      CREATE TABLE entries (ID_BATCH int, LOG_DATE ${time}, ${counts}, ${columns('text', `CHANNEL_ID TRANSNAME STEPNAME ${outcome}`)}, NR_RESULT_ROWS int, NR_RESULT_FILES int);
      CREATE TABLE channels (ID_BATCH int, LOG_DATE ${time}, ${columns('text', 'CHANNEL_ID LOGGING_OBJECT_TYPE OBJECT_NAME OBJECT_COPY REPOSITORY_DIRECTORY FILENAME OBJECT_ID OBJECT_REVISION PARENT_CHANNEL_ID ROOT_CHANNEL_ID')})`);
    const tables = Object.entries({ JOB: 'jobs', JOBENTRY: 'entries', CHANNEL: 'channels' }).flatMap(
      ([name, table]) => [
        [`KETTLE_${name}_LOG_DB`, 'db'],
        [`KETTLE_${name}_LOG_TABLE`, table],
      ],
    );
    const child = ktr([info('job batch ID'), { name: 'keep', type: 'RowsToResult' }], { connection: db.connection() });
    const file = kjb([{ name: 'child', type: 'TRANS', filename: '${DIR}/child.ktr' }], {
      connection: db.connection(),
      'job-log-table': { timeout_days: 1 },
    });
    const { result } = await run(file, {
      folder: scratch({ 'child.ktr': child }),
      properties: Object.fromEntries(tables),
    });
    expect(result.rows[0].row).toEqual([7]);
    expect(await db.sql('SELECT ID_JOB, STATUS, LOG_FIELD FROM jobs ORDER BY 1')).toEqual([
      ['6', null, null],
      ['7', 'end', expect.stringMatching(/Starting entry \[child\][^]*\nEND\n$/)],
    ]);
    expect(await db.sql(`SELECT ID_BATCH, ${outcome}, NR_RESULT_ROWS FROM entries WHERE STEPNAME = 'child'`)).toEqual([
      ['7', 'true', '1'],
    ]);
    const channels = await db.sql(
      'SELECT LOGGING_OBJECT_TYPE FROM channels JOIN jobs ON ROOT_CHANNEL_ID = jobs.CHANNEL_ID',
    );
    expect(channels.flat().sort()).toEqual(['JOB', 'JOBENTRY', 'JOBENTRY', 'STEP', 'STEP', 'TRANS']);
  });

  test('the performance table has what each step did between snapshots', async () => {
    const db =
      await database(`CREATE TABLE snapshots (LOGDATE ${time}, ${counts}, ${columns('text', 'TRANSNAME STEPNAME')},
      ${columns('int', 'ID_BATCH SEQ_NR STEP_COPY INPUT_BUFFER_ROWS OUTPUT_BUFFER_ROWS')})`);
    const slow = { name: 'slow', type: 'Delay', timeout: 60, scaletime: 'milliseconds' };
    const file = ktr([grid('in', ['a'], Array(6).fill(['x'])), slow], {
      connection: db.connection(),
      info: {
        log: { 'perf-log-table': { connection: 'db', table: 'snapshots' } },
        capture_step_performance: true,
        step_performance_capturing_delay: 20,
      },
    });
    expect((await run(file)).ok).toBe(true);
    const rows = await db.sql("SELECT SEQ_NR, LINES_WRITTEN FROM snapshots WHERE STEPNAME = 'in' ORDER BY 1");
    expect(rows.slice(0, 2)).toEqual([
      ['1', '6'],
      ['2', '0'],
    ]);
    expect(await db.sql('SELECT sum(LINES_WRITTEN) FROM snapshots')).toEqual([['12']]);
  });

  test('the metrics table gets rows only with -metrics', async () => {
    const texts = 'CHANNEL_ID METRICS_CODE METRICS_DESCRIPTION METRICS_SUBJECT METRICS_TYPE';
    const db = await database(
      `CREATE TABLE m (ID_BATCH int, METRICS_VALUE bigint, ${columns(time, 'LOG_DATE METRICS_DATE')}, ${columns('text', texts)})`,
    );
    const info = { log: { 'metrics-log-table': { connection: 'db', table: 'm' } } };
    const cwd = scratch({ 'main.ktr': ktr(ONE_ROW, { connection: db.connection(), info }) });
    await command('pan', ['-file=main.ktr'], { cwd });
    await command('pan', ['-file=main.ktr', '-metrics'], { cwd });
    expect(await db.sql('SELECT METRICS_CODE, METRICS_TYPE FROM m ORDER BY 1, 2')).toEqual(
      ['STEP_EXECUTION', 'TRANSFORMATION_EXECUTION', 'TRANSFORMATION_INIT'].flatMap((code) => [
        [`METRIC_${code}`, 'START'],
        [`METRIC_${code}`, 'STOP'],
      ]),
    );
  });

  test('a row that cannot be written fails the run only on request', async () => {
    const db = await database();
    const file = ktr(ONE_ROW, {
      connection: db.connection(),
      info: { log: { 'step-log-table': { connection: 'db', table: 'missing' } } },
    });
    expect(await run(file)).toMatchObject({ ok: true, log: expect.stringContaining('could not be written') });
    expect((await run(file, { properties: { KETTLE_FAIL_ON_LOGGING_ERROR: 'Y' } })).ok).toBe(false);
  });
});

test('an unset variable turns a table off', async () => {
  for (const table of [
    { connection: '${UNSET}', table: 'runs' },
    { connection: 'db', table: '${UNSET}' },
  ]) {
    const file = ktr(ONE_ROW, { connection: { name: 'db', type: 'DB2' }, info: { log: { 'trans-log-table': table } } });
    expect((await run(file)).ok).toBe(true);
  }
});

test.each([
  [{ info: { log }, connection: { name: 'db', type: 'DB2' } }, 'DB2'],
  [{ info: { log } }, 'The transformation log table needs it'],
  [{ info: { log }, connection: { name: 'db', type: 'MYSQL', server: '${LOG_HOST}' } }, 'LOG_HOST'],
])('check reports what a log table lacks: %#', async (more, words) => {
  const { stdout } = await command('samovar', ['check', 'main.ktr'], {
    cwd: scratch({ 'main.ktr': ktr(ONE_ROW, more) }),
  });
  expect(stdout).toContain(words);
});
