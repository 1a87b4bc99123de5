import { expect, onTestFinished, test } from 'vitest';
import { startRedis } from './support/database-servers.js';
import { useDatabases } from './support/databases.js';
import { scratch } from './support/files.js';
import { background, historyOf, linesOf, samovar, scriptJob, until } from './support/tasks.js';

test('Redis carries a run, and nothing waits for it once it is gone', { timeout: 90_000 }, async () => {
  const { url, stop } = await startRedis();
  onTestFinished(() => void stop());
  const tasks = JSON.stringify({ queue: url, tasks: { load: { file: 'a.kjb' } } });
  const root = scratch({ 'a.kjb': scriptJob('echo ran >> ran'), 'samovar.yaml': tasks });
  const early = background(root, ['worker']);
  expect([(await samovar(root, 'run', 'load')).code, linesOf(root, 'ran')]).toEqual([0, ['ran']]);

  await stop();
  const [late, sender] = [background(root, ['worker']), background(root, ['run', 'load'])];
  await until(() => [early, late].every(({ output }) => (output.stdout + output.stderr).includes('ECONNREFUSED')));
  await until(async () => (await historyOf(root)).length === 2);
  for (const { child } of [early, late, sender]) child.kill();
  await until(() => [early, late, sender].every(({ child }) => child.exitCode !== null));
  expect(sender.output.stdout).toContain('ECONNREFUSED');
});

const postgres = useDatabases('postgresql');

test('a PostgreSQL queue and history work for a user who may create nothing, once they exist', async () => {
  const { url, sql } = await postgres("CREATE ROLE runner LOGIN PASSWORD 'other-word'");
  const tasks = JSON.stringify({ queue: '${env:QUEUE}', history: '${env:QUEUE}', tasks: { load: { file: 'a.kjb' } } });
  const root = scratch({ 'a.kjb': scriptJob('echo ran >> ran'), 'samovar.yaml': tasks });
  const owner = background(root, ['worker'], { QUEUE: url });
  await until(() => owner.output.stdout.includes('Waiting for runs'));
  owner.child.kill();
  await owner.done;
  await background(root, ['history'], { QUEUE: url }).done;
  await sql(`
    GRANT USAGE ON SCHEMA bullmq TO runner;
    GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA bullmq, public TO runner;
    GRANT USAGE ON ALL SEQUENCES IN SCHEMA bullmq TO runner`);

  const env = { QUEUE: url.replace(/\/\/.*@/, '//runner:other-word@') };
  background(root, ['worker'], env);
  const { code, stdout, stderr } = await background(root, ['run', 'load'], env).done;
  expect([code, linesOf(root, 'ran')], stdout + stderr).toEqual([0, ['ran']]);
});
