import { existsSync } from 'node:fs';
import path from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import { describe, expect, test } from 'vitest';
import { namesDefinedBy } from '../src/database/schema/defined-names.js';
import { check } from '../src/index.js';
import { hasFailed } from '../src/tools/check/report.js';
import { ddl } from '../src/tools/ddl/ddl.js';
import { allCases } from './support/cases/catalog.js';
import { insertingSteps, runOnCreatedTables } from './support/cases/created-tables.js';
import { databaseVariables } from './support/cases/run-case.js';
import { readSetup } from './support/cases/tables.js';
import { databaseKinds, useDatabases } from './support/databases.js';
import { grid, kjb, ktr, scratch } from './support/files.js';
import { command, run } from './support/run.js';
import { dimension, insertUpdate, join, lookup, tableOutput, update } from './support/table-steps.js';

const query = (sql) => ({ name: 'in', type: 'TableInput', connection: 'db', sql, variables_active: true });
const script = (sql, more = {}) => ({ name: 'script', type: 'SQL', connection: 'db', sql, ...more });
const runs = (name) => ({ name, type: 'TRANS', filename: `\${Internal.Entry.Current.Directory}/${name}` });
const sorted = (name) => ({ name: 'sort', type: 'SortRows', fields: { field: { name, ascending: true } } });
const NOISE = ['differs-from-kettle', 'stored-password', 'child-needs-setup'];

async function findingsOf(files, options = {}) {
  const report = await check(scratch(files), { connect: true, ...options });
  const findings = report.files.flatMap((file) => file.findings).filter(({ code }) => !NOISE.includes(code));
  return findings.map(({ code, subject }) =>
    /column|table|fit|mismatch|index/.test(code) ? `${code} ${subject}` : code,
  );
}

const statementsOf = async (text, options = {}) =>
  (await ddl(scratch({ 'a.ktr': text }), options)).tables.flatMap(({ statements }) => statements);

/** With SAMOVAR_ALL_SCHEMA_CASES=Y, every case that inserts rows is run. */
const SAMPLE =
  /table-output-all-types|dimension-first-load|combination-lookup-(auto|hash)|insert-update-date-precision/;
/** What some cases need so that they write their rows. */
const rightPassword = { edit: [/<password>.*?</, '<password>${DB_PASSWORD}<'] };
const NEEDS = {
  'db/connection-wrong-password-mysql': rightPassword,
  'db/connection-wrong-password-pg': rightPassword,
  'db/synchronize-perform-lookup-mysql': {
    startsWith: "INSERT INTO t (id, name) VALUES (1, 'same'), (2, 'old'), (3, 'untouched')",
  },
  'db/pg-bulk-loader-truncate-date-mask-pg': {
    expected: (type, value) => (type === 'Date' && value ? value.replace(/T.*/, 'T00:00:00Z') : value),
  },
};
const cases = [];
for (const each of allCases.filter(
  ({ name }) => name.startsWith('db/') && (process.env.SAMOVAR_ALL_SCHEMA_CASES || SAMPLE.test(name) || name in NEEDS),
))
  if ((await insertingSteps(each)).length) cases.push(each);

/** With SAMOVAR_ALL_SCHEMA_CASES=Y, `check --connect` too is tried on every case that succeeds. */
const succeeding = allCases
  .filter(
    ({ name, spec }) =>
      spec.database && (process.env.SAMOVAR_ALL_SCHEMA_CASES || /non-unique-key|job-check-db|custom-sql/.test(name)),
  )
  .filter((each) => each.readExpected().exitCode === 0);
/** Its table is missing indeed, and the run succeeds only because it has no rows. */
const LACKS_ITS_TABLE = 'db/insert-update-empty-input-mysql';

