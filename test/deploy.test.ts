// Runs the commands of the files in deploy/. `npm run test:deploy` also lints the files, and installs samovar as they do.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { promisify } from 'node:util';
import { DockerfileParser } from 'dockerfile-ast';
import { validate } from 'dockerfile-utils';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { contentOf, grid, ktr, scratch } from './support/files.js';
import { environmentUnder, fetchPrograms, findProgram } from './support/programs.js';
import { freePort } from './support/server-process.js';
import { historyOf, linesOf, scriptJob, until, waitingJob } from './support/tasks.js';

const checkout = path.resolve(import.meta.dirname, '..');
const deploy = path.join(checkout, 'deploy');
const isThorough = Boolean(process.env.SAMOVAR_TEST_DEPLOY);

const instructions = DockerfileParser.parse(contentOf(deploy, 'Dockerfile')).getInstructions();
const instructionsOf = (keyword) =>
  instructions.filter((each) => each.getKeyword() === keyword).map((each) => each.getArgumentsContent());
const wordsOf = (keyword) => JSON.parse(instructionsOf(keyword).at(-1).replace(/^CMD/, ''));
const cronJob = parse(contentOf(deploy, 'cronjob.yaml'));
const unitSetting = (key) => new RegExp(`^${key}=(.*)`, 'm').exec(contentOf(deploy, 'samovar.service'))[1];
const steps = parse(contentOf(deploy, 'pull-request.yaml')).jobs.review.steps;

/** As in a user's shell, with the `samovar` of a folder on the PATH. */
const environment = (more, bin = path.join(checkout, 'bin')) => ({
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^npm_(?!config_)|_prefix$/.test(name))),
  PATH: `${bin}:${process.env.PATH}`,
  ...more,
});

const run = ([program, ...args], cwd, env = environment()) =>
  promisify(execFile)(program, args, { cwd, env }).then(
    (output) => ({ code: 0, ...output }),
    (error) => error,
  );

/** Starts a server's command on a free port of the loopback address. `moved` does the same to another command. */
async function serve(words, cwd) {
  const port = await freePort();
  const moved = (given) => given.map((word) => word.replace('8080', String(port)).replace('0.0.0.0', '127.0.0.1'));
  const [program, ...args] = moved(words);
  const env = environment({ SAMOVAR_USER: 'ops', SAMOVAR_PASSWORD: 'correct horse' });
  const server = spawn(program, args, { cwd, env, stdio: ['ignore', 'pipe', 'ignore'] });
  const exited = once(server, 'exit');
  function stop() {
    server.kill();
    return exited;
  }
  onTestFinished(async () => void (await stop()));
  await once(server.stdout, 'data');
  return { moved, stop };
}

test("the image's health check passes while its server runs, without a login", async () => {
  const cwd = scratch();
  const { moved, stop } = await serve([...wordsOf('ENTRYPOINT'), ...wordsOf('CMD')], cwd);
  expect(await run(moved(wordsOf('HEALTHCHECK')), cwd)).toMatchObject({ code: 0 });
  await stop();
  expect(await run(moved(wordsOf('HEALTHCHECK')), cwd)).toMatchObject({ code: 1 });
});

test("the CronJob runs its task as the image's user, and samovar writes only to its volumes", async () => {
  const { containers, securityContext } = cronJob.spec.jobTemplate.spec.template.spec;
  expect(instructionsOf('USER')).toEqual([`${securityContext.runAsUser}:${securityContext.runAsGroup}`]);
  expect(securityContext.runAsUser).toBeGreaterThan(0);

  const files = {
    'a.kjb': scriptJob('exit $STATUS'),
    'samovar.yaml': 'tasks: { orders: { file: a.kjb, lock: true } }',
  };
  const cwd = scratch(files);
  const command = [...wordsOf('ENTRYPOINT'), ...containers[0].args];
  for (const code of [0, 1]) expect(await run(command, cwd, environment({ STATUS: code }))).toMatchObject({ code });
  const made = readdirSync(cwd).filter((name) => !(name in files));
  const mounts = containers[0].volumeMounts.map(({ mountPath }) => mountPath);
  expect(mounts).toEqual(['/tmp', ...made.map((name) => `${instructionsOf('WORKDIR').at(-1)}/${name}`)]);
});

test("the unit's server stops its run on SIGTERM, and exits with the status that the unit takes for success", async () => {
  const tasks = 'tasks: { wait: { file: a.kjb, schedule: "* * * * * ?" } }';
  const cwd = scratch({ 'a.kjb': waitingJob, 'samovar.yaml': tasks });
  const { stop } = await serve(unitSetting('ExecStart').split(' '), cwd);
  await until(() => linesOf(cwd, 'started').length);
  expect(await stop()).toEqual([Number(unitSetting('SuccessExitStatus')), null]);
  expect(await historyOf(cwd)).toMatchObject([{ task: 'wait', status: 'stopped' }]);
});

/** Runs a step of the workflow in the shell that GitHub gives it. */
const runStep = (name, cwd, env) => run(['bash', '-e', '-c', steps.find((step) => step.name === name).run], cwd, env);

