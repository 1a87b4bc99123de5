import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { useDatabases } from './support/databases.js';
import { grid, kjb, ktr, scratch } from './support/files.js';
import {
  background,
  declaring,
  historyOf,
  linesOf,
  samovar,
  scriptJob,
  shell,
  until,
  waitingJob,
} from './support/tasks.js';

const month = Array.from({ length: 30 }, (_, i) => `2024-04-${String(i + 1).padStart(2, '0')}`);
const backfill = ['backfill', 'load', '--from', month[0], '--to', month[29], '--parallel', '6'];

describe('workers', { timeout: 240_000 }, () => {
  const postgres = useDatabases('postgresql');

  /** A folder with the files and tasks, and two workers that serve it. */
  async function cluster(files, tasks) {
    const { url } = await postgres();
    const root = scratch({ ...files, 'samovar.yaml': JSON.stringify({ queue: url, history: url, tasks }) });
    const workers = [0, 1].map((i) => background(root, ['worker', '--lease', '8'], { WORKER: String(i) }));
    await until(() => workers.every(({ output }) => output.stdout.includes('Waiting for runs')));
    const runsOf = ({ output }) => output.stdout.split(' - Running ').length - 1;
    return { root, workers, runsOf };
  }

  test('finish a backfill between them, each day once', async () => {
    const files = { 'a.kjb': scriptJob('echo ${BUSINESS_DATE} >> days') };
    const { root, workers, runsOf } = await cluster(files, { load: { file: 'a.kjb' } });
    expect((await samovar(root, ...backfill)).code).toBe(0);
    expect(linesOf(root, 'days').sort()).toEqual(month);
    expect(workers.map((worker) => runsOf(worker) > 0)).toEqual([true, true]);
  });

  test('refuse a file outside their root', async () => {
    const file = path.join(scratch({ 'a.kjb': scriptJob('echo ran >> ran') }), 'a.kjb');
    const { root } = await cluster({}, { load: { file } });
    const refusal = { code: 2, stderr: expect.stringContaining('outside the root') };
    expect(await samovar(root, 'run', 'load')).toMatchObject(refusal);
  });

  test('lose no day when one is killed, if the task allows retries', async () => {
    // The first attempt at one day tells which worker has it, and hangs.
    const hang = 'test ${BUSINESS_DATE} = 2024-04-05 && mkdir hung && echo $WORKER > worker && sleep 600';
    const files = { 'a.kjb': scriptJob(`${hang}; echo \${BUSINESS_DATE} >> days`) };
    const { root, workers } = await cluster(files, { load: { file: 'a.kjb', retries: 1, 'retry-delay': 0 } });
    const done = samovar(root, ...backfill);
    workers[await until(() => linesOf(root, 'worker')[0])].child.kill('SIGKILL');
    expect((await done).code).toBe(0);
    expect([...new Set(linesOf(root, 'days'))].sort()).toEqual(month);
    const attempts = (await historyOf(root, '--limit', '99')).filter(({ businessDate }) => businessDate === month[4]);
    expect(attempts.map(({ status }) => status)).toEqual(['succeeded', 'failed']);
  });

  test('fail, and do not repeat, a run without retries whose worker dies; and stop one when asked', async () => {
    const { root, workers, runsOf } = await cluster({ 'a.kjb': waitingJob }, { load: { file: 'a.kjb' } });
    const done = samovar(root, 'run', 'load');
    await until(() => linesOf(root, 'started').length);
    workers.find(runsOf).child.kill('SIGKILL');
    expect(await done).toMatchObject({ code: 1, stdout: expect.stringMatching(/worker \S+ was lost/) });
    expect(linesOf(root, 'started')).toHaveLength(1);

    const second = background(root, ['run', 'load']);
    await until(() => linesOf(root, 'started').length === 2);
    second.child.kill();
    await second.done;
    expect((await historyOf(root)).map(({ status }) => status)).toEqual(['stopped', 'failed']);
  });

  test('take entries for a slave server, rows, branches and partitions, and give back what they made', async () => {
    const child = (name, type, more = {}) => ({
      name,
      type,
      filename: `\${Internal.Entry.Current.Directory}/${name}`,
      ...more,
    });
    const partitioning = { method: 'ModPartitioner', schema_name: 'regions', field_name: 'region' };
    const files = {
      'list.ktr': ktr([
        grid(
          'ids',
          ['id:Integer', 'price:BigNumber'],
          [
            ['9007199254740993', '1.5'],
            ['2', '2'],
          ],
        ),
        { name: 'result', type: 'RowsToResult' },
      ]),
      'each.kjb': kjb([shell('echo ${ID} >> rows')], declaring('ID')),
      'set.ktr': ktr([
        grid('value', ['a'], [['from afar']]),
        {
          name: 'set',
          type: 'SetVariable',
          fields: { field: { field_name: 'a', variable_name: 'A', variable_type: 'PARENT_JOB' } },
        },
      ]),
      'extract.ktr': ktr(
        [
          {
            name: 'region',
            type: 'GetVariable',
            partitioning,
            fields: { field: { name: 'region', variable: '${Internal.Step.Partition.ID}', length: 0 } },
          },
          {
            name: 'write',
            type: 'TextFileOutput',
            partitioning,
            format: 'UNIX',
            file: { name: 'part', haspartno: true },
          },
        ],
        {
          info: {
            partitionschemas: { partitionschema: { name: 'regions', partition: [{ id: 'north' }, { id: 'south' }] } },
          },
        },
      ),
      'main.kjb': kjb([
        child('list', 'TRANS', { slave_server_name: 'far' }),
        child('each', 'JOB', { exec_per_row: true, parameters: { parameter: { name: 'ID', stream_name: 'id' } } }),
        child('extract', 'TRANS', { parallel: true }),
        child('set', 'TRANS'),
        shell('echo ${A} >> variable'),
      ]),
    };
    const tasks = { load: { file: 'main.kjb', spread: ['rows', 'branches', 'partitions'] } };
    const { root, workers, runsOf } = await cluster(files, tasks);
    const { code, stdout, stderr } = await samovar(root, 'run', 'load', '--json');
    expect(code, stderr).toBe(0);
    expect(linesOf(root, 'rows').sort()).toEqual(['2', '9007199254740993']);
    expect(linesOf(root, 'variable')).toEqual(['from afar']);
    expect([linesOf(root, 'part_north'), linesOf(root, 'part_south')]).toEqual([['north'], ['south']]);
    expect(JSON.parse(stdout).steps.find(({ step }) => step === 'write')).toMatchObject({ output: 2 });
    expect(stderr).toContain('write.1 - Finished processing');
    expect(runsOf(workers[0]) + runsOf(workers[1]), stderr).toBe(7);

    writeFileSync(
      path.join(root, 'list.ktr'),
      ktr([grid('ids', ['a'], [['x']]), { name: 'guard', type: 'Abort', abort_option: 'ABORT_WITH_ERROR' }]),
    );
    expect(JSON.parse((await samovar(root, 'run', 'load', '--json')).stdout).failure.step).toBe('guard');
    expect(await samovar(root, 'run', 'main.kjb')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('slave server'),
    });
  });
});
