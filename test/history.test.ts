import { readFileSync } from 'node:fs';
import path from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test } from 'vitest';
import { History } from '../src/service/history/history.js';
import { LogBuffer } from '../src/service/history/log-buffer.js';
import { RunTrace } from '../src/service/history/run-trace.js';
import { useDatabases } from './support/databases.js';
import { grid, ktr, scratch } from './support/files.js';
import { recordedRun } from './support/recorded-runs.js';
import { run as runText } from './support/run.js';

const format1 = readFileSync(new URL('support/history-1.sql', import.meta.url), 'utf8');
const idOf = (digit) => `${String(digit).repeat(8)}-0000-4000-8000-000000000000`;

/** A run with two attempts, of which the first failed with a NUL in its message, and a day whose run was pruned. */
const moreOfFormat1 = `
  INSERT INTO samovar_runs VALUES
    ('${idOf(3)}', 'load', '/etl/a.ktr', 'a', '2024-01-03', 1, 'failed', 1704333600000, 1704333601000,
      '{"parameters":{},"entries":[],"steps":[],"failure":{"file":"/etl/a.ktr","step":"rows","message":"坏\\u0000"}}'),
    ('${idOf(4)}', 'load', '/etl/a.ktr', 'a', '2024-01-03', 2, 'succeeded', 1704333700000, 1704333701000,
      '{"parameters":{},"entries":[],"steps":[]}');
  INSERT INTO samovar_days VALUES ('load', '2023-12-24'), ('load', '2024-01-03');
  INSERT INTO samovar_schedules VALUES ('load', 1704333600000);
  INSERT INTO samovar_due VALUES ('report', 1704333600000);`;

const postgres = useDatabases('postgresql');

/** Each makes a store with some SQL, and gives its location and a function that runs more. */
const stores = {
  SQLite(setup) {
    const location = path.join(scratch(), 'history.db');
    const database = new DatabaseSync(location);
    onTestFinished(() => database.close());
    database.exec(setup);
    return { location, sql: (text) => database.exec(text) };
  },
  async PostgreSQL(setup) {
    const { url, sql } = await postgres(setup.replaceAll('char(10)', 'chr(10)'));
    return { location: url, sql };
  },
};

