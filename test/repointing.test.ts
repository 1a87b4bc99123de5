import { readdirSync, rmSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { check, run } from '../src/index.js';
import { useDatabases } from './support/databases.js';
import { grid, kjb, ktr, scratch, xml } from './support/files.js';
import { command } from './support/run.js';
import { background, samovar, until } from './support/tasks.js';

// Opening an SQLite connection makes its file, so the files in the folder tell which databases were reached.
const sqlite = (name, database = 'live.db') => ({ name, type: 'SQLITE', database });
const query = (connection = 'db') => ({ name: 'read', type: 'TableInput', connection, sql: 'SELECT 1 AS n' });
const sql = (connection = 'db') => ({ name: `on ${connection}`, type: 'SQL', connection, sql: 'SELECT 1' });
const reader = ktr([query()], { connection: sqlite('db') });
const reached = (cwd) =>
  readdirSync(cwd, { recursive: true })
    .filter((name) => name.endsWith('.db') && !name.includes('.samovar'))
    .sort();

const project = (files = {}) =>
  scratch({ 'a.ktr': reader, 'a.kjb': kjb([{ name: 'load', type: 'TRANS', filename: 'a.ktr' }]), ...files });

/** Runs a command line, and gives its exit code, what it said and the databases that it reached. */
async function attempt(cwd, line, env = {}) {
  const [first, ...rest] = line.split(' ');
  const [program, ...args] = /^(pan|kitchen)$/.test(first) ? [first, ...rest] : ['samovar', first, ...rest];
  const { code, stdout, stderr } = await command(program, args, { cwd, env: { KETTLE_HOME: cwd, ...env } });
  return { code, said: stdout + stderr, reached: reached(cwd) };
}

const refused = (code, message) => ({ code, said: expect.stringMatching(message), reached: [] });
const repointed = { code: 0, said: expect.any(String), reached: ['test.db'] };
const tasks = 'tasks: { load: { file: a.kjb } }';
const day = '--from 2024-03-01 --to 2024-03-01';

describe('a connection on the command line', () => {
  test.each([
    ['run a.kjb --connection', 2],
    ['run load --connection', 2],
    [`backfill load ${day} --connection`, 1],
    ['check a.kjb --connection', 2],
    ['preview a.ktr --step read --connection', 2],
    ['test --init a.ktr --connection', 2],
    ['pan -file=a.ktr -connection', 8],
    ['kitchen -file=a.kjb --connection', 8],
  ])('takes effect, or stops the run if it is misspelt: %s', async (line, code) => {
    const cwd = project({ 'samovar.yaml': tasks });
    expect(await attempt(cwd, `${line} bd=sqlite:test.db`)).toEqual(refused(code, /no connection "bd".* are: db\./));
    expect(await attempt(cwd, `${line} DB=sqlite:test.db`)).toMatchObject({
      code: 0,
      reached: line.startsWith('check') ? [] : ['test.db'],
    });
  });

  test.each([
    ['--connection db=', /It is empty/],
    ['--connection db=localhost/test', /Write it as/],
    ['--connection db=mysql:/etl@host/test', /Write it as/],
    ['--connection db=unheard://host/test', /not supported/],
    ['--connection db=sqlite:${NAME}', /NAME is not set/],
    ['--connection db=mysql://${HOST}/test --var HOST=', /HOST is empty/],
    ['--connection db=sqlite:one.db --connection DB=sqlite:two.db', /two different URLs/],
    ['--connection first=sqlite:test.db db=sqlite:test.db', /looks like a connection/],
    ['--connection.db=sqlite:test.db', /Unknown argument/],
    ['--repository unheard', /no repository/],
  ])('stops the run before any other is opened: %s', async (options, message) => {
    const job = kjb([sql('first'), sql()], { connection: [sqlite('first'), sqlite('db')] });
    expect(await attempt(project({ 'a.kjb': job }), `run a.kjb ${options}`)).toEqual(refused(2, message));
  });

  const jsScript_script = "fireToDB('db', 'SELECT 1');";
  const script = { name: 'js', type: 'ScriptValueMod', jsScripts: { jsScript: { jsScript_type: 0, jsScript_script } } };
  test.each([
    ['shared.xml', ktr([query()]), { '.kettle/shared.xml': xml({ sharedobjects: { connection: sqlite('db') } }) }],
    [
      'JNDI',
      ktr([query()], { connection: { ...sqlite('db', 'source'), access: 'JNDI' } }),
      { 'simple-jndi/jdbc.properties': 'source/url=jdbc:sqlite:live.db' },
    ],
    ['a script', ktr([grid('in', ['id'], [['1']]), script]), {}],
    ['a template', ktr([{ name: 'inject', type: 'MetaInject', filename: 'a.ktr' }]), {}],
    ['an executor', ktr([grid('in', ['id'], [['1']]), { name: 'each', type: 'TransExecutor', filename: 'a.ktr' }]), {}],
  ])('is found in %s', async (_, main, files) => {
    const cwd = project({ 'main.ktr': main, ...files });
    expect(await attempt(cwd, 'run main.ktr --connection source=sqlite:test.db')).toEqual(refused(2, /are: db\./));
    expect(await attempt(cwd, 'run main.ktr --connection db=sqlite:test.db')).toEqual(repointed);
  });

  test('is found in a log table that a variable turns on', async () => {
    const cwd = project({ 'b.ktr': ktr([grid('in', ['id'], [['1']])]) });
    const logged = '--var KETTLE_TRANS_LOG_DB=audit --var KETTLE_TRANS_LOG_TABLE=t';
    expect((await attempt(cwd, `run b.ktr ${logged} --connection audit=sqlite:test.db`)).reached).toEqual(['test.db']);
  });
});

describe('where the children are known only during the run', () => {
  const choose = (child) => ({
    ...{ name: 'choose', type: 'SET_VARIABLES' },
    fields: { field: { variable_name: 'CHILD', variable_value: child, variable_type: 'CURRENT_JOB' } },
  });
  const load = { name: 'load', type: 'TRANS', filename: '${CHILD}' };
  const done = { name: 'done', type: 'SUCCESS' };

  test('a misspelt name stops the run at the first other connection, red hop or not', async () => {
    const hops = [
      ['Start', 'choose', 'always'],
      ['choose', 'load'],
      ['load', 'done', 'failure'],
    ];
    const cwd = project({ 'a.kjb': kjb([choose('a.ktr'), load, done], { hops }) });
    expect(await attempt(cwd, 'run a.kjb --connection bd=sqlite:test.db')).toEqual(refused(1, /"db" is not opened/));
  });

  test('a name that a file of the project has lets other connections open first', async () => {
    const job = kjb([sql('control'), choose('a.ktr'), load], { connection: sqlite('control', 'control.db') });
    const outcome = await attempt(project({ 'a.kjb': job }), 'run a.kjb --connection db=sqlite:test.db');
    expect(outcome).toMatchObject({ code: 0, reached: ['control.db', 'test.db'] });
  });

  test('a name that only a child elsewhere has takes effect there', async () => {
    const job = kjb([choose(path.join(project(), 'a.ktr')), load, sql('control')], {
      connection: sqlite('control', 'control.db'),
    });
    const outcome = await attempt(scratch({ 'a.kjb': job }), 'run a.kjb --connection db=sqlite:test.db');
    expect(outcome).toMatchObject({ code: 0, reached: ['control.db', 'test.db'] });
  });
});

describe('a samovar.yaml', () => {
  const top = 'connection: { db: "sqlite:test.db" }\n';

  test.each([
    'run a.kjb',
    'run a.kjb --retries 1',
    'preview a.ktr --step read',
    'pan -file=a.ktr',
    'kitchen /file:a.kjb',
  ])('applies to a file beside it, without the secrets of its other keys: %s', async (line) => {
    const yaml = `${top}smtp: smtp://etl:\${env:UNSET_PASSWORD}@host\n${tasks}`;
    const cwd = project({ 'samovar.yaml': yaml });
    const said = expect.stringMatching(/Using the settings of .*samovar\.yaml, which repoint "db"\./);
    expect(await attempt(cwd, line)).toEqual({ ...repointed, said });
  });

  test('applies from above a file, from the working folder and from --root, under either spelling', async () => {
    const cwd = scratch({ 'etl/samovar.yml': top, 'etl/daily/a.ktr': reader, 'other/a.ktr': reader });
    for (const [folder, line] of [
      ['', 'run etl/daily/a.ktr'],
      ['', 'run other/a.ktr --root etl'],
      ['etl', 'run ../other/a.ktr'],
    ]) {
      expect((await attempt(path.join(cwd, folder), line)).code).toBe(0);
      expect(reached(cwd)).toEqual(['etl/test.db']);
    }
  });

  test('applies to check, to a test and to the library', async () => {
    const allowing = 'file: a.ktr\nallow: { connections: [db] }\nexpect: { rows: { read: [[1]] } }';
    const cwd = scratch({ 'samovar.yaml': top, 'a.ktr': ktr([query()]), 'a.test.yaml': allowing });
    expect((await samovar(cwd, 'test')).code).toBe(0);
    expect((await check(cwd)).files[0].status).toBe('ready');
    expect([(await run(`${cwd}/a.ktr`)).ok, reached(cwd)]).toEqual([true, ['test.db']]);
  });

  test('is outranked by the command line, in any letter case', async () => {
    const cwd = project({
      'samovar.yaml':
        'connection: { db: "sqlite:top.db" }\ntasks: { load: { file: a.kjb, connection: { DB: "sqlite:own.db" } } }',
    });
    for (const what of ['a.kjb', 'load'])
      expect(await attempt(cwd, `run ${what} --connection db=sqlite:test.db`)).toEqual(repointed);
  });

  test("gives a task's env file the last word over a variable at the top", async () => {
    const cwd = project({
      'a.ktr': ktr([query()], { connection: sqlite('db', '${FOLDER}${FILE}') }),
      'top.env': 'FOLDER=./',
      'own.env': 'FILE=test.db',
      'samovar.yaml': 'env-file: top.env\nvar: { FILE: live.db }\ntasks: { load: { file: a.ktr, env-file: own.env } }',
    });
    expect(await attempt(cwd, 'run load')).toEqual(repointed);
  });

  test('may name at its top a connection that only another file has', async () => {
    const yaml = `connection: { db: "sqlite:test.db", other: "sqlite:\${OTHER}" }\n${tasks}`;
    const cwd = project({ 'samovar.yaml': yaml, 'more/b.ktr': ktr([query('other')]) });
    expect(await attempt(cwd, 'run load')).toEqual(repointed);
  });

  const own = (settings, file = 'a.ktr') => `tasks: { load: { file: ${file}, ${settings} } }`;
  const steered = (info = {}) => ({ 'a.ktr': ktr([query()], { connection: sqlite('db', '${FILE}'), info }) });
  test.each([
    [
      'run load',
      `connection: { bd: "sqlite:test.db" }\n${tasks}`,
      /no connection "bd", which .*samovar\.yaml names/,
      {},
    ],
    ['run load', own('connection: { bd: "sqlite:test.db" }'), /no connection "bd"/, {}],
    ['run a.ktr', 'connections: { db: "sqlite:test.db" }', /connections/, {}],
    ['run a.ktr', own('conection: { db: "sqlite:test.db" }'), /conection/, {}],
    ['run a.ktr', 'connection: { db: }', /It is empty/, {}],
    ['run a.ktr', 'connection: { db: "${env:UNSET_URL}" }', /UNSET_URL is not set/, {}],
    ['run a.ktr', top, /both samovar\.yaml and samovar\.yml/, { 'samovar.yml': top }],
    ['run a.ktr', top + own('connection: { db: "sqlite:own.db" }'), /task load runs .* connection "db"/, {}],
    ['run a.ktr', own('connection: { db: "sqlite:own.db" }', 'a.kjb'), /task load runs .* connection "db"/, {}],
    ['run a.ktr', own('var: { FILE: test.db }'), /task load runs .* variable FILE/, steered()],
    [
      'run a.ktr',
      'var: { FILE: test.db }',
      /declares a parameter of that name/,
      steered({ parameters: { parameter: { name: 'FILE', default_value: 'live.db' } } }),
    ],
    [
      'run load',
      top + own('', 'sub/a.ktr'),
      /different databases/,
      { 'sub/a.ktr': reader, 'sub/samovar.yaml': 'connection: { db: "sqlite:sub.db" }' },
    ],
  ])('stops %s if it says %s', async (line, yaml, message, files) => {
    expect(await attempt(project({ 'samovar.yaml': yaml, ...files }), line)).toEqual(refused(2, message));
  });

  test('lets a file run whose task has only settings that leave its connections alone', async () => {
    const cwd = project({ 'samovar.yaml': top + own('var: { DAY: today }, retries: 2') });
    expect(await attempt(cwd, 'run a.ktr')).toEqual(repointed);
  });

  test('applies to what a server runs for Carte', async () => {
    const cwd = project({
      'samovar.yaml': top,
      'sub/samovar.yaml': 'connection: { bd: "sqlite:b.db" }',
      'sub/a.ktr': reader,
    });
    const { output } = background(cwd, ['serve', '--port', '0'], { SAMOVAR_USER: 'ops', SAMOVAR_PASSWORD: 'x' });
    const [address] = await until(() => /http:\/\/[\d.:]+/.exec(output.stdout));
    const headers = { authorization: `Basic ${btoa('ops:x')}` };
    const execute = async (file) => (await fetch(`${address}/kettle/executeTrans?trans=${file}`, { headers })).text();
    expect([await execute('sub/a.ktr'), reached(cwd)]).toEqual([expect.stringContaining('no connection'), []]);
    expect([await execute('a.ktr'), reached(cwd)]).toEqual([expect.stringContaining('finished'), ['test.db']]);
  });
});

describe('pan and kitchen', () => {
  test.each([
    'pan -file=a.ktr /connection:db=sqlite:test.db',
    'pan -file=a.ktr -Connection=db=sqlite:${NAME} -var=NAME=test.db /var',
    'kitchen -file=a.kjb -param:BROKEN -connection=db=sqlite:test.db',
  ])('take %s', async (line) => expect(await attempt(project(), line)).toEqual(repointed));

  test.each([
    ['-connection', /needs a value/],
    ['-connection=db', /takes NAME=value/],
    ['-connections=db=sqlite:test.db', /looks like a connection/],
    ['-conn db=sqlite:test.db', /looks like a connection/],
    ['-env-file=missing.env', /missing\.env/],
    ['--retries 2', /does not work here/],
    ['-p A=b', /does not work here/],
  ])('refuse %s', async (options, message) => {
    expect(await attempt(project(), `kitchen -file=a.kjb ${options}`)).toEqual(refused(8, message));
  });
});

test.each([
  [{ connections: { bd: 'sqlite:test.db' } }, /no connection "bd"/],
  [{ connections: { db: undefined } }, /not a string/],
  [{ connections: new Map([['db', 'sqlite:test.db']]) }, /takes an object/],
  [{ connection: { db: 'sqlite:test.db' } }, /no option "connection"/],
])('the library refuses %o', async (options, message) => {
  const cwd = scratch();
  const file = `${scratch({ 'a.ktr': ktr([query()], { connection: sqlite('db', `${cwd}/live.db`) }) })}/a.ktr`;
  await expect(run(file, options)).rejects.toThrow(message);
  await expect(check(file, options)).rejects.toThrow(message);
  expect(reached(cwd)).toEqual([]);
});

test("a test's misspelt database does not leave it with a connection that it allows", async () => {
  const yaml = 'file: a.ktr\ndatabases: { bd: {} }\nallow: { connections: [db] }\nexpect: { rows: { read: [[1]] } }';
  expect(await attempt(project({ 'a.test.yaml': yaml }), 'test')).toEqual(refused(1, /no connection "bd"/));
});

describe('on servers', () => {
  const [postgres, mysql] = [useDatabases('postgresql'), useDatabases('mysql')];

  test("MySQL's preferred schema does not lead back to the live database", async () => {
    const [live, staging] = [await mysql('CREATE TABLE t (id INT)'), await mysql('CREATE TABLE t (id INT)')];
    const steps = [
      grid('in', ['id:Integer'], [[1]]),
      { name: 'out', type: 'TableOutput', connection: 'db', table: 't' },
    ];
    const cwd = scratch({ 'a.ktr': ktr(steps, { connection: live.connection({ PREFERRED_SCHEMA_NAME: live.name }) }) });
    await samovar(cwd, 'run', 'a.ktr', '--connection', `db=${staging.url}`);
    expect([await live.sql('SELECT id FROM t'), await staging.sql('SELECT id FROM t')]).toEqual([[], [['1']]]);
  });

  test('a worker adds its own connections, and the parts of a run hold a name as the run does', async () => {
    const { url } = await postgres();
    const sent = { name: 'load', type: 'TRANS', filename: '${Internal.Job.Name}${SET}', slave_server_name: 'far' };
    const field = { variable_name: 'SET', variable_value: '.ktr', variable_type: 'CURRENT_JOB' };
    const job = kjb([{ name: 'set', type: 'SET_VARIABLES', fields: { field } }, sent], { name: 'a' });
    const both = ktr([query(), { ...query('other'), name: 'other' }], {
      connection: [sqlite('db'), sqlite('other', 'other.db')],
      hops: [],
    });
    const cwd = scratch({
      'samovar.yaml': 'connection: { db: "sqlite:test.db" }',
      'sub/a.ktr': both,
      'sub/a.kjb': job,
    });
    const { output } = background(cwd, ['worker', '--queue', url]);
    await until(() => output.stdout.includes('Waiting for runs'));
    rmSync(`${cwd}/samovar.yaml`);
    const line = `run sub/a.kjb --queue ${url}`;
    expect(await attempt(cwd, `${line} --connection ohter=sqlite:x.db`)).toEqual(refused(1, /"other" is not opened/));
    expect(await attempt(cwd, line)).toMatchObject({ code: 0, reached: ['other.db', 'test.db'] });
  });
});