describe.each(databaseKinds)('on %s', (kind) => {
  const database = useDatabases(kind);
  const isPostgres = kind === 'postgresql';
  const setup = `
    CREATE TABLE src (id int PRIMARY KEY, big bigint, name varchar(40), price decimal(10, 4), day date);
    CREATE TABLE dst (id int PRIMARY KEY, big int, name varchar(10) NOT NULL DEFAULT 'x', price decimal(10, 2), day int);
    CREATE TABLE strict (n ${isPostgres ? 'serial' : 'int AUTO_INCREMENT'} PRIMARY KEY, id int, code char(2) NOT NULL);
    INSERT INTO src VALUES (1, 2, 'three', 4.5, '2020-06-07')`;
  const all = query('SELECT * FROM src');
  const named = join('join', 'SELECT name AS label FROM src WHERE id = ?', 'id');
  const labelled = {
    ...tableOutput('out', 'dst', []),
    fields: {
      field: [
        ['id', 'id'],
        ['name', 'label'],
      ].map(([column_name, stream_name]) => ({ column_name, stream_name })),
    },
  };

  test('check --connect finds what the schema would refuse', async () => {
    const db = await database(setup);
    const table = [
      [[all, insertUpdate('out', 'src', 'id', ['big', 'name', 'price', 'day'])], []],
      [[all, tableOutput('out', 'gone', ['id'])], ['missing-table gone']],
      [
        [all, tableOutput('out', 'strict', ['id', 'big'])],
        ['missing-column strict.big', 'unfilled-column strict.code'],
      ],
      [[all, update('out', 'strict', 'id', ['id'])], ['missing-index strict (id)']],
      [
        [all, tableOutput('out', 'dst', ['id', 'big', 'price', 'day'])],
        ['may-not-fit dst.big', 'may-not-fit dst.price', 'type-mismatch dst.day'],
      ],
      [[all, tableOutput('out', 'dst', ['id', 'name'])], ['may-not-fit dst.name']],
      [[all, named, labelled], ['may-not-fit dst.name']],
      [[all, lookup('found', 'dst', 'id', 'nope')], ['missing-column dst.nope']],
      [[all, lookup('found', 'dst', 'id', 'big'), sorted('found')], []],
      [[all, lookup('found', 'dst', 'id', 'big'), sorted('lost')], ['missing-field']],
      [[query('SELECT nope FROM src')], ['bad-sql']],
      [[query('SELECT a.id, b.id FROM src a, dst b ORDER BY 1 LIMIT 5; -- the end')], []],
      [[query('SELECT * FROM ${T}')], ['missing-variable', 'schema-not-checked']],
      [
        [grid('in', ['id'], [['1']]), tableOutput('out', 'dst', ['id'])],
        [`${isPostgres ? 'type-mismatch' : 'may-not-fit'} dst.id`],
      ],
    ];
    for (const [steps, expected] of table)
      expect(await findingsOf({ 'a.ktr': ktr(steps, { connection: db.connection() }) }), JSON.stringify(steps)).toEqual(
        expected,
      );
  });

  test('check --connect runs no query and no script, and knows what the job creates', async () => {
    const db = await database(setup);
    const connection = db.connection();
    const files = {
      'slow.ktr': ktr([query(`SELECT ${isPostgres ? 'pg_' : ''}sleep(600)`)], { connection }),
      'load.ktr': ktr([all, tableOutput('a', 'staged', ['id']), tableOutput('b', 'filed', ['id'])], { connection }),
      'make.sql': 'CREATE TABLE IF NOT EXISTS filed (id int);',
    };
    const fromFile = script('', {
      name: 'file',
      sqlfromfile: true,
      sqlfilename: '${Internal.Entry.Current.Directory}/make.sql',
    });
    const exists = { name: 'exists', type: 'TABLE_EXISTS', connection: 'db', tablename: 'gone' };
    const job = kjb([script('DELETE FROM src; CREATE TABLE staged (id int)'), fromFile, exists, runs('load.ktr')], {
      connection,
    });
    expect(await findingsOf(files)).toEqual(['missing-table staged', 'missing-table filed']);
    expect(new Set(await findingsOf({ ...files, 'main.kjb': job }))).toEqual(new Set(['schema-not-checked']));
    expect(await findingsOf({ 'main.kjb': kjb([script('DELETE src WHERE FROM')], { connection }) })).toEqual([
      'bad-sql',
    ]);

    const writing = db.connection({ SQL_CONNECT: 'DELETE FROM src' });
    expect(await findingsOf({ 'a.ktr': ktr([all], { connection: writing }) })).toEqual(['cannot-connect']);
    expect(await db.sql('SELECT id FROM src')).toEqual([['1']]);
  });

  test('check --connect exits with 1, keeps the password, and refuses a misspelt connection', async () => {
    const db = await database(setup);
    const cwd = scratch({ 'a.ktr': ktr([all], { connection: db.connection({}, { password: 'wr0ng-Pa55' }) }) });
    const { code, stdout } = await command('samovar', ['check', '.', '--connect'], { cwd });
    expect([code, stdout.includes('cannot-connect'), stdout.includes('wr0ng-Pa55')]).toEqual([1, true, false]);
    await expect(check(cwd, { connect: true, connections: { bd: db.url } })).rejects.toThrow('bd');
  });

  test('ddl --connect adds and widens columns, keeps their defaults, and then has nothing to add', async () => {
    const db = await database(setup);
    const rows = query('SELECT id, big, price, id AS code, id AS extra FROM src');
    const widened = { ...labelled, name: 'names', table: 'wide' };
    const steps = [
      rows,
      named,
      insertUpdate('out', 'wide', 'extra', ['id', 'big', 'price']),
      widened,
      dimension('dim', 'dim', 'autoinc', ['label']),
    ];
    await db.sql("CREATE TABLE wide (id int, big int, name varchar(10) NOT NULL DEFAULT 'x', price decimal(10, 2))");
    const text = ktr(steps, { connection: db.connection() });
    for (const sql of await statementsOf(text, { connect: true })) await db.sql(sql);

    expect(await statementsOf(text, { connect: true })).toEqual([]);
    expect(await findingsOf({ 'a.ktr': text })).toEqual([]);
    await db.sql(`UPDATE src SET big = 5000000000, price = 1.2345, name = '${'n'.repeat(40)}'`);
    expect((await run(text)).ok).toBe(true);
    expect(await db.sql('SELECT big, price, name FROM wide ORDER BY extra IS NULL')).toEqual([
      ['5000000000', '1.2345', 'x'],
      [null, null, 'n'.repeat(40)],
    ]);
  });

  test('a fault fails check --connect unless a run can succeed in spite of it', async () => {
    const connection = (await database(setup)).connection();
    const fails = async (name, text) => hasFailed(await check(scratch({ [name]: text }), { connect: true }));
    expect(await fails('a.ktr', ktr([all, tableOutput('out', 'strict', ['id'])], { connection }))).toBe(true);
    expect(await fails('a.ktr', ktr([all, insertUpdate('out', 'strict', 'id', ['id'])], { connection }))).toBe(false);

    const count = { name: 'count', type: 'EVAL_TABLE_CONTENT', connection: 'db', tablename: 'gone' };
    const jobOf = (entry, when) =>
      kjb([entry, { name: 'done', type: 'SUCCESS' }], {
        connection,
        hops: [
          ['Start', entry.name, 'always'],
          [entry.name, 'done', when],
        ],
      });
    expect(await fails('a.kjb', jobOf(count, 'success'))).toBe(true);
    expect(await fails('a.kjb', jobOf(count, 'failure'))).toBe(false);
    expect(await fails('a.kjb', jobOf(script('SELECT * FROM gone'), 'failure'))).toBe(true);
  });

  for (const { name, folder, file, spec } of succeeding.filter(({ spec }) => spec.database === kind)) {
    test(`check --connect agrees with the run of ${name}`, async () => {
      const variables = { ...databaseVariables(await database(readSetup(folder))), ...spec.variables };
      const report = await check(path.join(folder, file), { connect: true, variables });
      expect(hasFailed(report), JSON.stringify(report)).toBe(name === LACKS_ITS_TABLE);
    });
  }

  for (const testCase of cases.filter(({ spec }) => spec.database === kind)) {
    test(`the tables that ddl creates take the rows of ${testCase.name}`, async () => {
      const { problems, values } = await runOnCreatedTables(testCase, database, NEEDS[testCase.name]);
      expect(problems).toEqual([]);
      if (SAMPLE.test(testCase.name) || testCase.name in NEEDS) expect(values).toBeGreaterThan(0);
    });
  }
});

