import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { grid, ktr, scratch } from './support/files.js';
import { fieldsOf, readWith } from './support/formats.js';
import { run } from './support/run.js';

describe.each(['', '/r/a'])('Get data from XML with the prune path "%s"', (prunePath) => {
  it.each([
    ['UTF-8', Buffer.from('<?xml version="1.0" encoding="ISO-8859-1"?><r><a>é</a></r>', 'latin1')],
    ['ISO-8859-1', '<?xml version="1.0" encoding="UTF-8"?><r><a>é</a></r>'],
    ['ISO-8859-1', '<r><a>é</a></r>'],
  ])('takes the encoding from the document, though the step says %s', async (encoding, xml) => {
    const fields = fieldsOf(['a'], () => ({ xpath: '.' }));
    const step = { type: 'getXMLData', file: { name: '${DIR}/in' }, loopxpath: '/r/a', fields, encoding, prunePath };
    expect(await readWith(step, scratch({ in: xml }))).toEqual([['é']]);
  });
});

it.each(['getXMLData', 'JsonInput', 'YamlInput'])(
  '%s needs a required file even if none may be found',
  async (type) => {
    const fields = fieldsOf(['a'], () => ({ xpath: '.', path: '$.a' }));
    const read = (file_required) =>
      readWith(
        { type, file: { name: '${DIR}/in', file_required }, loopxpath: '/r', fields, doNotFailIfNoFile: true },
        scratch({}),
      );
    expect(await read(false)).toEqual([]);
    expect(await read(true)).toMatch(/required file .* does not exist/);
  },
);

describe('XML output', () => {
  const output = (fields, file = {}) => ({
    name: 'out',
    type: 'XMLOutput',
    xml_main_element: 'R',
    xml_repeat_element: 'r',
    file: { name: '${DIR}/out.xml', ...file },
    fields,
  });
  const rows = grid(
    'in',
    ['a', 'b'],
    [
      ['1', '2'],
      [null, '3'],
    ],
  );

  it.each([
    [['a', 'b'], '<r a="1" b="2" />\n<r b="3" />\n'],
    [['b'], '<r b="2"><a>1</a></r>\n<r b="3" />\n'],
  ])('closes a row without content at once (attributes %s)', async (attributes, expected) => {
    const fields = fieldsOf(['a', 'b'], (name) => ({
      content_type: attributes.includes(name) ? 'Attribute' : 'Element',
    }));
    const { folder } = await run(ktr([rows, output(fields, { omit_null_values: true })]));
    expect(readFileSync(`${folder}/out.xml`, 'utf8')).toContain(`<R>\n${expected}</R>`);
  });

  it('passes on the lengths of its fields', async () => {
    const text = { name: 'text', type: 'TextFileOutput', file: { name: '${DIR}/out.txt' }, format: 'UNIX' };
    const fields = fieldsOf(['n:Integer'], () => ({ length: 4 }));
    const { folder } = await run(ktr([grid('in', ['n:Integer'], [['7']]), output(fields), text]));
    expect(readFileSync(`${folder}/out.txt`, 'utf8').trim()).toBe('0007');
  });
});

it('Excel output gives a new sheet its titles whatever the header setting, and only once', async () => {
  const folder = scratch({});
  const output = { name: 'out', type: 'ExcelOutput', header: false, append: true, file: { name: '${DIR}/out.xls' } };
  for (const value of ['x', 'y']) await run(ktr([grid('in', ['a'], [[value]]), output]), { folder });
  const input = { type: 'ExcelInput', file: { name: '${DIR}/out.xls' }, fields: fieldsOf(['a']) };
  expect(await readWith(input, folder)).toEqual([['a'], ['x'], ['y']]);
});

it('XSLT names its result field on the error hop', async () => {
  const settings = {
    fieldname: 'x',
    resultfieldname: 'out',
    xslfilefielduse: true,
    xslfilefield: 'x',
    xslfieldisafile: false,
  };
  const error = {
    source_step: 'step',
    target_step: 'bad',
    is_enabled: true,
    fields_valuename: 'f',
    codes_valuename: 'c',
  };
  const steps = [
    grid('in', ['x'], [['<a']]),
    { name: 'step', type: 'XSLT', ...settings },
    { name: 'bad', type: 'Dummy' },
  ];
  const { rows } = await run(ktr(steps, { step_error_handling: { error } }));
  expect(rows.bad).toEqual([['<a', 'out', 'XSLT01']]);
});
