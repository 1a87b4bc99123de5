import { parseXml } from '../../formats/xml/document.js';
import { readWhole, type InputFile } from '../../io/file-system/input-file.js';
import { choice, defineEntry, readsFile } from '../../sdk/index.js';
import { messageOf } from '../../values/errors.js';
import { badFilesRule, processEachFile, sourceSettings } from '../shared/files/each-file.js';
import { fileList, itemsOf, listedNames, selectionSettings } from '../shared/files/selection.js';

async function requireWellFormed(file: InputFile): Promise<void> {
  try {
    parseXml(await readWhole(file), { ignoresNamespaces: true }).dispose();
  } catch (error) {
    throw new Error(`${file.path}: ${messageOf(error)}`, { cause: error });
  }
}

export default defineEntry({
  type: 'XML_WELL_FORMED',
  name: 'Check if XML file is well formed',
  role: 'support',
  summary: 'Checks that XML files are well formed.',
  settings: {
    ...selectionSettings,
    items: fileList(sourceSettings),
    ...badFilesRule('success_if_bad_formed_files_less'),
    resultFiles: choice(
      'resultfilenames',
      ['all_filenames', 'only_well_formed_filenames', 'only_bad_formed_filenames'],
      {
        label: 'Add filenames',
        about: 'Says which files become result files.',
      },
    ),
  },
  effects: (settings) => listedNames(settings, 'name').map(readsFile),
  run(context) {
    const { resultFiles } = context.settings;
    return processEachFile(context, {
      sources: itemsOf(context, 'name', 'wildcard'),
      work: requireWellFormed,
      adds: { good: resultFiles !== 'only_bad_formed_filenames', bad: resultFiles !== 'only_well_formed_filenames' },
    });
  },
});
