import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { contentOf, kjb, ktr, scratch, xml } from './support/files.js';
import { command, run } from './support/run.js';

const asking = (name, repname) => ({ name, type: 'CONNECTED_TO_REPOSITORY', isspecificrep: true, repname });

test('a job without a repository is not connected to one', async () => {
  const { ok, log } = await run(kjb([{ name: 'ask', type: 'CONNECTED_TO_REPOSITORY' }]));
  expect([ok, log]).toEqual([false, expect.stringContaining('does not run with a repository')]);
});

test("a job can tell its repository's name", async () => {
  const home = scratch({
    '.kettle/kettle.properties': '',
    'files/main.kjb': kjb([asking('right', 'sales'), asking('wrong', 'hr')]),
  });
  const repository = { id: 'KettleFileRepository', name: 'sales', base_directory: path.join(home, 'files') };
  writeFileSync(path.join(home, '.kettle/repositories.xml'), xml({ repositories: { repository } }));
  const { code, stdout, stderr } = await command('kitchen', ['-rep=sales', '-dir=/', '-job=main'], {
    cwd: home,
    env: { KETTLE_HOME: home },
  });
  expect([code, stdout + stderr]).toEqual([1, expect.stringContaining('the repository "sales", not "hr"')]);
}, 30_000);

test('Get repository names lists transformations, then jobs, then subfolders', async () => {
  const names = {
    name: 'names',
    type: 'GetRepositoryNames',
    rownum: true,
    rownum_field: 'n',
    file: {
      directory: ['/etl', '/absent'],
      name_mask: ['l.*', ''],
      exclude_name_mask: ['.*old', ''],
      include_subfolders: [true, true],
    },
  };
  const out = {
    name: 'out',
    type: 'TextFileOutput',
    separator: ';',
    format: 'UNIX',
    file: { name: 'out', extention: 'txt' },
    fields: { field: ['n', 'object', 'directory', 'object_type', 'object_id'].map((name) => ({ name, format: '#' })) },
  };
  const files = ['etl/load.kjb', 'etl/load.ktr', 'etl/load_old.ktr', 'etl/other.ktr', 'etl/sub/lift.ktr', 'late.ktr'];
  const cwd = scratch({
    'main.ktr': ktr([names, out]),
    ...Object.fromEntries(files.map((name) => [`repo/${name}`, ''])),
  });
  const { stderr } = await command('samovar', ['run', 'main.ktr'], { cwd });
  expect(stderr).toContain('The run has no repository');
  await command('samovar', ['run', 'main.ktr', '--repository', 'repo'], { cwd });
  expect(contentOf(cwd).trim().split('\n')).toEqual([
    '1;/etl/load;/etl;transformation;/etl/load.ktr',
    '2;/etl/load;/etl;job;/etl/load.kjb',
    '3;/etl/sub/lift;/etl/sub;transformation;/etl/sub/lift.ktr',
  ]);
});
