import { isUtf8 } from 'node:buffer';
import path from 'node:path';
import { localStats, readLocalFile } from '../../io/local-files.js';
import type { DraftedNode } from './draft.js';

type Deliveries = Record<string, { files: Record<string, string> } | undefined>;

/** The `entries` of a test in `folder` that stand in for downloads. Each writes its files with the text that they have now. */
export function deliveriesOf(
  downloads: readonly [entry: string, file: string][],
  drafted: readonly DraftedNode[],
  folder: string,
): Deliveries {
  const mocked = drafted.filter(({ replacedUnder }) => replacedUnder === 'entries').map(({ key }) => key);
  const deliveries: Deliveries = {};
  for (const [entry, file] of downloads) {
    if (!mocked.includes(entry))
      throw new Error(`The test mocks no entry named "${entry}". It mocks: ${mocked.join(', ') || 'none'}.`);
    if (!localStats(file)?.isFile) throw new Error(`There is no file ${file} for "${entry}" to deliver.`);
    const bytes = readLocalFile(file);
    if (!isUtf8(bytes)) throw new Error(`${file} is not text in UTF-8, so a test cannot hold it.`);
    const { files } = (deliveries[entry] ??= { files: {} });
    files[path.relative(folder, file).replaceAll(path.sep, '/')] = bytes.toString();
  }
  return deliveries;
}
