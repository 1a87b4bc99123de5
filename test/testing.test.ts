import { cpSync, existsSync, readdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { databaseKinds, useDatabases } from './support/databases.js';
import { contentOf, grid, kjb, ktr, scratch, xml } from './support/files.js';
import { command } from './support/run.js';

const samovar = (cwd, ...args) => command('samovar', args, { cwd });
const edit = (cwd, name, from, to) => writeFileSync(path.join(cwd, name), contentOf(cwd, name).replace(from, to));
const output = (name) => ({ name: 'write', type: 'TextFileOutput', format: 'UNIX', separator: ';', file: { name } });
const wide = grid(
  'in',
  ['id:Integer', 'code', 'amount:BigNumber', 'at:Timestamp'],
  [
    ['9007199254740993', '007', '0.10', '2024-02-29 01:02:03.000000004'],
    ['2', 'null', null, null],
  ],
);

function exampleCopy() {
  const cwd = scratch();
  cpSync(path.resolve(import.meta.dirname, '../examples/order-sync'), cwd, {
    recursive: true,
    filter: (file) => !file.endsWith('.db'),
  });
  return cwd;
}

describe('samovar test', () => {
  test('a changed constant in the example fails with the cell that differs, until it is accepted', async () => {
    const cwd = exampleCopy();
    edit(cwd, 'upsert.ktr', 'UNKNOWN', 'NONE');
    const { code, stdout } = await samovar(cwd, 'test', 'upsert.test.yaml', '--junit', 'junit.xml');
    expect(code).toBe(1);
    expect(stdout).toMatch(/2 +status +"UNKNOWN" +"NONE"/);
    expect(contentOf(cwd, 'junit.xml')).toMatch(/tests="1" failures="1"/);
    await samovar(cwd, 'test', 'upsert.test.yaml', '--update');
    expect(contentOf(cwd, 'upsert.test.yaml')).toMatch(/^# The cleaning[^]*- \[9007199254740993, SKU-8, NONE, 0]/);
    expect((await samovar(cwd, 'test', 'upsert.test.yaml', '--coverage')).stdout).toMatch(
      /upsert\.ktr +3\/4 +Changed orders\n\n1 passed, 0 failed/,
    );
  });

  test('--init writes a test that passes, with a snapshot that keeps types and digits', async () => {
    const cwd = scratch({ 'a.ktr': ktr([wide, { name: 'write', type: 'TableOutput', connection: 'db', table: 't' }]) });
    expect((await samovar(cwd, 'test', '--init', 'a.ktr')).code).toBe(0);
    expect(contentOf(cwd, 'a.snapshot.yaml')).toMatch(
      /^format: 2\n[^]*- \[9007199254740993, 007, 0\.10, 2024-02-29T01:02:03\.000000004Z]\n +- \[2, "null", null, null]/,
    );
    expect((await samovar(cwd, 'test')).stdout).toMatch(/1 passed/);
    edit(cwd, 'a.ktr', '000000004', '000000005');
    expect((await samovar(cwd, 'test')).stdout).toMatch(/1 +at +\S+004Z +\S+005Z/);
  });

  test('--init keeps the variables that the test needs, but no secret', async () => {
    const field = [{ name: 'region', variable: '${REGION}' }];
    const upload = {
      name: 'put',
      type: 'SFTPPut',
      servername: 'nowhere.invalid',
      password: '${LOGIN}',
      username: '${API_TOKEN}',
      sourceFileFieldName: 'region',
      remoteDirectoryFieldName: 'region',
    };
    const cwd = scratch({
      'a.ktr': ktr([{ name: 'in', type: 'GetVariable', fields: { field } }]),
      'b.ktr': ktr([{ name: 'in', type: 'GetVariable', fields: { field } }, upload]),
    });
    const given = ['REGION=${PART}-1', 'PART=north', 'UNUSED=x', 'LOGIN=hush', 'API_TOKEN=hush2'].flatMap((each) => [
      '--var',
      each,
    ]);
    for (const name of ['a', 'b']) {
      expect((await samovar(cwd, 'test', '--init', `${name}.ktr`, ...given)).code).toBe(0);
      expect(contentOf(cwd, `${name}.test.yaml`)).toMatch(/^variables:\n +REGION: \S+\n +PART: north\n\w/m);
      expect(contentOf(cwd, `${name}.test.yaml`) + contentOf(cwd, `${name}.snapshot.yaml`)).not.toContain('hush');
    }
    expect((await samovar(cwd, 'test')).stdout).toMatch(/2 passed/);
  });

  test('--init copes with a branch that is not taken, and with variables for a parent job', async () => {
    const set = { field: { field_name: 'id', variable_name: 'ID', variable_type: 'PARENT_JOB' } };
    const cwd = scratch({
      'a.kjb': kjb(
        [
          { name: 'fine', type: 'SUCCESS' },
          { name: 'repair', type: 'TRANS', filename: 'b.ktr' },
        ],
        {
          hops: [
            ['Start', 'fine', 'always'],
            ['fine', 'repair', 'failure'],
          ],
        },
      ),
      'b.ktr': ktr([
        grid('in', ['id'], [[1]]),
        { name: 'set', type: 'SetVariable', fields: set },
        { name: 'write', type: 'TableOutput', connection: 'db', table: 't' },
      ]),
    });
    for (const file of ['a.kjb', 'b.ktr'])
      expect((await samovar(cwd, 'test', '--init', file)).stdout).toMatch(/1 passed/);
    edit(cwd, 'a.test.yaml', '- write', '- wrote');
    expect((await samovar(cwd, 'test')).stdout).toMatch(/could run is named "wrote"/);
  });

  test('a snapshot of format 1 is read', async () => {
    const cwd = scratch({
      'a.ktr': ktr([grid('in', ['id:Integer'], [[1]])]),
      'a.test.yaml': 'file: a.ktr\nexpect: { rows: { in: snapshot } }',
      'a.snapshot.yaml': 'format: 1\nrows:\n  in:\n    fields: [{id: Integer}]\n    rows:\n      - [1]\n',
    });
    expect((await samovar(cwd, 'test')).code).toBe(0);
    edit(cwd, 'a.snapshot.yaml', 'format: 1', 'format: 99');
    expect((await samovar(cwd, 'test')).stdout).toMatch(/later version/);
  });

  test('files are written in the scratch folder, with a frozen clock and rows from a CSV file', async () => {
    const now = { name: 'now', type: 'SystemInfo', fields: { field: { name: 'now', type: 'system date (variable)' } } };
    const cwd = scratch({
      'a.ktr': ktr([{ name: 'in', type: 'Unheard' }, now, output('${Internal.Entry.Current.Directory}/out.txt')]),
      'out.txt': 'precious',
      'rows.csv': '\uFEFFid\r\n5\r\n',
      'a.test.yaml': `file: a.ktr
clock: 2024-07-01T10:00:00Z
zone: Europe/Berlin
inputs: { in: { fields: [id: Integer], from: rows.csv } }
expect: { files: { out.txt: "5;2024/07/01 12:00:00.000\\n" } }`,
    });
    expect((await samovar(cwd, 'test')).stdout).toMatch(/1 passed/);
    expect(contentOf(cwd, 'out.txt')).toBe('precious');
  });

  test('what lies outside is out of reach, even for a test that expects a failure', async () => {
    const elsewhere = scratch();
    const cwd = scratch({
      'file.ktr': ktr([wide, output(path.join(elsewhere, 'out'))]),
      'database.ktr': ktr([{ name: 'q', type: 'TableInput', connection: 'db', sql: 'SELECT 1' }], {
        connection: { name: 'db', type: 'SQLITE', database: path.join(elsewhere, 'out') },
      }),
      'script.kjb': kjb([{ name: 'js', type: 'EVAL', script: `execProcess('touch ${elsewhere}/out'); true` }]),
      'shell.kjb': kjb([{ name: 'sh', type: 'SHELL', insertScript: true, script: `touch ${elsewhere}/out` }]),
    });
    for (const file of ['file.ktr', 'database.ktr', 'script.kjb', 'shell.kjb'])
      writeFileSync(path.join(cwd, `${file}.test.yaml`), `file: ${file}\nexpect: { failure: true }`);
    const { stdout } = await samovar(cwd, 'test');
    expect(stdout.match(/The test may not/g)).toHaveLength(4);
    expect(stdout).toMatch(/0 passed, 4 failed/);
    expect(existsSync(path.join(elsewhere, 'out'))).toBe(false);
  });

  test.each([
    ['expect: {}', /must expect something/],
    ['expects: {}', /expects/],
    ['expect: { settings: [in] }', /must expect something/],
    ['expect: { received: { in: [] } }', /not under `inputs`/],
    ['expect: { rows: { typo: [] } }', /No step named "typo"/],
    ['expect: { failure: true }', /succeeded/],
    ['expect: { rows: { in: [[2], [1]] } }', /1 +id +2 +1/],
    ['expect: { rows: { in: { ordered: false, rows: [[2], [1]] } } }', /1 passed/],
  ])('%s', async (expectation, message) => {
    const cwd = scratch({
      'a.ktr': ktr([grid('in', ['id:Integer'], [[1], [2]])]),
      'a.test.yaml': `file: a.ktr\n${expectation}`,
    });
    expect((await samovar(cwd, 'test')).stdout).toMatch(message);
  });
});

describe('a test that --init writes', () => {
  const database = useDatabases('postgresql');
  const calculation = { field_name: 'twice', calc_type: 'ADD', field_a: 'id', field_b: 'id', value_type: 'Integer' };
  const condition = { leftvalue: 'twice', function: '>', value: { name: 'constant', type: 'Integer', text: '4' } };
  const lookUp = (name) => ({
    ...{ name, type: 'DBLookup', connection: 'db' },
    lookup: { table: 'dim', key: { name: 'id', field: 'id', condition: '=' }, value: { name: 'k', type: 'Integer' } },
  });
  const reader = { name: 'read', type: 'TableInput', connection: 'db', sql: 'SELECT id FROM src ORDER BY id' };
  const write = (name) => ({ name, type: 'TableOutput', connection: 'db', table: 'fact' });
  const load = ktr(
    [
      write('write'),
      ...['high', 'low'].map(lookUp),
      { name: 'split', type: 'FilterRows', send_true_to: 'high', send_false_to: 'low', compare: { condition } },
      { name: 'calc', type: 'Calculator', calculation },
      reader,
    ],
    {
      hops: ['read calc', 'calc split', 'split high', 'split low', 'high write', 'low write'].map((hop) =>
        hop.split(' '),
      ),
    },
  );
  const files = {
    'load.ktr': load,
    'other.ktr': ktr([{ ...reader, sql: "SELECT 'a' AS word" }, write('write')]),
    'all.kjb': kjb(['other', 'load'].map((name) => ({ name, type: 'TRANS', filename: `${name}.ktr` }))),
  };

  test.each(['load.ktr', 'all.kjb'])('for %s notices a change to any step, and writes to no database', async (file) => {
    const { url, sql } = await database(`CREATE TABLE src AS SELECT generate_series(1, 30) AS id;
      CREATE TABLE dim AS SELECT id, id * 10 AS k FROM src; CREATE TABLE fact (id int)`);
    const cwd = scratch(files);
    expect((await samovar(cwd, 'test', '--init', file, '--connection', `db=${url}`)).stdout).toMatch(/1 passed/);
    expect(await sql('SELECT id FROM fact')).toEqual([]);
    for (const [from, to, message] of [
      ['<xloc>100', '<xloc>101', /1 passed/],
      ['ADD', 'MULTIPLY', /Rows received by "high"/],
      ['<text>4', '<text>6', /Rows received by "low":\s+expected 2 rows, got 3/],
      ['ORDER BY id', 'ORDER BY id DESC', /now sql=SELECT id FROM src ORDER BY id DESC/],
      ['<table>fact', '<table>facts', /was table=fact\s/],
    ]) {
      writeFileSync(path.join(cwd, 'load.ktr'), load.replace(from, to));
      expect((await samovar(cwd, 'test')).stdout).toMatch(message);
    }
  });

  test('is not sampled from a query that would write', async () => {
    const { url, sql } = await database('CREATE TABLE src AS SELECT 1 AS id');
    const cwd = scratch({ 'a.ktr': ktr([{ ...reader, sql: 'DELETE FROM src RETURNING id' }]) });
    const { stderr } = await samovar(cwd, 'test', '--init', 'a.ktr', '--connection', `db=${url}`);
    expect([stderr, await sql('SELECT id FROM src')]).toEqual([expect.stringContaining('could be sampled'), [['1']]]);
  });

  test.each(['other.ktr', 'all.kjb'])('for %s fails until its readers are given rows', async (file) => {
    const cwd = scratch({ ...files, 'load.ktr': ktr([grid('in', ['id'], [['1']])]) });
    for (const options of [['--init', file], [], ['--update']])
      expect(await samovar(cwd, 'test', ...options)).toMatchObject({
        code: 1,
        stdout: expect.stringMatching(/empty snapshot[^]*for "read"/),
      });
    edit(cwd, file.replace(/\..*/, '.test.yaml'), /fields: \[]\s+rows: \[]/, '{ fields: [word: String], rows: [[a]] }');
    expect((await samovar(cwd, 'test', '--update')).code).toBe(0);
  });
});

describe.each(databaseKinds)('on %s', (kind) => {
  const newDatabase = useDatabases(kind);

  test('the order sync example ends reconciled, and compare finds a difference made afterwards', async () => {
    const { url, sql } = await newDatabase();
    const cwd = exampleCopy();
    const { code, stdout } = await samovar(
      cwd,
      'run',
      'demo.kjb',
      '-p',
      'ORDERS=3000',
      '--connection',
      `source=${url}`,
      '--connection',
      `target=${url}`,
    );
    expect([code, stdout]).toEqual([0, expect.stringMatching(/reconciled/)]);
    await sql('UPDATE demo_dw_orders SET quantity = 99 WHERE order_id = 7');
    const compared = await samovar(
      cwd,
      'compare',
      `${url}#demo_orders`,
      `${url}#demo_dw_orders`,
      '--key',
      'order_id',
      '--ignore',
      'product',
      '--ignore',
      'status',
      '--json',
    );
    expect(JSON.parse(compared.stdout)).toMatchObject({
      rows: { a: 6000, b: 6000, changed: 1 },
      differences: [{ key: ['7'], column: 'quantity', b: '99' }],
    });
  });

  test('a test gets a throwaway database', async () => {
    const { url } = await newDatabase();
    const cwd = exampleCopy();
    edit(cwd, 'sync.test.yaml', 'also:', `type: ${kind}\n    also:`);
    const { stdout } = await command('samovar', ['test', 'sync.test.yaml'], {
      cwd,
      env: { [`SAMOVAR_TEST_${kind.toUpperCase()}`]: url },
    });
    expect(stdout).toMatch(/1 passed/);
  });
});

test('compare pairs rows by key, whatever their order, separator and trailing zeros', async () => {
  const cwd = scratch({
    'a.csv': 'id,amount\n1,1.50\n2,2\n3,3\n',
    'b.csv': '\uFEFFAMOUNT;id\r\n5;2\r\n1.5;1\r\n4;4\r\n',
  });
  const { code, stdout } = await samovar(cwd, 'compare', 'a.csv', 'b.csv', '--key', 'id');
  expect(code).toBe(1);
  expect(stdout).toMatch(
    /Sum of amount +6\.50 +10\.5[^]*2 +amount +2 +5[^]*only in A: 1\. Only in B: 1\. Changed: 1\./,
  );
  expect((await samovar(cwd, 'compare', 'a.csv', 'a.csv', '--key', 'id')).code).toBe(0);
});

test('preview shows the first rows of an endless stream, and writes nothing', async () => {
  const rows = {
    name: 'rows',
    type: 'RowGenerator',
    limit: 1e15,
    fields: { field: { name: 'n', type: 'Integer', nullif: 7 } },
  };
  const cwd = scratch({
    'a.ktr': ktr([
      rows,
      { ...output('out'), file: { name: 'out', append: true } },
      { name: 'after', type: 'Dummy' },
      { name: 'x', type: 'Unheard' },
    ]),
  });
  expect((await samovar(cwd, 'preview', 'a.ktr', '--step', 'after', '--rows', '2')).stdout).toMatch(
    /^ +n\nInteger\n +7\n +7\n$/,
  );
  expect(existsSync(path.join(cwd, 'out'))).toBe(false);
});

test('a preview of a Metadata injection does not save its template', async () => {
  const inject = { name: 'inject', type: 'MetaInject', filename: 'b.ktr', source_step: 'in', target_file: 'saved.ktr' };
  const cwd = scratch({ 'a.ktr': ktr([inject]), 'b.ktr': ktr([grid('in', ['word'], [['seen']])]) });
  expect((await samovar(cwd, 'preview', 'a.ktr', '--step', 'inject')).stdout).toContain('seen');
  expect(readdirSync(cwd).sort()).toEqual(['a.ktr', 'b.ktr']);
});

const scripted = (script) =>
  ktr(
    [
      grid('in', ['id'], [['1']]),
      {
        name: 'js',
        type: 'ScriptValueMod',
        compatible: false,
        script,
        fields: { field: { name: 'out', type: 'String' } },
      },
    ],
    { connection: { name: 'db', type: 'SQLITE', access: 'Native', database: 'x.db' } },
  );

test('a script runs in a preview, and changes nothing', async () => {
  const cwd = scratch({
    kept: 'text',
    'a.ktr': scripted(`appendToFile('kept', '!'); moveFile('kept', 'moved', true); createFolder('made');
      new java.io.File('kept').delete(); new java.io.FileWriter('written').close(); eval('exec' + 'Process')('touch touched');
      sendMail('', 'no sender', '', '', ''); fireToDB('db', 'CREATE TABLE t (n INT)');
      var db = new org.pentaho.di.core.database.Database(_step_.getTrans().findDatabase('db'));
      db.connect(); db.execStatement('CREATE TABLE u (n INT)');
      var out = loadFileContent('kept') + fireToDB('db', 'SELECT count(*) FROM sqlite_master')[0][0];`),
  });
  const { stdout, stderr } = await samovar(cwd, 'preview', 'a.ktr', '--step', 'js');
  expect(stdout, stderr).toContain('text0');
  expect(readdirSync(cwd).sort()).toEqual(['a.ktr', 'kept', 'x.db']);
});

test('a test holds back code on a thread of its own, and code that is put together', async () => {
  const cwd = scratch({
    'a.ktr': scripted("for (var out = 0; out < 1; out++) appendToFile('written', 'x');"),
    'a.test.yaml': 'file: a.ktr\nexpect:\n  files:\n    written: x\n',
    'b.ktr': scripted("var out = eval('exec' + 'Process')('touch touched');"),
    'b.test.yaml': 'file: b.ktr\nexpect: { files: { touched: null } }',
  });
  expect((await samovar(cwd, 'test')).stdout).toMatch(/ok +a\.test[^]*may not let "js" use other programs/);
  expect(readdirSync(cwd)).toHaveLength(4);
});

test('an unpacked export runs, with references by name, and stays inside its folder', async () => {
  const job = kjb(
    [{ name: 'load', type: 'TRANS', specification_method: 'rep_name', transname: 'load', directory: '/sales/daily' }],
    { name: 'nightly', directory: '/../../sales' },
  );
  const load = ktr([grid('in', ['id'], [['1']]), output('out')], { info: { name: 'load', directory: '/sales/daily' } });
  const cwd = scratch({
    'export.xml': xml({ repository: { transformations: 'T', jobs: 'J' } })
      .replace('T', () => load)
      .replace('>J<', () => `>${job}<`),
  });
  expect((await samovar(cwd, 'unpack', 'export.xml', 'repo')).stdout).toMatch(/2 files/);
  expect((await samovar(cwd, 'run', 'repo/sales/nightly.kjb', '--repository', 'repo')).code).toBe(0);
  expect(contentOf(cwd, 'out')).toBe('1\n');
  expect((await samovar(cwd, 'unpack', 'export.xml', 'repo')).stderr).toMatch(/there already/);
});
