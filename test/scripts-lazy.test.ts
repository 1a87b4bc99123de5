import { readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { ktr, scratch } from './support/files.js';
import { run } from './support/run.js';

const formula = (type, source) => ({
  type,
  formula: { field_name: 'b', formula_string: source, value_type: 'Integer', replace_field: 'b' },
});
const script = (source) => ({
  type: 'ScriptValueMod',
  compatible: false,
  script: source,
  fields: { field: { name: 'b', type: 'Integer', replace: true } },
});

test.each([
  [formula('Formula', '[a] + [b]'), '007;9'],
  [formula('Janino', 'a + b'), '007;9'],
  [{ type: 'JavaFilter', condition: 'a > b' }, '007;02'],
  [script('b += a'), '007;9'],
  [script('while (b < 9) b += a'), '007;9'],
  [script('b += Number(row[0])'), '7;9'],
])('lazy fields are read as values, and pass on as they were written (%#)', async (step, line) => {
  const folder = scratch({ 'in.csv': '007;02\n' });
  const field = ['a', 'b'].map((name) => ({ name, type: 'Integer', format: '#' }));
  const input = {
    name: 'in',
    type: 'CsvInput',
    filename: '${DIR}/in.csv',
    separator: ';',
    header: false,
    lazy_conversion: true,
    fields: { field },
  };
  const output = {
    name: 'out',
    type: 'TextFileOutput',
    separator: ';',
    header: false,
    format: 'UNIX',
    file: { name: '${DIR}/out', extention: 'csv', fast_dump: true },
  };
  const { log } = await run(ktr([input, { name: 'step', ...step }, output]), { folder });
  expect(readFileSync(path.join(folder, 'out.csv'), 'utf8'), log).toBe(`${line}\n`);
});