test('check --connect reads an SQLite file, and does not make one that is missing', async () => {
  const file = path.join(scratch(), 'data.db');
  const files = { 'a.ktr': ktr([grid('in', ['id'], [['1']]), insertUpdate('out', 't', 'id', [])]) };
  const options = { connections: { db: `sqlite:${file}` } };
  expect(await findingsOf(files, options)).toEqual(['missing-table t']);
  expect(existsSync(file)).toBe(false);
  new DatabaseSync(file).exec('CREATE TABLE t (id int, code text NOT NULL)');
  expect(await findingsOf(files, options)).toEqual(['unfilled-column t.code', 'missing-index t (id)']);
});

test.each([
  ['postgresql', 'BIGSERIAL', 'TEXT'],
  ['mariadb', 'BIGINT NOT NULL AUTO_INCREMENT', 'LONGTEXT'],
  ['mssql', 'BIGINT IDENTITY(0,1)', 'NVARCHAR(MAX)'],
  ['oracle', 'INTEGER NOT NULL', 'VARCHAR2(2000)'],
  ['sqlite', 'INTEGER', 'TEXT'],
  ['vertica', 'INTEGER NOT NULL', 'VARCHAR'],
])('ddl writes a dimension for %s without a connection', async (dialect, key, text) => {
  const [table, index] = await statementsOf(ktr([grid('in', ['code'], []), dimension('dim', 'dim', 'autoinc')]), {
    dialect,
  });
  expect(table).toContain(`id ${key},`);
  expect(table).toContain(`code ${text},`);
  expect(index).toMatch(/^CREATE INDEX idx_dim_lookup ON dim \(code/);
});

test('ddl keeps names out of its SQL, and says what it cannot know', async () => {
  const steps = [
    grid('grid', ['a"; b'], []),
    tableOutput('x\nDROP TABLE t;', 'one', ['a"; b']),
    query('SELECT 1'),
    tableOutput('out', 'two', ['id']),
  ];
  const cwd = scratch({ 'a.ktr': ktr(steps) });
  const { code, stdout, stderr } = await command('samovar', ['ddl', 'a.ktr', '--dialect', 'postgresql'], { cwd });
  expect(stdout.replace(/^--.*\n/gm, '')).toBe('CREATE TABLE one (\n  "a""; b" TEXT\n);\n');
  expect([code, stderr]).toEqual([1, expect.stringMatching(/^two .* id .* --connect/)]);
  await expect(ddl(cwd, { dialect: 'postgress' })).rejects.toThrow('no dialect');
  const projects = scratch({ 'a/a.ktr': ktr(steps), 'b/b.ktr': ktr(steps), 'b/samovar.yaml': '' });
  await expect(ddl(projects)).rejects.toThrow('one project at a time');
});

test.each([
  ['create temporary table if not exists s."A b"(x int); CREATE OR REPLACE VIEW `v` AS SELECT 1', ['a b', 'v']],
  ['ALTER TABLE a ADD b int; ALTER TABLE c ADD CONSTRAINT d UNIQUE (e); ALTER TABLE f DISABLE KEYS', ['a']],
  ['SELECT * INTO [dbo].[t] FROM u; RENAME TABLE x TO y; INSERT INTO z SELECT 1 -- CREATE TABLE no', ['y', 't']],
])('%s defines %j', (sql, names) => expect(namesDefinedBy(sql)).toEqual(names));