test('the workflow passes a good change and shows it, and fails a bad one', async () => {
  const rows = (value) => ktr([grid('rows', ['a'], [[value]])]);
  const expecting = (value) => `file: a.ktr\nexpect: { rows: { rows: [[${value}]] } }`;
  const cwd = scratch({ 'a.ktr': rows('old'), 'a.test.yaml': expecting('old') });
  const summary = scratch();
  const env = environment({ GITHUB_STEP_SUMMARY: path.join(summary, 'out.txt') });
  async function review(changes) {
    for (const [name, content] of Object.entries(changes)) writeFileSync(path.join(cwd, name), content);
    const commit = 'git init -q; git add .; git -c user.name=a -c user.email=a@example.com commit -qm change';
    await run(['sh', '-c', commit], cwd);
    const ran = await Promise.all(['Check', 'Diff', 'Test'].map((name) => runStep(name, cwd, env)));
    return ran.map(({ code }) => code);
  }
  // The first commit has no base, so the diff cannot be made.
  expect(await review({})).toEqual([0, 1, 0]);
  expect(await review({ 'a.ktr': rows('new'), 'a.test.yaml': expecting('new') })).toEqual([0, 0, 0]);
  expect(contentOf(summary)).toMatch(/a\.ktr[^]*old[^]*new/);
  expect(await review({ 'a.ktr': rows('odd'), 'b.ktr': ktr([{ name: 'x', type: 'Unheard' }]) })).toEqual([1, 0, 1]);
});

describe.runIf(isThorough)('installing', { timeout: 600_000 }, () => {
  const expectWorking = async (prefix) => {
    const cwd = scratch({ 'a.ktr': ktr([grid('rows', ['a'], [['x']])]) });
    expect(await run([path.join(prefix, 'bin/samovar'), 'run', 'a.ktr'], cwd)).toMatchObject({ code: 0 });
  };

  test("the Dockerfile's build needs only the files that .dockerignore lets in", async () => {
    const build = scratch();
    const prefix = scratch();
    const admitted = [...contentOf(checkout, '.dockerignore').matchAll(/^!(.+)/gm)].map(([, name]) => name);
    for (const name of admitted.filter((each) => existsSync(path.join(checkout, each))))
      cpSync(path.join(checkout, name), path.join(build, name), { recursive: true });
    const script = instructionsOf('RUN')[0].replace(' /build', ` ${build}`).replace('/opt/samovar', prefix);
    expect(await run(['sh', '-c', script], build, environment({ PACKAGES: 'snappyjs@0.7.0' }))).toMatchObject({
      code: 0,
    });
    rmSync(build, { recursive: true });
    await expectWorking(prefix);
    expect(createRequire(path.join(prefix, 'lib/node_modules/samovar/dist/')).resolve('snappyjs')).toContain(prefix);
  });

  test("the workflow's first step installs from a git URL, and says if it has none", async () => {
    const prefix = scratch();
    const install = (url) =>
      runStep('Install', scratch(), environment({ SAMOVAR_PACKAGE: url, npm_config_prefix: prefix }));
    expect((await install('')).stderr).toContain('Set this variable');
    expect(await install(`git+file://${checkout}`)).toMatchObject({ code: 0 });
    await expectWorking(prefix);
  });
});

describe.runIf(isThorough)('linters', () => {
  beforeAll(() => fetchPrograms(['actionlint', 'kubectl', 'systemd-analyze']), 600_000);

  /** Runs a linter on a file of deploy/, after `from` has been replaced in it. */
  function lint(name, args, file, from = '', to = '') {
    const { emulator, file: program, root } = findProgram(name);
    const cwd = scratch({ [file]: contentOf(deploy, file).replace(from, to) });
    const env = environment({ KUBECONFIG: '/dev/null', ...(emulator.length ? {} : environmentUnder(root)) });
    return run([...emulator, program, ...args, `./${file}`], cwd, env);
  }

  test('the Dockerfile', () => {
    expect(validate(contentOf(deploy, 'Dockerfile'))).toEqual([]);
    expect(validate(contentOf(deploy, 'Dockerfile').replace('--start-period', '--start'))).not.toEqual([]);
  });

  // Without a cluster, kubectl can still read the file into its own types, which drops any field that they lack.
  test('the CronJob', async () => {
    const args = ['set', 'serviceaccount', '--local', '--output=json', 'cronjob', '--filename'];
    const read = async (...change) => JSON.parse((await lint('kubectl', args, 'cronjob.yaml', ...change)).stdout);
    expect(await read()).toMatchObject(cronJob);
    expect((await read('timeZone', 'timezone')).spec).not.toHaveProperty('timezone');
  });

  test('the unit', async () => {
    const verify = (...change) => lint('systemd-analyze', ['verify', '--man=no'], 'samovar.service', ...change);
    expect(await verify()).toEqual({ code: 0, stdout: '', stderr: '' });
    expect((await verify('=mixed', '=mix')).stderr).toContain('mix');
  });

  test('the workflow', async () => {
    expect(await lint('actionlint', [], 'pull-request.yaml')).toMatchObject({ code: 0, stdout: '' });
    expect(await lint('actionlint', [], 'pull-request.yaml', 'steps.install', 'steps.other')).toMatchObject({
      code: 1,
    });
  });
});
