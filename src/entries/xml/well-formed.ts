import { defineEntry } from '../../engine/define-entry.js';
import { choice, expanded, flag, integer, list, path } from '../../engine/settings.js';
import { inputFile, readWhole, type InputFile } from '../../files/input-file.js';
import { folderContents, wildcardMatcher } from '../../files/listing.js';
import { parseXml } from '../../files/xml/document.js';
import { messageOf } from '../../model/errors.js';
import { textsOfRow } from '../shared/result-row.js';

export default defineEntry({
  type: 'XML_WELL_FORMED',
  summary: 'Checks that XML files are well formed.',
  settings: {
    sources: list('fields/field', { name: path('source_filefolder'), wildcard: expanded('wildcard') }),
    usesResultRows: flag('arg_from_previous'),
    includesSubfolders: flag('include_subfolders'),
    condition: choice('success_condition', [
      'success_if_no_errors',
      'success_when_at_least',
      'success_if_bad_formed_files_less',
    ]),
    limit: integer('nr_errors_less_than', { default: 10 }),
    resultFiles: choice('resultfilenames', [
      'all_filenames',
      'only_well_formed_filenames',
      'only_bad_formed_filenames',
    ]),
  },
  async run({ settings, result, log, signal, addResultFile }) {
    const { condition, limit, resultFiles } = settings;
    const sources = settings.usesResultRows
      ? result.rows.map(textsOfRow).map(([name = '', wildcard = '']) => ({ name, wildcard }))
      : settings.sources;
    let [good, bad, missing] = [0, 0, 0];
    const holds = (): boolean =>
      condition === 'success_if_no_errors'
        ? !bad && !missing
        : condition === 'success_when_at_least'
          ? good >= limit
          : bad < limit;
    const isLost = (): boolean => condition !== 'success_when_at_least' && !holds();

    async function check(file: InputFile): Promise<void> {
      signal.throwIfAborted();
      try {
        parseXml(await readWhole(file)).dispose();
        good++;
        if (resultFiles !== 'only_bad_formed_filenames') addResultFile(file.path);
      } catch (error) {
        log.error(`${file.path}: ${messageOf(error)}`);
        bad++;
        if (resultFiles !== 'only_well_formed_filenames') addResultFile(file.path);
      }
    }

    for (const { name, wildcard } of sources) {
      if (isLost()) break;
      const source = await inputFile(name);
      const matches = wildcardMatcher(wildcard);
      if (source.kind === 'file') await check(source);
      else if (source.kind === 'folder') {
        for (const file of await folderContents(source, settings.includesSubfolders))
          if (file.kind === 'file' && matches(file.baseName) && !isLost()) await check(file);
      } else {
        log.error(`${source.path} does not exist.`);
        missing++;
      }
    }
    Object.assign(result.counters, { errors: holds() ? 0 : bad + missing, rejected: bad, written: good });
    return holds();
  },
});
