import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { grid, kjb, ktr, scratch } from './support/files.js';
import { run } from './support/run.js';
import { csvLines, readSheets } from './support/workbooks.js';

const files = {
  'load.ktr': ktr([{ name: 'Read <orders>', type: 'NotOurs' }], {
    info: { name: 'load', description: '<script>', extended_description: 'At length', created_user: 'ann' },
  }),
  'night.kjb': kjb([{ name: 'Done', type: 'SUCCESS' }], { description: 'Nightly' }),
};

async function document(rows, settings = {}) {
  const folder = scratch(files);
  const fields = { filename_field: 'file', file_type_field: 'kind' };
  const step = { name: 'doc', type: 'AutoDoc', ...fields, target_file: '${DIR}/doc.html', output_type: 'HTML' };
  const named = rows.map(([name, kind]) => [path.join(folder, name), kind]);
  const outcome = await run(ktr([grid('in', ['file', 'kind'], named), { ...step, ...settings }]), { folder });
  return { ...outcome, target: path.join(folder, 'doc.html') };
}

test('describes each file with the chosen facts and a diagram', async () => {
  const listed = [
    ['load.ktr', 'Transformation'],
    ['night.kjb', 'JOB'],
  ];
  const wanted = { include_description: true, include_creation: true, include_image: true };
  const { rows, log, target } = await document(listed, wanted);
  expect(rows.doc, log).toEqual([[target]]);
  const page = readFileSync(target, 'utf8');
  expect(page).toMatch(
    /load\.ktr.*&#60;script&#62;.*- by ann.*<svg.*Read &#60;orders.*night\.kjb.*Nightly.*<svg.*Done/s,
  );
  expect(page).not.toContain('At length');
});

test('a workbook lists the facts and the hops', async () => {
  const { target } = await document([['night.kjb', 'Job']], {
    output_type: 'XLS',
    include_name: true,
    include_image: true,
  });
  const { Documentation } = await readSheets(target);
  expect(csvLines(Documentation).join('\n')).toMatch(/night\.kjb,\nName,test,\nHop,Start,Done/);
});

test('writes nothing without rows', async () => {
  const { ok, target } = await document([]);
  expect([ok, existsSync(target)]).toEqual([true, false]);
});

test.each([
  ['Job', {}, 'This is a transformation, not a job.'],
  ['Report', {}, 'not Transformation or Job'],
  ['Transformation', { output_type: 'PDF' }, 'Documentation as PDF is not supported'],
])('fails for %s with %j', async (kind, settings, message) => {
  const outcome = await document([['load.ktr', kind]], settings).catch((error) => ({ log: error.message }));
  expect(outcome.log).toContain(message);
});