describe.each(Object.entries(stores))('a history in %s', (_, newStore) => {
  async function open(setup = '') {
    const { location, sql } = await newStore(setup);
    const history = await History.open(location);
    onTestFinished(() => history.close());
    return { history, sql };
  }

  test('opens whole from format 1', async () => {
    const { history } = await open(format1 + moreOfFormat1);
    expect(await history.list(9)).toMatchObject([
      { id: idOf(4), firstAttempt: idOf(3), status: 'succeeded', startedBy: '' },
      { id: idOf(3), firstAttempt: idOf(3), message: 'At "rows": 坏\uFFFD' },
      { id: idOf(2), status: 'failed', message: expect.stringContaining('without a word') },
      { id: idOf(1), rows: 2, seenAt: 1704160802000 },
    ]);
    expect(await history.runs.find('1111')).toMatchObject({
      parameters: { BUSINESS_DATE: '2024-01-01' },
      steps: [{ step: 'rows', written: 2 }],
    });
    expect((await history.runs.find('2222')).failure.message).toContain('without a word');
    expect(await history.runs.attemptsOf(await history.runs.find('3333'))).toMatchObject([
      { attempt: 1 },
      { attempt: 2 },
    ]);
    expect(await history.logs.read(idOf(1), 1)).toEqual({ text: 'two\nthree\n', endLine: 3 });
    expect(await history.hasSucceeded('load', '2023-12-24')).toBe(true);
    expect((await history.tasks.states()).get('load')).toEqual({ firstDate: '2023-12-24', succeededAt: 1704333701000 });
    expect(await history.schedules.lastFired('load', 0)).toBe(1704333600000);
    expect(await history.schedules.due()).toEqual([{ task: 'report', time: 1704333600000 }]);
  });

  test('takes the end of a run that a release of format 1 has under way', async () => {
    const { history, sql } = await open(format1);
    await sql(`
      INSERT INTO samovar_runs (id, task, file, name, business_date, attempt, status, started_at, seen_at, details)
      VALUES ('${idOf(2)}', 'load', '', '', '2024-01-02', 1, 'succeeded', 0, 0, '{}')
      ON CONFLICT (id) DO UPDATE SET status = excluded.status;
      INSERT INTO samovar_logs VALUES ('${idOf(2)}', 1, 'done\n');
      INSERT INTO samovar_days VALUES ('load', '2024-01-02')`);
    expect([(await history.runs.find('2222')).status, (await history.logs.read(idOf(2))).text]).toEqual([
      'succeeded',
      'done\n',
    ]);
  });

  test('refuses a later format', async () => {
    await expect(open(`${format1}UPDATE samovar_format SET version = 99`)).rejects.toThrow('format 99');
  });

  test('finds runs, sums up their days, and keeps a last success that has been pruned', async () => {
    const { history } = await open();
    const runs = [
      recordedRun('a', '2024-01-01', { status: 'failed', message: 'Only 5% fit_', startedAt: 1 }),
      recordedRun('a', '2024-01-02', { status: 'failed', message: 'Only 50 fit!', startedAt: 2 }),
      recordedRun('a', '2024-01-01', { startedAt: 3, seenAt: 4, startedBy: 'Ann' }),
      recordedRun('a', '2024-01-02', { status: 'skipped', startedAt: 5 }),
      recordedRun('b', '2024-01-03', { status: 'running', startedAt: 6, seenAt: 6 }),
      recordedRun('b', '2024-01-04', { status: 'running', startedAt: 7, seenAt: Date.now() }),
    ];
    for (const run of runs) await history.save(run);
    const places = (found) => found.map(({ id }) => runs.findIndex((run) => run.id === id));
    const search = async (filter, offset = 0) => places(await history.runs.search(filter, 3, offset));
    expect([await search({}), await search({}, 3)]).toEqual([
      [5, 4, 3],
      [2, 1, 0],
    ]);
    expect(await search({ status: 'failed' })).toEqual([4, 1, 0]);
    expect(await search({ status: 'running' })).toEqual([5]);
    expect(await search({ from: '2024-01-02', to: '2024-01-03', task: 'a' })).toEqual([3, 1]);
    for (const [words, expected] of Object.entries({ '5% ONLY': [0], fit_: [0], 't!': [1], ann: [2], "' ?": [] }))
      expect(await search({ words })).toEqual(expected);

    expect(places([await history.runs.latest('a', '2024-12-31')])).toEqual([1]);
    expect(places(await history.runs.failedSince(0, 9))).toEqual([4, 1]);
    const days = await history.runs.days('2024-01-01', '2024-01-03');
    expect(days.map(({ latest, count }) => [...places([latest]), count]).sort()).toEqual([
      [1, 1],
      [2, 2],
      [4, 1],
    ]);
    await history.prune('a', 1);
    expect((await history.tasks.states()).get('a')).toEqual({ firstDate: '2024-01-01', succeededAt: 4 });
  });

  test('gives back any part of a log, however that was cut and packed', async () => {
    const { history } = await open();
    const line = fc.tuple(fc.constantFrom('', 'a', '汉😀', '\r'), fc.constantFrom(1, 20_000), fc.boolean());
    const property = fc.asyncProperty(
      fc.array(line, { maxLength: 150, size: 'max' }),
      fc.nat(150),
      async (given, from) => {
        const run = recordedRun('a', '2024-01-01');
        const buffer = new LogBuffer();
        const lines = given.map(([text, times], i) => `${i}${text.repeat(times)}\n`);
        for (const [i, text] of lines.entries()) {
          buffer.add(text);
          if (given[i][2]) buffer.cut();
        }
        buffer.end();
        await history.save(run, buffer.chunks);
        expect((await history.logs.read(run.id, from)).text === lines.slice(from).join('')).toBe(true);
        const backwards = [];
        for await (const { text } of history.logs.piecesFromEnd(run.id)) backwards.unshift(text);
        expect(backwards.join('') === lines.join('')).toBe(true);
        expect(await history.logs.length(run.id)).toBe(lines.length);
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 12, examples: [[Array(140).fill(['a', 1, true]), 3]] });
  });
});

test('a log that is too long keeps its start and its last lines', () => {
  const buffer = new LogBuffer();
  const long = `${'x'.repeat(999_999)}\n`;
  for (let i = 0; i < 150; i++) buffer.add(long);
  for (let i = 1; i <= 600; i++) buffer.add(`${i}\n`);
  buffer.end();
  const { text, endLine } = buffer.chunks.at(-1);
  expect([text, endLine]).toEqual([expect.stringMatching(/^\[The log is too long.*\n101\n[^]*\n600\n$/), 651]);
});

test('a trace has the step that ran a file, and the row that a database refused in it', async () => {
  const database = await postgres('CREATE TABLE t (n integer CHECK (n < 3), note text)');
  const insert = { name: 'insert', type: 'TableOutput', connection: 'db', table: 't', commit: 100, use_batch: true };
  const child = ktr([{ name: 'in', type: 'MappingInput' }, insert, { name: 'out', type: 'MappingOutput' }], {
    connection: database.connection(),
  });
  const rows = [1, 2, 3, 1].map((n) => [n, n === 3 ? 'x'.repeat(300) : 'fine']);
  const mapping = { name: 'v1.0', type: 'SimpleMapping', filename: '${DIR}/child.ktr' };
  const trace = new RunTrace();
  const folder = scratch({ 'child.ktr': child });
  await runText(ktr([grid('rows', ['n:Integer', 'note'], rows), mapping]), { folder, observers: [trace] });
  const [file, childFile] = ['main.ktr', 'child.ktr'].map((name) => path.join(folder, name));
  expect(trace.findings.calls).toEqual([{ file, caller: 'v1.0', child: childFile }]);
  expect(trace.findings.failedRows).toMatchObject([
    { file: childFile, step: 'insert', number: 3, fields: [{ value: '3' }, { value: `${'x'.repeat(200)}…` }] },
  ]);
});
