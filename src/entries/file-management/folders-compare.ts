import { relative } from 'node:path';
import { choice, defineEntry, flag, path, regex, required, usedIf } from '../../sdk/index.js';
import type { InputFile } from '../../io/input-file.js';
import { folderContents, wildcardMatcher } from '../../io/listing.js';
import { haveSameBytes } from '../shared/files/disk.js';
import { existing } from '../shared/files/selection.js';

export default defineEntry({
  type: 'FOLDERS_COMPARE',
  role: 'condition',
  summary: 'Tests whether two folders hold the same names, and optionally the same sizes or bytes.',
  differences: ['Files are paired by their paths within the folders; Kettle pairs them by short name alone.'],
  settings: {
    first: required(path('filename1')),
    second: required(path('filename2')),
    isDeep: flag('include_subfolders'),
    only: choice('compareonly', ['all', 'only_files', 'only_folders', 'specify'], { otherwise: 'all' }),
    wildcard: usedIf(({ only }: { only: string }) => only === 'specify', regex('wildcard')),
    comparesSize: flag('compare_filesize'),
    comparesBytes: flag('compare_filecontent'),
  },
  async run({ settings, log }) {
    const [first, second] = [await existing(settings.first), await existing(settings.second)];
    if (first.kind !== second.kind) {
      log.error(`The ${first.kind} ${first.path} cannot be compared with the ${second.kind} ${second.path}.`);
      return false;
    }
    if (first.kind === 'file') return haveSameBytes(first, second);

    const matches = wildcardMatcher(settings.only === 'specify' ? settings.wildcard : '');
    const leftOut = settings.only === 'only_files' ? 'folder' : settings.only === 'only_folders' ? 'file' : 'missing';
    const contentsOf = async (folder: InputFile): Promise<Map<string, InputFile>> => {
      const files = (await folderContents(folder, settings.isDeep)).filter(
        ({ kind, baseName }) => kind !== leftOut && matches(baseName),
      );
      return new Map(files.map((file) => [relative(folder.path, file.path), file]));
    };
    const [left, right] = [await contentsOf(first), await contentsOf(second)];
    if (left.size !== right.size) return false;
    for (const [name, file] of left) {
      const other = right.get(name);
      if (other?.kind !== file.kind) return false;
      if (file.kind === 'folder') continue;
      if (settings.comparesSize && file.size !== other.size) return false;
      if (settings.comparesBytes && !(await haveSameBytes(file, other))) return false;
    }
    return true;
  },
});
