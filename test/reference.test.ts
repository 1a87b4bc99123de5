import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { differencesPage, missingLabels, referencePages } from '../scripts/reference.js';

test('the reference pages agree with the declarations; `npm run docs` rewrites them', async () => {
  for (const [name, text] of await referencePages()) await expect(text).toMatchFileSnapshot(`../docs/${name}`);
  const differences = readFileSync('docs/differences.md', 'utf8');
  await expect(await differencesPage(differences)).toMatchFileSnapshot('../docs/differences.md');
});

test('no page is left from a category that is gone', async () => {
  const pages = await referencePages();
  const files = ['steps', 'entries'].flatMap((folder) =>
    readdirSync(`docs/${folder}`).map((name) => `${folder}/${name}`),
  );
  expect(files.filter((file) => !pages.has(file))).toEqual([]);
});

test('every type has its name in Spoon, and every setting a label', async () => {
  expect(await missingLabels()).toEqual([]);
});
