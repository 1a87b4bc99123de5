// The calls are those of airflow-pentaho-plugin 1.2.3.
import { execFile } from 'node:child_process';
import path from 'node:path';
import { promisify } from 'node:util';
import { XMLParser } from 'fast-xml-parser';
import { describe, expect, test } from 'vitest';
import { grid, kjb, ktr, scratch, xml } from './support/files.js';
import { background, declaring, linesOf, shell, until } from './support/tasks.js';

const bin = path.resolve(import.meta.dirname, '../bin');

/** A job that needs its repository: it asks for that by name, and finds a transformation in it. */
const nightly = kjb(
  [
    { name: 'connected', type: 'CONNECTED_TO_REPOSITORY', isspecificrep: true, repname: 'Default' },
    { name: 'rows', type: 'TRANS', specification_method: 'rep_name', directory: '/shared', transname: 'rows' },
    shell('echo ${DAY} >> $OUT/days'),
  ],
  declaring('DAY'),
);
const listing = (id, base_directory = '') =>
  xml({ repositories: { repository: { id, name: 'Default', base_directory } } });
const project = (files = {}) =>
  scratch({
    'repo/home/bi/nightly.kjb': nightly,
    'repo/shared/rows.ktr': ktr([grid('rows', ['a'], [['x']])]),
    ...files,
  });

describe('PanOperator and KitchenOperator', () => {
  /** The plugin runs one line with bash, in a temporary folder. What is not set is sent as "None". */
  async function operate(root, tool, given, env = {}) {
    const options = { rep: 'Default', user: 'admin', pass: 'None', dir: 'None', ...given };
    const fixed = '-level=Basic -logfile=/dev/stdout -safemode=false -maxloglines=0 -maxlogtimeout=0 -param:DAY=monday';
    const line = [`${bin}/${tool}.sh`, ...Object.entries(options).map(([key, value]) => `-${key}=${value}`), fixed];
    const settings = { cwd: scratch(), env: { ...process.env, KETTLE_HOME: root, OUT: root, ...env } };
    return promisify(execFile)('bash', ['-c', line.join(' ')], settings).then(
      () => ({ code: 0 }),
      (error) => error,
    );
  }
  const job = { dir: '/home/bi', job: 'nightly' };

  test.each([
    ['no repositories.xml', {}],
    ['a database repository of that name', { '.kettle/repositories.xml': listing('KettleDatabaseRepository') }],
  ])('SAMOVAR_REPOSITORY takes the name, with %s', async (_, files) => {
    const root = project(files);
    expect((await operate(root, 'kitchen', job)).code).toBe(7);
    const env = { SAMOVAR_REPOSITORY: path.join(root, 'repo') };
    expect(await operate(root, 'kitchen', job, env)).toMatchObject({ code: 0 });
    expect(linesOf(root, 'days')).toEqual(['monday']);
  });

  test('so do -repository and the samovar.yaml of -root', async () => {
    const root = project({ 'samovar.yaml': 'repository: repo' });
    const rows = { dir: '/shared', trans: 'rows' };
    expect(await operate(root, 'pan', { ...rows, root })).toMatchObject({ code: 0 });
    expect(await operate(root, 'pan', { ...rows, repository: `${root}/repo` })).toMatchObject({ code: 0 });
    expect(await operate(root, 'pan', { ...rows, repository: `${root}/gone` })).toMatchObject({
      code: 8,
      stderr: expect.stringContaining('There is no repository at'),
    });
  });

  test('a file repository of repositories.xml comes before SAMOVAR_REPOSITORY', async () => {
    const root = project();
    const home = scratch({ '.kettle/repositories.xml': listing('KettleFileRepository', `file://${root}/repo`) });
    const env = { KETTLE_HOME: home, SAMOVAR_REPOSITORY: home };
    expect(await operate(root, 'kitchen', job, env)).toMatchObject({ code: 0 });
  });

  test('a file needs no repository', async () => {
    const root = project();
    const given = { trans: 'None', file: `${root}/repo/shared/rows.ktr`, norep: true };
    expect(await operate(root, 'pan', given)).toMatchObject({ code: 0 });
  });
});

test('the Carte operators find paths in the named repository, and files under the root', async () => {
  const root = project();
  const home = scratch({
    '.kettle/repositories.xml': listing('KettleFileRepository', `${root}/repo`),
    'outside.ktr': ktr([grid('rows', ['a'], [['x']])]),
  });
  const env = { SAMOVAR_USER: 'cluster', SAMOVAR_PASSWORD: 'correct horse', KETTLE_HOME: home, OUT: root };
  const { output } = background(root, ['serve', '--port', '0'], env);
  const [url] = await until(() => /http:\/\/127\.0\.0\.1:\d+/.exec(output.stdout));
  async function call(name, query) {
    const headers = { authorization: `Basic ${btoa('cluster:correct horse')}` };
    const search = new URLSearchParams({ rep: 'Default', user: 'admin', pass: 'password', level: 'Basic', ...query });
    const response = await fetch(`${url}/kettle/${name}/?${search}`, { headers });
    return { status: response.status, ...new XMLParser({ parseTagValue: false }).parse(await response.text()) };
  }

  const { id } = (await call('executeJob', { job: '/home/bi/nightly', DAY: 'monday' })).webresult;
  const ended = await until(async () => {
    const { jobstatus } = await call('jobStatus', { name: 'nightly', id });
    return jobstatus.status_desc.startsWith('Finished') && jobstatus;
  });
  expect(ended).toMatchObject({ status_desc: 'Finished', error_desc: '' });
  expect(linesOf(root, 'days')).toEqual(['monday']);
  for (const trans of ['/repo/shared/rows', `${root}/repo/shared/rows.ktr`])
    expect((await call('executeTrans', { trans })).status).toBe(200);
  for (const trans of [`${home}/outside.ktr`, `../${path.basename(home)}/outside`, 'a\0'])
    expect((await call('executeTrans', { trans })).status).toBe(404);
});
