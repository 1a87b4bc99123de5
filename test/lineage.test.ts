import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect, onTestFinished, test } from 'vitest';
import { defineStep, fromSettings, lineage, run, settings } from '../src/index.js';
import { useBrowser } from './support/browser.js';
import { grid, kjb, ktr, scratch } from './support/files.js';
import { command } from './support/run.js';
import { insertUpdate, lookup, tableOutput, whereNull } from './support/table-steps.js';

const connection = { name: 'db', type: 'POSTGRESQL', server: 'localhost', database: 'shop', password: 'first-secret' };
const withDb = (steps, more = {}) => ktr(steps, { connection, ...more });
const query = (sql, name = 'read') => ({ name, type: 'TableInput', connection: 'db', sql, variables_active: true });
const storeAll = (table) => ({ name: 'store', type: 'TableOutput', connection: 'db', table });
const beside = (file) => `\${Internal.Entry.Current.Directory}/${file}`;
const runs = (file, more = {}) => ({
  name: file,
  type: /kjb$/.test(file) ? 'JOB' : 'TRANS',
  filename: beside(file),
  ...more,
});
const fields = (...names) => ({ field: names.map((name) => ({ name, type: 'String' })) });
const sum = (name, a, b) => ({
  name: 'add',
  type: 'Calculator',
  calculation: { field_name: name, calc_type: 'ADD', field_a: a, field_b: b, value_type: 'Integer' },
});
const textOutput = (name, ...columns) => ({
  name: 'write',
  type: 'TextFileOutput',
  separator: ',',
  header: true,
  file: { name: beside(name), extention: 'csv' },
  fields: fields(...columns),
});
const csvInput = (name, ...columns) => ({
  name: 'csv',
  type: 'CsvInput',
  filename: beside(name),
  separator: ',',
  header: true,
  fields: fields(...columns),
});

/** The sources of a column, or what it feeds, as sorted names for each kind of dependence. */
async function traced(files, column, side = 'sources', options = {}) {
  const { columns } = await lineage(scratch(files), { column, ...options });
  const found: Record<string, string[]> = {};
  for (const { dependence, dataset, name } of columns[0][side])
    (found[dependence] ??= []).push(dataset ? `${path.basename(dataset.name)}.${name}` : name);
  return Object.fromEntries(Object.entries(found).map(([kind, names]) => [kind, [...new Set(names)].sort()]));
}

const project = {
  'nightly.kjb': kjb([
    { name: 'set', type: 'SET_VARIABLES', fields: { field: { variable_name: 'AREA', variable_value: 'stage' } } },
    runs('load.ktr', { parameters: { parameter: { name: 'TARGET', value: 'orders' } } }),
    runs('report.kjb'),
  ]),
  'report.kjb': kjb([runs('export.ktr'), runs('gone.ktr')]),
  'load.ktr': withDb(
    [
      query('SELECT id, net, tax, note FROM raw'),
      whereNull('<script>alert(1)</script>', 'note'),
      sum('total', 'net', 'tax'),
      tableOutput('store', '${AREA}.${TARGET}', ['id', 'total']),
    ],
    { info: { parameters: { parameter: { name: 'TARGET' } } } },
  ),
  'export.ktr': withDb([query('SELECT total AS amount FROM stage.orders'), textOutput('out', 'amount')]),
  'old.ktr': withDb([query('SELECT 1 FROM ${UNSET}')]),
};

