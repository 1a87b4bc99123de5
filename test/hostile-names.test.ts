import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { databaseKinds, useDatabases } from './support/databases.js';
import { grid, ktr } from './support/files.js';
import { run } from './support/run.js';
import { partText, readSheets } from './support/workbooks.js';

/** Each would end a quotation, start a comment, stand for a parameter or be a formula, if it were ever taken for code. */
const texts = [
  'a"b',
  "a'b",
  'a`b',
  'a\\',
  'a?',
  '$1',
  '$&',
  'a;--',
  '/*',
  '*/x',
  ']]>',
  '<a>&',
  '=1+1',
  'a\nb',
  '__proto__',
  'a),(b',
];

test('as names and values, they pass through scripts, JSON and a workbook as they are', async () => {
  const name = texts.join();
  const added = (formula) => ({
    formula: { field_name: name + formula, formula_string: formula, value_type: 'String' },
  });
  const file = (extention) => ({ name: '${DIR}/out', extention, sheetname: 'a' });
  const steps = [
    grid(name, texts, [texts]),
    {
      name: `${name} 1`,
      type: 'JsonOutput',
      nrRowsInBloc: 0,
      operation_type: 'writetofile',
      jsonBloc: name,
      file: file('json'),
      fields: { field: texts.map((each) => ({ name: each, element: each })) },
    },
    { name: `${name} 2`, type: 'TypeExitExcelWriterStep', header: true, file: file('xlsx') },
    { name: `${name} 3`, type: 'Janino', ...added('"java"') },
    { name: `${name} 4`, type: 'Formula', ...added('[a`b]') },
    {
      name: 'js',
      type: 'ScriptValueMod',
      compatible: false,
      jsScripts: { jsScript: { jsScript_type: 0, jsScript_name: name, jsScript_script: 'var r = row[0] + ""' } },
      fields: { field: { name: 'r', rename: name, type: 'String' } },
    },
  ];
  const { ok, log, rows, folder } = await run(ktr(steps, { info: { name } }));
  expect([ok, rows.js], log).toEqual([true, [[...texts, 'java', 'a`b', 'a"b']]]);
  const [members] = JSON.parse(readFileSync(`${folder}/out.json`, 'utf8'))[name];
  expect(Object.entries(members).sort()).toEqual(texts.map((each) => [each, each]).sort());
  expect((await readSheets(`${folder}/out.xlsx`)).a).toEqual([texts, texts]);
  expect(await partText(`${folder}/out.xlsx`, 'xl/worksheets/sheet1.xml')).not.toContain('<f');
});

describe.each(databaseKinds)('%s', (kind) => {
  const database = useDatabases(kind);
  const mark = kind === 'mysql' ? '`' : '"';
  const quoted = (name) => mark + name.replaceAll(mark, mark + mark) + mark;
  const table = texts.slice(0, 10).join('');
  const rowOf = (key, suffix = '') => texts.map((text, i) => (i ? text + suffix : text + key));
  const many = (from, count, suffix = '') => Array.from({ length: count }, (_, i) => rowOf(from + i, suffix));
  const lookup = (names) => ({
    table,
    key: { name: texts[0], field: texts[0], condition: '=' },
    value: names.map((name) => ({ name, rename: name, update: name !== texts[0], type: 'String' })),
  });

  test.each(['1', '1000'])('as tables, columns and values, they change no SQL, in batches of %s', async (size) => {
    const db = await database(
      `CREATE TABLE ${quoted(table)} (${texts.map((each, i) => `${quoted(each)} varchar(20) ${i ? '' : 'PRIMARY KEY'}`).join()})`,
    );
    async function through(rows, step, names = texts) {
      const source = ktr([grid('in', names, rows), { name: 'it', connection: 'db', commit: 1000, ...step }], {
        connection: db.connection(),
      });
      const {
        ok,
        log,
        rows: seen,
        counters,
      } = await run(source, { properties: { SAMOVAR_DATABASE_BATCH_ROWS: size } });
      expect([ok, counters.it.read, counters.it.written], log).toEqual([true, rows.length, rows.length]);
      return seen.it;
    }
    await through(many(100, 80), { type: 'TableOutput', table, truncate: true });
    await through(many(140, 80, '2'), { type: 'InsertUpdate', lookup: lookup(texts) });
    await through(many(100, 40, '2'), { type: 'Update', lookup: lookup(texts.slice(1)) });
    await through(many(180, 40), { type: 'Delete', lookup: lookup([]) });
    const keys = many(100, 80).map(([key]) => [key]);
    expect(await through(keys, { type: 'DBLookup', lookup: lookup(texts.slice(1)) }, [texts[0]])).toEqual(
      many(100, 80, '2'),
    );
    const columns = texts.map((each, i) => `${quoted(each)} AS c${i}`);
    expect(await db.sql(`SELECT ${columns.join()} FROM ${quoted(table)} ORDER BY 1`)).toEqual(many(100, 80, '2'));
  });
});
