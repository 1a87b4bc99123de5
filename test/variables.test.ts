import { readFileSync } from 'node:fs';
import os from 'node:os';
import { describe, expect, test } from 'vitest';
import { grid, kjb, ktr, scratch } from './support/files.js';
import { command, run } from './support/run.js';
import { column } from './support/steps.js';

/** A transformation that appends a text, with its variables replaced, to the file `seen`. */
const noting = (variable, info = {}) =>
  ktr(
    [
      { name: 'get', type: 'GetVariable', fields: { field: { name: 'v', variable } } },
      {
        name: 'note',
        type: 'TextFileOutput',
        format: 'UNIX',
        file: { name: '${Internal.Entry.Current.Directory}/seen', append: true },
      },
    ],
    { info },
  );
const seenIn = (folder) => readFileSync(`${folder}/seen`, 'utf8').trim().split('\n');
const file = (name) => ({ filename: `\${DIR}/${name}` });
const executor = (type, name, inherit_all_vars, more = {}) => ({
  name: 'run',
  type,
  ...file(name),
  group_size: 1,
  parameters: { inherit_all_vars },
  ...more,
});

describe('a variable that an earlier step sets', () => {
  const children = {
    'an inheriting Transformation executor': executor('TransExecutor', 'child.ktr', true),
    'a Transformation executor that does not inherit': executor('TransExecutor', 'child.ktr', false),
    'a child that declares it as a parameter': executor('TransExecutor', 'declaring.ktr', true),
    'a transformation in a Job executor': executor('JobExecutor', 'child.kjb', true),
    'an injected template': { name: 'run', type: 'MetaInject', ...file('child.ktr') },
  };

  test.each([
    ['an inheriting Transformation executor', 'JVM', 'set'],
    ['an inheriting Transformation executor', 'ROOT_JOB', 'set'],
    ['an inheriting Transformation executor', 'PARENT_JOB', 'set'],
    ['a Transformation executor that does not inherit', 'JVM', 'set'],
    ['a Transformation executor that does not inherit', 'ROOT_JOB', '${DAY}'],
    ['a child that declares it as a parameter', 'JVM', 'default'],
    ['a transformation in a Job executor', 'JVM', 'set'],
    ['a transformation in a Job executor', 'ROOT_JOB', '${DAY}'],
    ['an injected template', 'JVM', 'set'],
    ['an injected template', 'PARENT_JOB', '${DAY}'],
  ])('is, for %s and the scope %s, %s', async (child, variable_type, expected) => {
    const setter = {
      name: 'set',
      type: 'SetVariable',
      fields: { field: { field_name: 'v', variable_name: 'DAY', variable_type } },
    };
    const folder = scratch({
      'parent.ktr': ktr([grid('in', ['v'], [['set']]), setter, children[child]]),
      'child.ktr': noting('${DAY}'),
      'declaring.ktr': noting('${DAY}', { parameters: { parameter: { name: 'DAY', default_value: 'default' } } }),
      'child.kjb': kjb([{ name: 'child', type: 'TRANS', ...file('child.ktr') }]),
    });
    await run(kjb([{ name: 'parent', type: 'TRANS', ...file('parent.ktr') }]), { folder });
    expect(seenIn(folder)).toEqual([expected]);
  });
});

test('each run of a Job executor starts with the variables that the one before left', async () => {
  const field = { variable_name: 'LAST', variable_value: '${NOW}', variable_type: 'CURRENT_JOB' };
  const folder = scratch({
    'child.ktr': noting('${LAST} ${NOW}'),
    'child.kjb': kjb([
      { name: 'child', type: 'TRANS', ...file('child.ktr') },
      { name: 'set', type: 'SET_VARIABLES', replacevars: true, fields: { field } },
    ]),
  });
  const parameters = { inherit_all_vars: true, variablemapping: { variable: 'NOW', field: 'v' } };
  await run(ktr([grid('in', ['v'], column('a', 'b')), executor('JobExecutor', 'child.kjb', true, { parameters })]), {
    folder,
  });
  expect(seenIn(folder)).toEqual(['${LAST} a', 'a b']);
});

test("a Transformation executor's parameter has its field's mask only in a full group, and no null shifts it", async () => {
  const folder = scratch({ 'child.ktr': noting('${N}') });
  const input = grid(
    'in',
    ['none', 'n:Integer:000'],
    [1, 2, 3].map((n) => [null, n]),
  );
  const parameters = { variablemapping: { variable: 'N', field: 'n' } };
  await run(ktr([input, executor('TransExecutor', 'child.ktr', false, { group_size: 2, parameters })]), { folder });
  expect(seenIn(folder)).toEqual(['002', '3']);
});

test.each([
  [':Asia/Tokyo', 'Asia/Tokyo'],
  ['CST-8', 'GMT+08:00'],
  ['UTC0', 'GMT'],
])("a JVM's properties are variables, with TZ=%s", async (TZ, zone) => {
  const folder = scratch({
    'main.ktr': noting('${user.timezone} ${user.language}_${user.country} ${file.encoding} ${os.version} ${user.name}'),
  });
  await command('pan', [`-file=${folder}/main.ktr`], { env: { TZ, LC_ALL: 'pt_BR.UTF-8', USER: '' } });
  expect(seenIn(folder)).toEqual([`${zone} pt_BR UTF-8 ${os.release()} ${os.userInfo().username}`]);
});
