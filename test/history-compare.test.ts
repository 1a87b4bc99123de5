import { createHash } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import { describe, expect, test } from 'vitest';
import { run } from '../src/index.js';
import { runSummary } from '../src/tools/reports/run-summary.js';
import { useDatabases } from './support/databases.js';
import { grid, kjb, ktr, scratch } from './support/files.js';
import { command } from './support/run.js';
import { declaring, historyOf, samovar } from './support/tasks.js';

const sha256 = (text) => createHash('sha256').update(text).digest('hex');
const loading = (...ids) =>
  ktr([
    grid(
      'rows',
      ['id'],
      ids.map((id) => [id]),
    ),
  ]);

describe('history --compare', () => {
  test('shows the file, the parameter and the rows that differed, and no secret', async () => {
    const job = kjb([{ name: 'load', type: 'TRANS', filename: 'load.ktr' }], declaring('DAY', 'TOKEN'));
    const cwd = scratch({ 'main.kjb': job, 'load.ktr': loading(1, 2) });
    await samovar(cwd, 'run', 'main.kjb', '--history', 'h.db', '-p', 'DAY=1', '-p', 'TOKEN=hush-hush');
    writeFileSync(path.join(cwd, 'load.ktr'), loading(1, 2, 3));
    await command('kitchen', ['-file=main.kjb', '-param:DAY=2'], { cwd, env: { SAMOVAR_HISTORY: 'h.db' } });
    const [b, a] = (await historyOf(cwd, '--history', 'h.db')).map(({ id }) => id.slice(0, 8));

    const [comparison, { stdout }] = await Promise.all([
      historyOf(cwd, '--history', 'h.db', '--compare', a, b),
      samovar(cwd, 'history', '--history', 'h.db', '--compare', a, b),
    ]);
    expect(comparison).toMatchObject({
      files: [{ file: 'load.ktr', a: [sha256(loading(1, 2))], b: [sha256(loading(1, 2, 3))] }],
      parameters: expect.arrayContaining([{ name: 'DAY', a: '1', b: '2' }]),
      steps: [{ file: 'load.ktr', step: 'rows', a: { written: 2 }, b: { written: 3 } }],
    });
    expect(stdout).toMatch(/^load\.ktr +\w{12} +\w{12} +changed$[^]*^DAY +1 +2$[^]*rows +2 +3 .* written 2 -> 3$/m);
    expect(stdout + JSON.stringify(comparison)).not.toContain('hush');
  });

  test('takes runs of format 1, and does not call their files the same', async () => {
    const cwd = scratch();
    const database = new DatabaseSync(path.join(cwd, 'h.db'));
    database.exec(readFileSync(new URL('support/history-1.sql', import.meta.url), 'utf8'));
    database.close();
    const compare = (...runs) => samovar(cwd, 'history', '--history', 'h.db', '--compare', ...runs);
    const [known, unknown] = await Promise.all([compare('1111', '2222'), compare('1111', '3333')]);
    expect(known.stdout).toMatch(/has no hashes[^]*2024-01-01 +-$[^]*a\.ktr \/ rows +2 +- .*ran only in A/m);
    expect(unknown).toMatchObject({ code: 2, stderr: expect.stringContaining('"3333"') });
  });
});

describe('the bottleneck', () => {
  const database = useDatabases('postgresql');
  const sleep = 'SELECT pg_sleep(0.8)::text AS slept';
  const query = (name, sql) => ({ name, type: 'TableInput', connection: 'db', sql });
  const write = { name: 'write', type: 'TableOutput', connection: 'db', table: 't', commit: 10, specify_fields: true };
  const writeIds = { ...write, fields: { field: { column_name: 'id', stream_name: 'id' } } };
  const ids = grid('rows', ['id:Integer'], [[1]]);
  const files = {
    'a query': ktr([query('slow', sleep), { name: 'end', type: 'Dummy' }]),
    'SQL that runs before any row': ktr([ids, { name: 'slow', type: 'ExecSQL', connection: 'db', sql: sleep }], {
      hops: [],
    }),
    'a query that holds up a shared connection': ktr([query('slow', sleep), ids, writeIds], {
      hops: [['rows', 'write']],
      info: { unique_connections: true },
    }),
    'a query in a transformation that a step runs': ktr([
      ids,
      { name: 'execute', type: 'TransExecutor', filename: '${Internal.Entry.Current.Directory}/child.ktr' },
    ]),
  };

  test.each(Object.keys(files))('is the wait for the database in %s', async (name) => {
    const { url } = await database('CREATE TABLE t (id int)');
    const folder = scratch({ 'a.ktr': files[name], 'child.ktr': files['a query'] });
    const summary = runSummary(await run(path.join(folder, 'a.ktr'), { connections: { db: url } }));
    expect(summary).toMatch(/^Bottleneck: (.* \/ )?slow, .* waiting for the database\.$/m);
  });

  test('is not a query that waits for a slow step to take its rows', async () => {
    const { url } = await database();
    const delay = { name: 'slow', type: 'Delay', timeout: 200, scaletime: 'milliseconds' };
    const rows = query('read', "SELECT repeat('x', 2000000) AS text FROM generate_series(1, 6)");
    const folder = scratch({ 'a.ktr': ktr([rows, delay], { info: { size_rowset: 1 } }) });
    const summary = runSummary(await run(path.join(folder, 'a.ktr'), { connections: { db: url } }));
    expect(summary).toMatch(/^Bottleneck: slow, with \d+% of the steps' time\.$/m);
  });
});