describe('the command', () => {
  const printed = async (...args) => command('samovar', ['lineage', '.', ...args], { cwd: scratch(project) });

  test('lists the call tree, and what each file uses with the variables that it is given', async () => {
    const { stdout, code } = await printed();
    expect(code).toBe(0);
    expect(stdout).toContain(
      '  nightly.kjb\n    load.ktr\n    report.kjb\n      export.ktr\n      gone.ktr: It was not found.\n\nOther files that nothing calls\n  old.ktr\n',
    );
    expect(stdout).toMatch(
      /^load.ktr\n( {2}.*\n)* {2}Reads variables: AREA, TARGET\n( {2}.*\n)* {2}Writes tables: stage.orders \(db\)/m,
    );
    expect(stdout).toContain('Reads tables: ${UNSET} (db)');
    expect(stdout).toContain('Writes files: out.csv');
  });

  test('says who writes and reads a table, and exits with 1 if nothing does', async () => {
    expect((await printed('--table', 'ORDERS')).stdout).toBe(
      'stage.orders (db)\n  Written by\n    load.ktr, "store"\n  Read by\n    export.ktr, "read"\n',
    );
    expect(await printed('--table', 'other', '--json')).toMatchObject({ code: 1, stdout: '{"tables":[]}\n' });
  });

  test('traces a column both ways', async () => {
    const { stdout } = await printed('--column', 'orders.total');
    expect(stdout).toContain('Its value comes from\n    raw.net (db)\n      through load.ktr: read → add → store\n');
    expect(stdout).toContain('It is influenced by\n    raw (db): note\n');
    expect(stdout).toContain('Its value goes to\n    out.csv.amount\n');
    expect(stdout).not.toContain('No file names');
    expect((await printed('--column', 'orders.totl')).stdout).toContain('No file names this column');
    expect((await printed('--column', 'total')).stderr).toContain('not of the form TABLE.COLUMN');
  });

  const openPage = useBrowser();
  test('writes a page that can be searched and followed, on which names stay text', async () => {
    const file = path.join(scratch(), 'lineage.html');
    await printed('--html', file);
    const page = await openPage();
    const events = [];
    page.on('request', (request) => events.push(request.url()));
    for (const name of ['dialog', 'pageerror', 'console']) page.on(name, () => events.push(name));
    await page.goto(pathToFileURL(file).href);
    expect(await page.textContent('h2')).toBe('nightly.kjb');

    await page.fill('input', '<script>');
    expect(await page.locator('#found a').allTextContents()).toEqual(['load.ktr']);
    await page.click('#found a');
    await page.click('svg a:has-text("stage.orders")');
    await page.click('td a:text-is("total")');
    await page.waitForSelector('h2:text-is("stage.orders.total")');
    expect(await page.locator('svg a title').allTextContents()).toEqual([
      'raw.net',
      'raw.tax',
      'stage.orders.total',
      'out.csv.amount',
    ]);
    expect(events).toEqual([pathToFileURL(file).href]);
  });
});

describe('SQL', () => {
  test.each([
    ['SELECT a + b AS x FROM t WHERE c > 1 ORDER BY d', { value: ['t.a', 't.b'], influence: ['t.c', 't.d'] }],
    ['SELECT u.a x FROM t JOIN u ON t.k = u.k', { value: ['u.a'], influence: ['t.k', 'u.k'] }],
    ['SELECT x FROM t, u', { unknown: ['t.x', 'u.x'] }],
    ['WITH w(x) AS (SELECT max(a) FROM t GROUP BY g) SELECT * FROM w', { value: ['t.a'], influence: ['t.g'] }],
    ['SELECT a x, b FROM t UNION ALL SELECT c, d FROM u', { value: ['t.a', 'u.c'] }],
    ['SELECT CASE WHEN c THEN a END x FROM t', { value: ['t.a'], influence: ['t.c'] }],
    ['SELECT sum(a) OVER (PARTITION BY p) x FROM t', { value: ['t.a'], influence: ['t.p'] }],
    ['SELECT (SELECT u.a FROM u WHERE u.k = t.k) x FROM t', { value: ['u.a'], influence: ['t.k', 'u.k'] }],
    ['SELECT * FROM (SELECT * FROM t) s', { value: ['t.x'] }],
    ['SELECT TOP 5 [a b] AS x FROM `t` WITH (NOLOCK) WHERE d > ${FROM}', { value: ['t.a b'], influence: ['t.d'] }],
    ['SELECT x FROM t CONNECT BY PRIOR a = b', { unknown: ['Its SQL does not parse.'] }],
  ])('%s', async (sql, expected) => {
    expect(await traced({ 'a.ktr': withDb([query(sql), storeAll('o')]) }, 'o.x')).toEqual(expected);
  });

  test.each([
    ['TRUNCATE o; INSERT INTO o (y, x) SELECT a, b FROM t WHERE c', { value: ['t.b'], influence: ['t.c'] }],
    ['UPDATE o SET x = t.a FROM t WHERE t.k = o.k', { value: ['t.a'], influence: ['o.k', 't.k'] }],
    ['CREATE TABLE m AS SELECT * FROM t; nonsense; CREATE VIEW o AS SELECT a x FROM m', { value: ['m.a', 't.a'] }],
    ['INSERT INTO o SELECT a FROM t', { unknown: ['An INSERT does not list its columns.', 't.a'] }],
  ])('%s', async (sql, expected) => {
    expect(
      await traced({ 'a.kjb': kjb([{ name: 'sql', type: 'SQL', connection: 'db', sql }], { connection }) }, 'o.x'),
    ).toEqual(expected);
  });
});

