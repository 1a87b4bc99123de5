import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { ktr, scratch } from './support/files.js';
import { fieldsOf } from './support/formats.js';
import { run } from './support/run.js';
import { csvInput } from './support/text.js';

const file = { name: '${DIR}/out' };
const fields = ['n:Number:0.0##', 't', 'd:Date:yyyy/MM'];
const writers = [
  {
    step: {
      type: 'JsonOutput',
      operation_type: 'writetofile',
      jsonBloc: 'rows',
      nrRowsInBloc: 0,
      fields: fieldsOf(fields, (element) => ({ element })),
    },
    rows: '{"t":"é<\\/","d":"2020\\/01","n":1.5},{"t":null,"d":null,"n":-0.125}',
    whole: (rows) => `{"rows":[${rows.join()}]}`,
  },
  {
    step: { type: 'XMLOutput', xml_main_element: 'all', xml_repeat_element: 'r' },
    rows: '<r><n>1.5</n> <t>é&lt;/</t> <d>2020/01</d></r>\n<r><n>-0.125</n> <t /> <d /></r>\n',
    whole: (rows) => `<?xml version='1.0' encoding='UTF-8'?>\n<all>\n${rows.join('')}</all>\n`,
  },
];

test.each(writers)('$step.type writes the same with and without worker threads', async ({ step, rows, whole }) => {
  const reader = csvInput([], { header: false, fields: fieldsOf(fields) });
  for (const forced of 'NY') {
    const folder = scratch({ 'in.txt': '1.50;é</;2020/01\n-0.125;;\n'.repeat(150) });
    const properties = { SAMOVAR_CHUNK_BYTES: '500', SAMOVAR_FORCE_THREADS: forced };
    await run(ktr([reader, { name: 'write', file, ...step }]), { folder, properties, watch: false });
    expect(readFileSync(`${folder}/out`, 'utf8')).toBe(whole(Array(150).fill(rows)));
  }
});
