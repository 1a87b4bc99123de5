import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { differencesPage, entriesPage, stepsPage } from '../scripts/reference.js';

test('the reference pages agree with the declarations; `npm run docs` rewrites them', async () => {
  await expect(await stepsPage()).toMatchFileSnapshot('../docs/steps.md');
  await expect(await entriesPage()).toMatchFileSnapshot('../docs/entries.md');
  const differences = readFileSync(new URL('../docs/differences.md', import.meta.url), 'utf8');
  await expect(await differencesPage(differences)).toMatchFileSnapshot('../docs/differences.md');
});