describe('a column is followed', () => {
  test('through a look-up and steps whose input has no known names', async () => {
    const steps = [
      query('SELECT * FROM t'),
      lookup('rate', 'rates', 'k', 'r'),
      sum('x', 'rate', 'a'),
      insertUpdate('store', 'o', 'id', ['x', 'a']),
    ];
    const files = { 'a.ktr': withDb(steps) };
    expect(await traced(files, 'o.x')).toEqual({
      value: ['rates.r', 't.a'],
      influence: ['o.id', 'rates.k', 't.id', 't.k'],
    });
    expect((await traced(files, 'o.a')).value).toEqual(['t.a']);
  });

  test('through a mapping that renames it', async () => {
    const mappings = {
      input: { mapping: { connector: { parent: 'a', child: 'p' } } },
      output: { mapping: { connector: { parent: 'q', child: 'x' } } },
    };
    const files = {
      'a.ktr': withDb([
        query('SELECT a, b FROM t'),
        { name: 'map', type: 'SimpleMapping', filename: beside('m.ktr'), mappings },
        storeAll('o'),
      ]),
      'm.ktr': ktr([
        { name: 'in', type: 'MappingInput', fields: fields('p') },
        sum('q', 'p', 'p'),
        { name: 'out', type: 'MappingOutput' },
      ]),
    };
    expect(await traced(files, 'o.x')).toEqual({ value: ['t.a'] });
    expect(await traced(files, 't.b', 'feeds')).toEqual({ value: ['o.b'] });
  });

  const taker = withDb([{ name: 'rows', type: 'RowsFromResult', fields: fields('y', 'x') }, storeAll('o')]);

  test('through result rows, by position', async () => {
    const giver = withDb([query('SELECT a, b FROM t'), { name: 'give', type: 'RowsToResult' }]);
    expect(
      await traced({ 'j.kjb': kjb([runs('a.ktr'), runs('b.ktr')]), 'a.ktr': giver, 'b.ktr': taker }, 'o.x'),
    ).toEqual({ value: ['t.b'] });
  });

  test('into an executor', async () => {
    const parent = withDb([
      query('SELECT a, b FROM t'),
      { name: 'run', type: 'TransExecutor', filename: beside('b.ktr') },
    ]);
    expect(await traced({ 'p.ktr': parent, 'b.ktr': taker }, 'o.y')).toEqual({ value: ['t.a'] });
  });

  test('through a variable, which may be a value or a condition', async () => {
    const set = { name: 'set', type: 'SetVariable', fields: { field: { field_name: 'm', variable_name: 'LAST' } } };
    const files = {
      'j.kjb': kjb([runs('a.ktr'), runs('b.ktr')]),
      'a.ktr': withDb([query('SELECT max(at) m FROM marks'), set]),
      'b.ktr': withDb([query('SELECT x FROM t WHERE 1 > ${LAST}'), storeAll('o')]),
    };
    expect(await traced(files, 'o.x')).toEqual({ value: ['t.x'], unknown: ['marks.at'] });
  });

  test('through a file, unless its reader names the columns otherwise', async () => {
    const files = {
      'a.ktr': withDb([query('SELECT a, b FROM t'), textOutput('f', 'a', 'b')]),
      'b.ktr': withDb([csvInput('f.csv', 'a', 'x'), storeAll('o')]),
    };
    expect(await traced(files, 'o.a')).toEqual({ value: ['f.csv.a', 't.a'] });
    expect((await traced(files, 'o.x')).unknown).toContain('t.b');
  });
});

describe('it is unknown', () => {
  const through = (step, options = {}) =>
    traced(
      {
        'a.ktr': withDb([
          query('SELECT a, b FROM t'),
          { name: 'step', ...step },
          tableOutput('store', 'o', ['x', 'a']),
        ]),
      },
      options.column ?? 'o.x',
      'sources',
      options,
    );

  test('what a script does', async () => {
    const script = { type: 'ScriptValueMod', script: 'var x = a;', fields: fields('x') };
    expect(await through(script)).toEqual({ unknown: ['It runs a script.', 't.a', 't.b'] });
  });

  test('what a step of an unknown type does', async () => {
    expect(await through({ type: 'Other' }, { column: 'o.a' })).toEqual({
      unknown: [expect.stringContaining('"Other"'), 't.a', 't.b'],
    });
  });

  test('whether the fields that a step reads decide its rows, unless it says', async () => {
    const own = {
      type: 'Own',
      summary: '',
      settings: { on: settings.fieldName('on') },
      flow: fromSettings,
      stateless: () => (row) => row,
    };
    const options = { column: 'o.a', plugins: [defineStep(own)] };
    expect(await through({ type: 'Own', on: 'b' }, options)).toEqual({ value: ['t.a'], unknown: ['t.b'] });
  });
});

test('broken files, and jobs that call each other, are reported', async () => {
  const files = { 'a.kjb': kjb([runs('b.kjb')]), 'b.kjb': kjb([runs('a.kjb')]), 'c.ktr': '<transformation' };
  const report = await lineage(scratch(files));
  expect(report.files.map(({ calls, fault }) => [calls.length, Boolean(fault)])).toEqual([
    [1, false],
    [1, false],
    [0, true],
  ]);
});

