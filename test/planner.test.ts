import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { check, defineStep, plan, run } from '../src/index.js';
import { readTree } from './support/cases/changed-files.js';
import { grid, ktr, scratch } from './support/files.js';

const namesOf = ({ fields }) => fields?.map(({ name, type }) => `${name}:${type}`);

async function planOf(source, others = {}) {
  const steps = await plan(path.join(scratch({ 'main.ktr': source, ...others }), 'main.ktr'));
  return Object.fromEntries(steps.map((each) => [each.step, each]));
}

const orders = grid('orders', ['id:Integer', 'price:Number', 'count:Integer', 'note'], []);
const calculation = (field_name, calc_type, field_a, field_b) => ({
  field_name,
  calc_type,
  field_a,
  field_b,
  value_type: 'Number',
});
const shop = { name: 'shop', type: 'POSTGRESQL', server: 'db', database: 'shop', password: 'sesame-1234' };

describe('the plan of a transformation', () => {
  test('follows fields through the steps, and says what each new one is made from', async () => {
    const { total, select } = await planOf(
      ktr([
        orders,
        {
          name: 'total',
          type: 'Calculator',
          calculation: [calculation('sum', 'MULTIPLY', 'price', 'count'), calculation('twice', 'ADD', 'sum', 'sum')],
        },
        { name: 'select', type: 'SelectValues', fields: { field: [{ name: 'id', rename: 'key' }, { name: 'twice' }] } },
      ]),
    );
    expect(total.flow).toEqual({
      reads: ['price', 'count'],
      changes: [],
      adds: [
        { name: 'sum', from: ['price', 'count'] },
        { name: 'twice', from: ['price', 'count'] },
      ],
      drops: [],
    });
    expect(namesOf(select)).toEqual(['key:Integer', 'twice:Number']);
    expect(select.flow).toMatchObject({
      adds: [{ name: 'key', from: ['id'] }],
      drops: ['id', 'price', 'count', 'note', 'sum'],
    });
  });

  test('has no fields where a database decides them, and names tables without their passwords', async () => {
    const read = { name: 'read', type: 'TableInput', connection: 'shop', sql: 'SELECT * FROM orders' };
    const write = { name: 'write', type: 'TableOutput', connection: 'shop', schema: 'dw', table: 'facts' };
    const steps = await planOf(ktr([read, write], { connection: shop }));
    expect([steps.read.fields, steps.write.fields]).toEqual([undefined, undefined]);
    expect(steps.read.effects).toEqual([{ kind: 'sql', action: 'read', name: read.sql, connection: 'shop' }]);
    expect(steps.write.effects).toEqual([{ kind: 'table', action: 'insert', name: 'dw.facts', connection: 'shop' }]);
    expect(JSON.stringify(steps)).not.toContain(shop.password);
  });

  test('has the fields of an error hop', async () => {
    const select = { name: 'select', type: 'SelectValues', fields: { field: { name: 'id' } } };
    const error = { source_step: 'select', target_step: 'bad', is_enabled: true, codes_valuename: 'code' };
    const { bad } = await planOf(
      ktr([orders, select, { name: 'bad', type: 'Dummy' }], { step_error_handling: { error } }),
    );
    expect(namesOf(bad)).toEqual([...namesOf({ fields: (await planOf(ktr([orders]))).orders.fields }), 'code:String']);
  });

  const mappingOf = (file) => ({
    name: 'map',
    type: 'SimpleMapping',
    specification_method: 'filename',
    filename: `\${Internal.Entry.Current.Directory}/${file}`,
    mappings: {
      input: { mapping: { connector: { parent: 'note', child: 'text' } } },
      output: { mapping: { connector: { parent: 'mark', child: 'flag' } } },
    },
  });
  const ports = [
    { name: 'in', type: 'MappingInput' },
    { name: 'out', type: 'MappingOutput' },
  ];

  test('follows fields through a mapping', async () => {
    const add = { name: 'add', type: 'Constant', fields: { field: { name: 'mark', type: 'Boolean', nullif: 'Y' } } };
    const { map } = await planOf(ktr([orders, mappingOf('child.ktr')]), {
      'child.ktr': ktr([ports[0], add, ports[1]]),
    });
    expect(namesOf(map)).toEqual(['id:Integer', 'price:Number', 'count:Integer', 'text:String', 'flag:Boolean']);
  });

  test('ends for a mapping that runs itself', async () => {
    const { map } = await planOf(ktr([ports[0], mappingOf('main.ktr'), ports[1]]));
    expect(map).toMatchObject({ type: 'SimpleMapping', fields: undefined });
  });
});

test('check sets writers up without touching their files', async () => {
  const writers = ['TextFileOutput', 'XMLOutput', 'CubeOutput', 'ExcelOutput'].map((type) => ({
    name: type,
    type,
    xml_main_element: 'rows',
    xml_repeat_element: 'row',
    file: { name: '${Internal.Entry.Current.Directory}/out/rows', sheetname: 'rows', create_parent_folder: true },
  }));
  const folder = scratch({ 'main.ktr': ktr([orders, ...writers]), 'out/rows': 'old' });
  const before = readTree(folder);
  expect((await check(folder)).files).toMatchObject([{ status: 'ready' }]);
  expect(readTree(folder)).toEqual(before);
});

test('a plugin that says `writes` is refused, since a preview would otherwise run it', async () => {
  const old = defineStep({ type: 'Old', summary: '', settings: {}, writes: () => true, stateless: () => (row) => row });
  const file = path.join(scratch({ 'main.ktr': ktr([orders]) }), 'main.ktr');
  await expect(run(file, { plugins: [old] })).rejects.toThrow('The plugin "Old" declares `writes`. Use `effects`');
});
