import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { kjb, scratch, xml } from './support/files.js';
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
