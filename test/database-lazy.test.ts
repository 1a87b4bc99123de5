import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { databaseKinds, useDatabases } from './support/databases.js';
import { grid, ktr, scratch } from './support/files.js';
import { run } from './support/run.js';

const key = { name: 'id', field: 'id', condition: '=' };
const value = ['id', 'n'].map((name) => ({ name, rename: name }));
const keyed = { commit: 100, lookup: { table: 't', key, value } };
const orders = { operation_order_field: 'op', order_insert: 'new', order_update: 'changed', order_delete: 'deleted' };
const synchronize = { type: 'SynchronizeAfterMerge', ...keyed, ...orders };
const fields = { field: ['id', 'n'].map((name) => ({ column_name: name, stream_name: name })) };
const insert = { type: 'TableOutput', table: 't', commit: 100, specify_fields: true, fields };
const lookUp = (name, type) => ({
  type: 'DBLookup',
  lookup: { table: 't', key, value: { name, rename: 'got', type } },
});

/** Sends lines of `id,n,op` through a step. Gives the text of the rows that pass on, and each reject's fields and code. */
async function through(db, step, lines, { hop = true, lazy = true } = {}) {
  const field = [
    ...['id', 'n'].map((name) => ({ name, type: 'Integer', format: '#' })),
    { name: 'op', type: 'String' },
  ];
  const text = (name) => ({
    ...{ name, type: 'TextFileOutput', separator: ',', format: 'UNIX', header: false },
    file: { name: `\${DIR}/${name}`, extention: 'txt', fast_dump: lazy },
  });
  const file = { filename: '${DIR}/in.csv', separator: ',', header: false, lazy_conversion: lazy };
  const steps = [
    { name: 'in', type: 'CsvInput', ...file, fields: { field } },
    { name: 'step', connection: 'db', ...step },
  ];
  const hops = [['in', 'step'], ['step', 'good'], ...(hop ? [['step', 'bad']] : [])];
  const error = {
    ...{ source_step: 'step', target_step: 'bad', is_enabled: hop },
    ...{ fields_valuename: 'fields', codes_valuename: 'code' },
  };
  const source = ktr([...steps, text('good'), ...(hop ? [text('bad')] : [])], {
    hops,
    step_error_handling: { error },
  });
  const folder = scratch({ 'in.csv': lines.join('\n') });
  const { log, counters } = await run(source, { folder, connections: { db: db.url }, watch: false });
  const linesOf = (name) => readFileSync(`${folder}/${name}.txt`, 'utf8').split('\n').slice(0, -1);
  return { log, counters: counters.step, good: () => linesOf('good'), bad: () => linesOf('bad') };
}

