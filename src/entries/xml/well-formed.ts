import { choice, defineEntry, list } from '../../sdk/index.js';
import { readWhole, type InputFile } from '../../io/input-file.js';
import { parseXml } from '../../formats/xml/document.js';
import { messageOf } from '../../values/errors.js';
import { itemsOf, selectionSettings, unlessFromRows } from '../shared/files/selection.js';
import { sourceSettings, sweep, sweepRule } from '../shared/files/sweep.js';

async function check(file: InputFile): Promise<void> {
  try {
    parseXml(await readWhole(file), { ignoresNamespaces: true }).dispose();
  } catch (error) {
    throw new Error(`${file.path}: ${messageOf(error)}`, { cause: error });
  }
}

export default defineEntry({
  type: 'XML_WELL_FORMED',
  role: 'support',
  summary: 'Checks that XML files are well formed.',
  settings: {
    ...selectionSettings,
    items: unlessFromRows(list('fields/field', sourceSettings)),
    ...sweepRule('success_if_bad_formed_files_less'),
    resultFiles: choice('resultfilenames', [
      'all_filenames',
      'only_well_formed_filenames',
      'only_bad_formed_filenames',
    ]),
  },
  run(context) {
    const { resultFiles } = context.settings;
    return sweep(context, {
      sources: itemsOf(context, 'name', 'wildcard'),
      work: check,
      adds: { good: resultFiles !== 'only_bad_formed_filenames', bad: resultFiles !== 'only_well_formed_filenames' },
    });
  },
});
