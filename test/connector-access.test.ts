import { expect, test } from 'vitest';
import { accessFile } from './support/access-file.js';
import { grid, ktr, rejecting, scratch } from './support/files.js';
import { run } from './support/run.js';

const columns = [
  'id:long',
  'name:text',
  'count:integer',
  'price:currency',
  'share:float',
  'at:datetime',
  'paid:boolean',
  'key:guid',
];
const orders = accessFile('Orders', columns, [
  [1, '名前', 7, -123_456, 0.1, 45_292.5, true, '00112233445566778899aabbccddeeff'],
  [2, null, null, null, null, null, false, null],
]);

const input = (fields, settings = {}) => ({
  name: 'read',
  type: 'AccessInput',
  table_name: 'orders',
  file: { name: '${DIR}/a.mdb', file_required: true },
  fields: {
    field: fields
      .map((each) => each.split(':'))
      .map(([name, type, repeat]) => ({ name, attribut: name, type, repeat })),
  },
  ...settings,
});
const read = (steps, files, options = {}) =>
  run(ktr([steps].flat(), options), { folder: scratch(files), properties: { 'user.timezone': 'Asia/Shanghai' } });

test("columns have Kettle's types, and times are in the run's zone", async () => {
  const { rows, log } = await read(input(columns.map((each) => each.split(':')[0])), { 'a.mdb': orders });
  expect(rows.read, log).toEqual([
    ['1', '名前', '7.0', '-12.3456', '0.1', '2024/01/01 12:00:00.000', 'Y', '{33221100-5544-7766-8899-AABBCCDDEEFF}'],
    ['2', null, null, null, null, null, 'N', null],
  ]);
});

test('files that rows name are numbered one by one, and a value repeats', async () => {
  const settings = {
    filefield: true,
    filename_Field: 'file',
    rownum: true,
    rownum_field: 'row',
    resetrownumber: true,
    tablename: true,
    tablename_field: 'table',
  };
  const names = grid('in', ['file'], [['${DIR}/a.mdb'], ['${DIR}/empty.mdb'], ['${DIR}/a.mdb']]);
  const { rows } = await read([names, input(['name:String:Y'], settings)], {
    'a.mdb': orders,
    'empty.mdb': accessFile('Orders', columns, []),
  });
  expect(rows.read.map((row) => row.slice(1).join())).toEqual([0, 1, 0, 1].map((number) => `名前,Orders,${number}`));
});

test('a long table is read whole, or up to the limit', async () => {
  const files = {
    'a.mdb': accessFile(
      'Orders',
      ['id:long'],
      Array.from({ length: 20_050 }, (_, id) => [id]),
    ),
  };
  expect(
    (await read(input(['id']), files)).rows.read.every(([id], i, all) => id === String(i) && all.length === 20_050),
  ).toBe(true);
  expect((await read(input(['id'], { limit: 2 }), files)).rows.read).toHaveLength(2);
});

test.each([
  [input(['id'], { table_name: 'Items' }), orders, 'a.mdb: It has no table "Items". It has: Orders.'],
  [input(['total']), orders, 'has no column "total"'],
  [input(['id']), 'id,name', 'a.mdb: It is not an Access database'],
  [input(['id']), orders.subarray(0, -4096), 'a.mdb: '],
])('a fault names its file (%#)', async (step, content, message) => {
  const { ok, log } = await read(step, { 'a.mdb': content });
  expect(ok).toBe(false);
  expect(log).toContain(message);
});

test('a value that does not fit its field rejects the row', async () => {
  const { rows } = await read(
    [input(['name:Integer']), { name: 'bad', type: 'Dummy' }],
    { 'a.mdb': orders },
    rejecting('read'),
  );
  expect([rows.read, rows.bad]).toEqual([[[null]], [[null, expect.stringContaining('名前'), 'AccessInput001']]]);
});
