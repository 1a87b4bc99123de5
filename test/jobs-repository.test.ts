import { readdirSync, writeFileSync } from 'node:fs';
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

test('an export of a file repository can be unpacked again', async () => {
  const exporting = (name, export_type, targetfilename) => ({
    name,
    type: 'EXPORT_REPOSITORY',
    repositoryname: 'sales',
    export_type,
    targetfilename,
    createfolder: true,
  });
  const repository = { id: 'KettleFileRepository', name: 'sales', base_directory: 'files' };
  const cwd = scratch({
    '.kettle/repositories.xml': xml({ repositories: { repository } }),
    'files/a/b/load.ktr': ktr([], { info: { name: 'load', directory: '/moved' } }),
    'files/nightly.kjb': kjb([], { name: 'nightly', directory: null }),
    'main.kjb': kjb([exporting('all', 'export_all', 'out/all.xml'), exporting('each', 'export_by_folder', 'each')]),
  });
  expect((await command('kitchen', ['-file=main.kjb'], { cwd, env: { KETTLE_HOME: cwd } })).code).toBe(0);
  await command('samovar', ['unpack', 'out/all.xml', 'copy'], { cwd });
  expect(readdirSync(path.join(cwd, 'copy'), { recursive: true }).sort()).toEqual([
    'a',
    'a/b',
    'a/b/load.ktr',
    'nightly.kjb',
  ]);
  expect(readdirSync(path.join(cwd, 'each'))).toEqual(['a.xml']);
  expect(contentOf(cwd, 'each/a.xml')).not.toContain('nightly');
});
