import { chmodSync, existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { RunLog } from '../src/tools/beside/run-log.js';
import { databaseNamedIn, escapeIn, onlyReads } from '../src/tools/beside/sql.js';
import { databaseKinds, useDatabases } from './support/databases.js';
import { contentOf, grid, kjb, ktr, scratch, xml } from './support/files.js';
import { command } from './support/run.js';

const bin = path.resolve(import.meta.dirname, '../bin');

/**
 * A PDI folder whose scripts are samovar's own. As PDI's do, they run in that folder. `edit` is a sed program that changes
 * the files first, which makes this Kettle differ.
 */
function pdiFolder(edit = '') {
  const script = (name) =>
    [
      '#!/bin/sh',
      'cd "$(dirname "$0")"',
      'echo "$@ $PENTAHO_DI_JAVA_OPTIONS $OPT" > command-line',
      edit && `sed -i '${edit}' "$(dirname "\${1#/file:}")"/*.k??`,
      `exec ${bin}/${name} "$@"`,
    ].join('\n');
  const folder = scratch({ 'pan.sh': script('pan.sh'), 'kitchen.sh': script('kitchen.sh') });
  for (const name of ['pan.sh', 'kitchen.sh']) chmodSync(path.join(folder, name), 0o755);
  return folder;
}

async function beside(folder, args, { pdi = pdiFolder(), env = {} } = {}) {
  const temporary = scratch();
  const outcome = await command('samovar', ['run', ...args, '--beside', pdi], {
    cwd: folder,
    env: { TMPDIR: temporary, KETTLE_HOME: folder, ...env },
  });
  const report = args.includes('--json') && outcome.stdout ? JSON.parse(outcome.stdout) : undefined;
  return { ...outcome, report, left: readdirSync(temporary, { recursive: true }), temporary };
}

const people = grid(
  'people',
  ['id:Integer', 'name'],
  [
    [1, 'Ann'],
    [2, 'Bob'],
  ],
);
const output = (name, file = {}, rest = {}) => ({
  name: 'write',
  type: 'TextFileOutput',
  separator: ';',
  format: 'UNIX',
  create_parent_folder: true,
  file: { name, extention: 'txt', ...file },
  ...rest,
});
const runs = (name, filename, parameter = []) => ({
  name,
  type: 'TRANS',
  filename,
  parameters: { pass_all_parameters: true, parameter },
});
const HERE = '${Internal.Entry.Current.Directory}';

describe('files', () => {
  test('a job writes, moves and deletes only copies, wherever its paths come from', async () => {
    const outside = scratch({ 'log.txt': 'old\n', 'in/a.csv': 'a', 'stale.txt': 'x' });
    const folder = scratch({
      '.kettle/kettle.properties': `OUT=${outside}`,
      'etl/settings.properties': 'NAME=report',
      'etl/load.ktr': ktr([people, output('${TARGET}', { append: true })], {
        info: { parameters: { parameter: { name: 'TARGET' } } },
      }),
      'etl/main.kjb': kjb([
        { name: 'settings', type: 'SET_VARIABLES', filename: `${HERE}/settings.properties` },
        runs('append', `${HERE}/load.ktr`, { name: 'TARGET', value: 'file://${OUT}/log' }),
        runs('relative', `${HERE}/load.ktr`, { name: 'TARGET', value: 'out/${NAME}' }),
        runs('mapped', `${HERE}/load.ktr`, { name: 'TARGET', value: 'C:\\data\\x' }),
        runs('linked', `${HERE}/load.ktr`, { name: 'TARGET', value: `${HERE}/link/log` }),
        { name: 'is there', type: 'FILE_EXISTS', filename: 'out/report.txt' },
        { name: 'delete', type: 'DELETE_FILE', filename: '${OUT}/stale.txt', fail_if_file_not_exists: true },
        {
          name: 'move',
          type: 'MOVE_FILES',
          create_destination_folder: true,
          fields: { field: { source_filefolder: '${OUT}/in', destination_filefolder: '${OUT}/done' } },
        },
      ]),
    });
    symlinkSync(outside, path.join(folder, 'etl/link'));
    const { code, report, left } = await beside(folder, ['etl/main.kjb', '--json', '--map-path', 'C:\\data=mapped']);

    expect(report).toMatchObject({ ok: true, counters: [], runs: { kettle: { exitCode: 0, steps: 2, entries: 8 } } });
    expect(report.files.map(({ file }) => file)).toEqual(
      expect.arrayContaining([
        ...['log.txt', 'stale.txt', 'in/a.csv', 'done/a.csv'].map((name) => path.join(outside, name)),
        ...['out/report.txt', 'mapped/x.txt', 'etl/link/log.txt'].map((name) => path.join(folder, name)),
      ]),
    );
    expect(readdirSync(outside, { recursive: true }).sort()).toEqual(['in', 'in/a.csv', 'log.txt', 'stale.txt']);
    expect(contentOf(outside, 'log.txt')).toBe('old\n');
    expect(readdirSync(folder).sort()).toEqual(['.kettle', 'etl']);
    expect([code, left]).toEqual([0, []]);
  });

  test('it names the line and the counters that differ, and keeps both outputs', async () => {
    const filter = { leftvalue: 'name', function: '<>', value: { type: 'String', text: 'nobody' } };
    const folder = scratch({
      'main.ktr': ktr([people, { name: 'keep', type: 'FilterRows', compare: { condition: filter } }, output('out')]),
    });
    const { code, stdout, left } = await beside(folder, ['main.ktr'], { pdi: pdiFolder('s/nobody/Ann/') });
    expect(stdout).toMatch(/The file out.txt differs.\n +Kettle, line 1 +2;Bob\\n\n +samovar, line 1 +1;Ann\\n\n/);
    expect(stdout).toMatch(/keep +written +1 +2\n/);
    expect(left.filter((name) => /\.\w+$/.test(name)).map((name) => path.basename(name))).toEqual(
      expect.arrayContaining(['kettle.log', 'samovar.log', 'out.txt']),
    );
    expect(left.join()).not.toMatch(/\.ktr|kettle\.properties/);
    expect(code).toBe(1);
  });

  test('archives and workbooks are compared by what they hold, and names by all but their time', async () => {
    const steps = [
      { ...people, distribute: false },
      output('zipped', { add_time: true }, { compression: 'Zip' }),
      { ...output('packed', { extention: 'gz' }, { compression: 'GZip' }), name: 'gzip' },
      { name: 'book', type: 'TypeExitExcelWriterStep', file: { name: 'book', extention: 'xlsx', sheetname: 'S' } },
    ];
    const hops = steps.slice(1).map(({ name }) => ['people', name]);
    const folder = scratch({ 'main.ktr': ktr(steps, { hops }) });
    const { report } = await beside(folder, ['main.ktr', '--json'], { pdi: pdiFolder('s/Bob/Zoë/') });
    const outputs = report.files.filter(({ file }) => !file.endsWith('.ktr'));
    expect(outputs.map(({ line }) => [line?.kettle, line?.samovar])).toEqual([
      ['S!2: 2, "Zoë"', 'S!2: 2, "Bob"'],
      ['2;Zoë\n', '2;Bob\n'],
      ['2;Zoë\n', '2;Bob\n'],
    ]);
  });

  test('two runs that fail are no success', async () => {
    const folder = scratch({ 'main.kjb': kjb([{ name: 'stop', type: 'ABORT' }]) });
    const { code, stdout } = await beside(folder, ['main.kjb']);
    expect([code, stdout]).toEqual([1, expect.stringContaining('Both runs failed in the same way')]);
  });
});

test('it lists all that could reach a real target, and starts nothing', async () => {
  const script = (name, code) => ({ name, type: 'EVAL', script: code });
  const setsDay = { name: 'set', type: 'SetVariable', fields: { field: { field_name: 'name', variable_name: 'DAY' } } };
  const connection = { name: 'dw', type: 'POSTGRESQL', server: '127.0.0.1', port: 1, database: 'dw' };
  const folder = scratch({
    'day.ktr': ktr([people, setsDay]),
    'load.ktr': ktr(
      [
        { name: 'query', type: 'TableInput', connection: 'dw', sql: 'DELETE FROM t RETURNING *' },
        { name: 'store', type: 'TableOutput', connection: 'dw', table: 't' },
        { ...output('x'), name: 'by field', fileNameInField: true, fileNameField: 'name' },
        { ...output('out/${DAY}'), name: 'by variable' },
        { ...output('sftp://127.0.0.1:1/out'), name: 'remote' },
        { name: 'java', type: 'JavaFilter', condition: 'new java.io.File("x").delete()' },
      ],
      { connection, info: { log: { 'trans-log-table': { connection: 'dw', table: 'log' } } } },
    ),
    'main.kjb': kjb(
      [
        runs('day', `${HERE}/day.ktr`),
        runs('load', `${HERE}/load.ktr`),
        runs('unknown', `${HERE}/\${DAY}.ktr`),
        { ...runs('elsewhere', `${HERE}/day.ktr`), run_configuration: '${WHERE}' },
        { name: 'shell', type: 'SHELL', insertScript: true, script: 'touch ran' },
        { name: 'mail', type: 'MAIL', server: '127.0.0.1', port: 1 },
        script('harmless', '// deleteFile\nnew java.text.SimpleDateFormat("yyyy") != null'),
        script('writes', 'new Packages.java.io.FileWriter("x"); true'),
      ],
      { parameters: { parameter: { name: 'DAY', default_value: 'today' } } },
    ),
  });
  const pdi = pdiFolder();
  const { code, stderr, left } = await beside(folder, ['main.kjb'], { pdi });
  const causes = [...stderr.matchAll(/(\w+\.k\w\w):\d+(?: \[(.*?)\])?: (.*)/g)].map((match) =>
    match.slice(1).join(' | '),
  );
  expect(causes.sort()).toEqual([
    'load.ktr |  | A log table is written on the connection "dw", which has no test database.',
    'load.ktr | by field | Only the run knows which file it writes.',
    'load.ktr | by variable | A file that it writes depends on DAY, which is not known before the run.',
    'load.ktr | java | Its code uses java.io.File, so it may write anywhere.',
    'load.ktr | query | It may write on the connection "dw", which has no test database.',
    'load.ktr | remote | It writes sftp://127.0.0.1:1/out.txt. Map that to a local folder with --map-path.',
    'load.ktr | store | It may write on the connection "dw", which has no test database.',
    'main.kjb | elsewhere | Kettle may run it on the server "${WHERE}".',
    'main.kjb | mail | It reaches smtp://127.0.0.1.',
    'main.kjb | shell | It runs a program.',
    'main.kjb | unknown | The file that it runs depends on DAY, which is not known before the run.',
    'main.kjb | writes | Its code uses java.io.FileWriter, so it may write anywhere.',
  ]);
  expect([code, left, existsSync(path.join(pdi, 'command-line'))]).toEqual([2, [], false]);
});

test('an option of a trial does not start a real run', async () => {
  const folder = scratch({ 'main.ktr': ktr([people, output('out')]) });
  const { code } = await command('samovar', ['run', 'main.ktr', '--throwaway', 'dw'], { cwd: folder });
  expect([code, readdirSync(folder)]).toEqual([2, ['main.ktr']]);
});

test('an SQLite file is copied, and compared table by table', async () => {
  const example = path.resolve(import.meta.dirname, '../examples/order-sync');
  const args = [
    path.join(example, 'demo.kjb'),
    '--json',
    '-p',
    'ORDERS=9',
    '-p',
    'NEW_ORDERS=2',
    '-p',
    'CHANGED_ORDERS=1',
  ];
  const { report } = await beside(scratch(), args);
  expect(report.tables.map(({ table, comparison }) => [table, comparison.rows.b])).toEqual([
    ['demo_orders', 11],
    ['demo_dw_orders', 11],
    ['demo_sync_state', 1],
  ]);
  expect(report).toMatchObject({ ok: true, files: [] });
});

describe.each(databaseKinds)('on %s', (kind) => {
  const newDatabase = useDatabases(kind);
  const TABLE = 'CREATE TABLE people (id INT PRIMARY KEY, name VARCHAR(9), note VARCHAR(9));';
  const copy = (sql, rest = {}) =>
    ktr([
      { name: 'read', type: 'TableInput', connection: 'source', sql },
      { name: 'store', type: 'TableOutput', connection: 'dw', table: 'people', ...rest },
    ]);

  /** The source is a JNDI name, and the target is in shared.xml with its password in kettle.properties. */
  async function project(main) {
    const source = await newDatabase(`${TABLE} INSERT INTO people VALUES (1, 'Ann', ''), (2, 'Bob', '')`);
    const target = await newDatabase(TABLE);
    const { username, password, type } = source.connection();
    const connection = [
      { name: 'source', type, access: 'JNDI', database: 'shop' },
      target.connection({}, { name: 'dw', password: '${DW_PASSWORD}' }),
    ];
    const folder = scratch({
      '.kettle/shared.xml': xml({ sharedobjects: { connection } }),
      '.kettle/kettle.properties': `DW_PASSWORD=${password}`,
      'jndi/jdbc.properties': `shop/url=jdbc:${kind}://127.0.0.1:${source.port}/${source.name}\nshop/user=${username}\nshop/password=${password}`,
      'setup.sql': `${TABLE} INSERT INTO people VALUES (0, 'Old', '');`,
      'main.ktr': typeof main === 'string' ? main : main(target),
    });
    const env = { KETTLE_JNDI_ROOT: path.join(folder, 'jndi'), [`SAMOVAR_TEST_${kind.toUpperCase()}`]: source.url };
    return { source, target, folder, env };
  }

  test('throwaway databases take the writes, and are dropped', async () => {
    const { target, folder, env } = await project(
      copy("SELECT id, CONCAT(name, '!') AS name, '!' AS note FROM people"),
    );
    const pdi = pdiFolder('s/!/?/g');
    const args = ['main.ktr', '--throwaway', 'dw=setup.sql', '--ignore', 'people.note', '--var', 'API_TOKEN=hush-hush'];
    const { code, stdout, left, temporary } = await beside(folder, args, {
      pdi,
      env: { ...env, PENTAHO_DI_JAVA_OPTIONS: '-Xmx1g -DKEY_PASSWORD=hush-hush' },
    });
    expect(stdout).toMatch(
      /people of dw differs.\n.*Changed: 2.\n.*\n +1 +name +Ann\? +Ann!\n +2 +name +Bob\? +Bob!\n\n/,
    );
    expect(await target.sql('SELECT * FROM people')).toEqual([]);
    const databases = await target.sql(kind === 'mysql' ? 'SHOW DATABASES' : 'SELECT datname FROM pg_database');
    expect(databases.join()).not.toContain('samovar_test');
    expect(contentOf(pdi, 'command-line')).toMatch(/^\/file:\S+ \/level:Basic \/norep -Xmx1g\s*$/);
    const files = left.filter((name) => name.includes('.'));
    expect(files.map((name) => path.basename(name))).toEqual(['kettle.log', 'samovar.log']);
    for (const name of files) expect(readFileSync(path.join(temporary, name), 'utf8')).not.toContain('hush');
    expect(code).toBe(1);
  });

  test('two named databases do too, but not the real one', async () => {
    const { target, folder, env } = await project(copy('SELECT id, name FROM people'));
    const [a, b] = [await newDatabase(TABLE), await newDatabase(TABLE)];
    const given = (first) => ['main.ktr', '--kettle-db', `dw=${first.url}`, '--samovar-db', `dw=${b.url}`];
    expect((await beside(folder, given(target), { env })).stderr).toContain('one that the files themselves use');
    expect((await beside(folder, given(a), { env })).stdout).toContain('did the same: 0 files, 1 table');
    const counts = await Promise.all([a, b, target].map(({ sql }) => sql('SELECT COUNT(*) FROM people')));
    expect(counts.flat(2)).toEqual(['2', '2', '0']);
  });

  test('a connection that stays cannot write, even through a function', async () => {
    const { source, folder, env } = await project(copy('SELECT purge_all() AS id'));
    await source.sql(
      kind === 'mysql'
        ? 'CREATE FUNCTION purge_all() RETURNS INT BEGIN DELETE FROM people; RETURN 5; END'
        : "CREATE FUNCTION purge_all() RETURNS INT LANGUAGE SQL AS 'DELETE FROM people; SELECT 5'",
    );
    const { stdout } = await beside(folder, ['main.ktr', '--throwaway', 'dw=setup.sql'], { env });
    expect(stdout).toMatch(/first error of Kettle.*read.only/i);
    expect(await source.sql('SELECT COUNT(*) FROM people')).toEqual([['2']]);
  });

  if (kind === 'mysql') {
    test("a schema that is another of the server's databases is refused", async () => {
      const { target, folder, env } = await project(({ name }) => copy('SELECT 1 id', { schema: name }));
      const { code, stderr } = await beside(folder, ['main.ktr', '--throwaway', 'dw'], { env });
      expect([code, stderr]).toEqual([2, expect.stringContaining(`[store]: It names the database ${target.name},`)]);
    });
  }
});

test('SQL is judged by its words, and not by its texts or comments', () => {
  const reading = [
    "SELECT 'delete' FROM t -- update",
    'WITH a AS (SELECT 1) SELECT last_update FROM a',
    "SET NAMES 'utf8'",
  ];
  const writing = [
    'WITH a AS (DELETE FROM t) SELECT 1',
    "SELECT nextval('s')",
    'SELECT 1; DROP TABLE t',
    '${SQL}',
    'CALL p()',
  ];
  expect([reading.filter(onlyReads), writing.filter(onlyReads)]).toEqual([reading, []]);

  const escaping = [
    "COPY t TO '/x'",
    "SELECT 1 INTO OUTFILE '/x'",
    'SELECT 1; DROP DATABASE d',
    "ATTACH 'x' AS x",
    '${SQL}',
  ];
  const staying = ["INSERT INTO t VALUES ('drop database')", "DELETE FROM t WHERE day = '${DAY}'", "COPY t FROM '/x'"];
  expect([escaping.filter(escapeIn), staying.filter(escapeIn)]).toEqual([escaping, []]);

  const named = ['DELETE FROM `Shop`.t', 'USE shop', 'TRUNCATE ${DB}.t', 'UPDATE workshop.t SET t.shop = 1'];
  expect(named.map((sql) => databaseNamedIn(sql, ['shop']))).toEqual(['Shop', 'shop', '${DB}', undefined]);
});

test("counters and entries are read in each of Kettle's languages", () => {
  const log = new RunLog();
  for (const text of [
    'a - b.0 - Finished processing (I=1, O=2, R=3, W=4, U=5, E=6)',
    'a - b.1 - Fin exécution étape (Entrées=1, Sorties=0, Lues=0, Ecrites=0, Maj=0, Erreurs=0)',
    'job - Finished job entry [load [all]] (result=[true])',
    'job - 完成作业项[load [all]] (结果=[false])',
  ])
    log.read(`2024/02/29 10:00:00 - ${text}`);
  expect([...log.counters, ...log.entries]).toEqual([
    ['a - b', [2, 2, 3, 4, 5, 6]],
    ['job: load [all]', [2]],
  ]);
});