describe.each(databaseKinds)('%s', (kind) => {
  const database = useDatabases(kind);
  const ids = Array.from({ length: 40 }, (_, i) => i + 1);
  const table = `CREATE TABLE t (id int PRIMARY KEY, n int, price decimal(8,2) DEFAULT 1.5, s varchar(4) DEFAULT 'a');
    INSERT INTO t (id, n) VALUES ${ids.map((id) => `(${id}, 0)`).join()}`;
  const combination = {
    ...{ type: 'CombinationLookup', table: 't', commit: 100, cache_size: 0 },
    fields: { key: { name: 'id', lookup: 'n' }, return: { name: 'id' } },
  };
  const parameter = { name: 'id' };
  const script = { sql: 'UPDATE t SET n = 7 WHERE id = ?', execute_each_row: true, set_params: true };

  test.each([
    ['ISU001', { type: 'InsertUpdate', ...keyed }, { input: 39, updated: 39 }, ['40', '273']],
    ['UPD001', { type: 'Update', ...keyed }, { input: 39, updated: 39 }, ['40', '273']],
    ['UPD001', { type: 'Update', ...keyed, skip_lookup: true }, { input: 40, updated: 39 }, ['40', '273']],
    ['DEL001', { type: 'Delete', ...keyed }, { updated: 39 }, ['1', '0']],
    ['SUYNC001', synchronize, { updated: 39 }, ['40', '273']],
    ['SUYNC001', { ...synchronize, perform_lookup: true }, { input: 39, updated: 39 }, ['40', '273']],
    ['CBL001', combination, { input: 39, output: 39 }, ['79', '800']],
    ['DBLOOKUPD001', lookUp('n', 'Integer'), { input: 39 }, ['40', '0']],
    [
      'DBJOIN001',
      { type: 'DBJoin', sql: 'SELECT n FROM t WHERE id = ?', parameter: { field: parameter } },
      {},
      ['40', '0'],
    ],
    ['ExecSQL001', { type: 'ExecSQL', ...script, arguments: { argument: parameter } }, {}, ['40', '273']],
  ])(
    'a bad lazy key takes the error hop with %s, and others keep their text (%#)',
    async (code, step, counts, stored) => {
      const db = await database(table);
      const { counters, good, bad } = await through(
        db,
        step,
        ids.map((id) => `${id === 20 ? 'x' : `0${id}`},007,changed`),
      );
      expect(bad()).toEqual([`x,007,changed,,${code}`]);
      expect(good()[0]).toMatch(/^01,007,changed/);
      expect(counters).toMatchObject(counts);
      expect(await db.sql('SELECT count(*), sum(n) FROM t')).toEqual([stored]);
    },
  );

  test('a lazy value is converted only where it is compared or written', async () => {
    const db = await database(table);
    const step = { type: 'InsertUpdate', ...keyed, update_bypassed: true };
    const { counters, good, bad } = await through(db, step, ['1,x,a', '41,x,b', '42,02,c', '042,3,d']);
    expect([good(), bad()]).toEqual([['1,x,a', '42,02,c', '042,3,d'], ['41,x,b,,ISU001']]);
    expect(counters).toMatchObject({ input: 4, output: 1 });
  });

  test.each([
    ['Insert/Update', { type: 'InsertUpdate', ...keyed }],
    ['Update', { type: 'Update', ...keyed }],
    ['Synchronize after merge', { ...synchronize, perform_lookup: true }],
    ['Combination lookup', combination],
  ])('%s of repeated keys does the same with lazy rows as with others', async (_, step) => {
    const db = await database();
    const lines = ids.flatMap((a) =>
      [1, 2, 3].map((b) => `0${(a * b * 7) % 60},0${b},${['new', 'changed', 'deleted'][a % 3]}`),
    );
    const outcomes = [];
    for (const lazy of [true, false]) {
      await db.sql(`DROP TABLE IF EXISTS t; ${table}`);
      const { counters } = await through(db, step, lines, { lazy });
      outcomes.push([counters, await db.sql('SELECT id, n FROM t ORDER BY id')]);
    }
    expect(outcomes[0][0]).toMatchObject({ read: 120, errors: 0 });
    expect(outcomes[0]).toEqual(outcomes[1]);
  });

  test('Database lookup cuts the time off a key with a mask of days, but not off the upper end of BETWEEN', async () => {
    const db = await database("CREATE TABLE t (at timestamp); INSERT INTO t VALUES ('2024-03-01 06:00:00')");
    const meta = { name: 'noon', type: 'Date', conversion_mask: 'yyyy-MM-dd' };
    const between = { name: 'noon', name2: 'noon', field: 'at', condition: 'BETWEEN' };
    const steps = [
      grid('in', ['noon:Date:yyyy-MM-dd HH'], [['2024-03-01 12']]),
      { name: 'days', type: 'SelectValues', fields: { meta } },
      { name: 'step', type: 'DBLookup', connection: 'db', lookup: { table: 't', key: between, value: { name: 'at' } } },
    ];
    const { counters } = await run(ktr(steps), { connections: { db: db.url } });
    expect(counters.step).toMatchObject({ input: 1, written: 1 });
  });

  test('a missing key names its fields on the error hop', async () => {
    const { bad } = await through(await database(table), { type: 'Update', ...keyed }, ['41,x,a']);
    expect(bad()).toEqual(['41,x,a,id,UPD001']);
  });

  test('in batches, Table output rejects a bad text with the code of a single row', async () => {
    const { bad } = await through(await database(table), { ...insert, use_batch: true }, ['41,x,a']);
    expect(bad()).toEqual(['41,x,a,,TOP001']);
  });

  test.each([
    ['names no operation', synchronize, '1,1,', true],
    ['has no table name', { ...synchronize, tablename_in_field: true, tablename_field: 'op' }, '1,1,', true],
    ['has no table name', { ...insert, tablename_in_field: true, tablename_field: 'op' }, '41,1,', true],
    ['uplicate', { ...insert, use_batch: true, ignore_errors: true }, '1,1,a', false],
  ])('neither an error hop nor ignoring errors saves the step from "%s" (%#)', async (message, step, line, hop) => {
    const { log, counters } = await through(await database(table), step, [line], { hop });
    expect(log).toContain(message);
    expect(counters).toMatchObject({ errors: 1, rejected: 0 });
  });

  test.each([
    ['price', 'Integer', '1.5'],
    ['s', 'String', 'a'],
  ])("Database lookup of %s as %s is written by the column's own format", async (name, type, written) => {
    const { good } = await through(await database(table), lookUp(name, type), ['1,1,a'], { lazy: false });
    expect(good()).toEqual([`1,1,a,${written}`]);
  });

  test("Database lookup takes a column's length and precision only where it declares another type", async () => {
    const db = await database(table);
    const declared = [
      ['price', 'Number'],
      ['price', 'String'],
      ['s', 'String'],
      ['s', 'None'],
    ];
    const lookup = { table: 't', key, value: declared.map(([name, type]) => ({ name, type })) };
    const steps = [
      { name: 'in', type: 'TableInput', connection: 'db', sql: 'SELECT id FROM t WHERE id = 1' },
      { name: 'step', type: 'DBLookup', connection: 'db', lookup },
      { name: 'out', type: 'StepMetastructure' },
    ];
    const { rows } = await run(ktr(steps), { connections: { db: db.url } });
    expect(rows.out.slice(1).map((row) => row.slice(4, 6).map(Number))).toEqual([
      [-1, -1],
      [8, 2],
      [-1, -1],
      [4, -1],
    ]);
  });
});