test('a table is known by its database, whatever the connection is called', async () => {
  const reader = (more) =>
    ktr([{ ...query('SELECT a FROM t'), connection: more.name ?? 'db' }], { connection: { ...connection, ...more } });
  const files = { 'a.ktr': reader({}), 'b.ktr': reader({ name: 'other' }), 'c.ktr': reader({ database: 'archive' }) };
  const { tables } = await lineage(scratch(files), { table: 't' });
  expect(tables.map((table) => [table.connection, table.readers.length])).toEqual([
    ['db at localhost/shop', 2],
    ['db at localhost/archive', 1],
  ]);
});

test('secrets are masked', async () => {
  const url = 'https://me:hunter2-pw@localhost/${API_TOKEN}/x?api_key=abcdefgh';
  const files = { 'a.ktr': withDb([query('SELECT a FROM t'), { name: 'get', type: 'HTTP', url }]) };
  const text = JSON.stringify(await lineage(scratch(files), { variables: { API_TOKEN: 'watermelon' } }));
  expect(text).toContain('https://me:***@localhost/***/x?api_key=***');
  expect(text).not.toMatch(/first-secret|hunter2|watermelon|abcdefgh/);
});

describe('OpenLineage', () => {
  const files = {
    'main.kjb': kjb([runs('copy.ktr'), runs('fail.ktr')], { name: 'main' }),
    'copy.ktr': ktr([csvInput('in.csv', 'a', 'b'), whereNull('keep', 'b'), textOutput('out', 'a')], {
      info: { name: 'copy' },
    }),
    'fail.ktr': ktr([grid('rows', ['a'], []), csvInput('missing.csv', 'a')], { hops: [], info: { name: 'fail' } }),
    'in.csv': 'a,b\n1,\n',
  };

  async function collector(status) {
    const requests = [];
    const server = createServer(async (request, response) => {
      const event = JSON.parse(Buffer.concat(await request.toArray()).toString());
      requests.push({ url: request.url, key: request.headers.authorization, event });
      response.writeHead(status).end();
    });
    await new Promise((resolve) => server.listen(0, '127.0.0.1', () => resolve(undefined)));
    onTestFinished(() => void server.close());
    return { requests, url: `http://127.0.0.1:${server.address().port}` };
  }

  test('kitchen appends the events of a job and its transformations to a file', async () => {
    const cwd = scratch(files);
    await command('kitchen', ['-file=main.kjb'], { cwd, env: { SAMOVAR_OPENLINEAGE_FILE: 'events.jsonl' } });
    const events = readFileSync(path.join(cwd, 'events.jsonl'), 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    expect(events.map(({ eventType, job }) => `${eventType} ${job.name}`)).toEqual([
      'START main',
      'START main.copy',
      'COMPLETE main.copy',
      'START main.fail',
      'FAIL main.fail',
      'FAIL main',
    ]);
    const input = { namespace: 'file', name: path.join(cwd, 'in.csv') };
    const { inputs, outputs, run: own } = events[2];
    expect(own.facets.parent.run.runId).toBe(events[0].run.runId);
    expect(inputs).toEqual([input]);
    expect(outputs[0].facets.columnLineage.fields.a.inputFields).toEqual([
      { ...input, field: 'a', transformations: [{ type: 'DIRECT' }] },
      { ...input, field: 'b', transformations: [{ type: 'INDIRECT' }] },
    ]);
    expect(events[4].run.facets.errorMessage.message).toContain('missing.csv');
  });

  test('events go to a URL, with tables named by their server', async () => {
    const { requests, url } = await collector(201);
    const refusing = { ...connection, server: '127.0.0.1', port: new URL(url).port };
    const folder = scratch({ 'a.ktr': ktr([query('SELECT a FROM t'), storeAll('s.o')], { connection: refusing }) });
    await run(path.join(folder, 'a.ktr'), { variables: { OPENLINEAGE_URL: url, OPENLINEAGE_API_KEY: 'some-key' } });
    expect(requests.map(({ url, key, event }) => [url, key, event.eventType])).toEqual([
      ['/api/v1/lineage', 'Bearer some-key', 'START'],
      ['/api/v1/lineage', 'Bearer some-key', 'FAIL'],
    ]);
    const namespace = url.replace('http', 'postgres');
    expect(requests[0].event).toMatchObject({
      inputs: [{ namespace, name: 'shop.public.t' }],
      outputs: [{ namespace, name: 'shop.s.o' }],
    });
  });

  test('a server that refuses them gives one warning, and the run succeeds', async () => {
    const { requests, url } = await collector(500);
    const log = [];
    const onLog = (line) => log.push(JSON.stringify(line));
    const { ok } = await run(path.join(scratch(files), 'copy.ktr'), { variables: { OPENLINEAGE_URL: url }, onLog });
    expect([ok, requests.length]).toEqual([true, 1]);
    expect(log.filter((line) => line.includes('OpenLineage'))).toEqual([expect.stringContaining('status 500')]);
  });
});
