import {
  choice,
  defineEntry,
  expanded,
  flag,
  group,
  labelled,
  list,
  path,
  readsFile,
  regex,
  required,
  usedIf,
  type EntryContext,
  type SettingsOf,
} from '../../sdk/index.js';
import type { InputFile } from '../../io/file-system/input-file.js';
import { wildcardMatcher } from '../../io/file-system/listing.js';
import { comparisonSettings, meetsCondition, parseDouble } from '../shared/comparison.js';
import { ItemCounter } from '../shared/files/item-counter.js';
import { filesOf, findExisting, matchingResultFiles } from '../shared/files/selection.js';
import { textOfField } from '../shared/result-row.js';

const scales = ['bytes', 'kbytes', 'mbytes', 'gbytes'] as const;

const itemSettings = {
  name: required(path('source_filefolder', { label: 'File/Folder source' })),
  wildcard: regex('wildcard', { label: 'Wildcard' }),
  includesSubfolders: flag('include_subFolders', { label: 'Include subfolders' }),
};

const schema = {
  source: choice('source_files', ['files', 'filenamesresult', 'previousresult'], {
    label: 'Source files',
    otherwise: 'files',
    about: '`files` takes the list, `filenamesresult` the result files, and `previousresult` the result rows.',
    choiceLabels: {
      files: 'The listed files',
      filenamesresult: 'The result files',
      previousresult: 'The files that the result rows name',
    },
  }),
  items: usedIf(
    ({ source }: { source: string }) => source === 'files',
    required(list('fields/field', itemSettings, { label: 'Files/Folders' })),
  ),
  resultWildcard: usedIf(
    ({ source }: { source: string }) => source === 'filenamesresult',
    regex('result_filenames_wildcard', { label: 'Wildcard', about: 'It selects among the result files.' }),
  ),
  rowFields: usedIf(
    ({ source }: { source: string }) => source === 'previousresult',
    group('', {
      name: expanded('result_field_file', { label: 'File Result field' }),
      wildcard: expanded('result_field_wildcard', { label: 'Wildcard result field' }),
      includesSubfolders: expanded('result_field_includesubfolders', { label: 'Include subfolders result field' }),
    }),
  ),
  measure: choice('evaluation_type', ['size', 'count'], { label: 'Evaluate', otherwise: 'size' }),
  scale: usedIf(
    ({ measure }: { measure: string }) => measure === 'size',
    choice('scale', scales, {
      label: 'Scale',
      otherwise: 'bytes',
      about: 'This is the unit of the total size. Each unit is 1024 times the one before.',
    }),
  ),
  condition: labelled('Success when', comparisonSettings.condition),
  operand: comparisonSettings.operand,
  minimum: labelled('Min value', comparisonSettings.minimum),
  maximum: labelled('Max value', comparisonSettings.maximum),
};
type Settings = SettingsOf<typeof schema>;
type Context = EntryContext<Settings>;

function itemsOf({ settings: { source, items, rowFields }, result, variables }: Context): Settings['items'] {
  if (source === 'files' && !items.length) throw new Error('No file or folder is listed.');
  if (source === 'files') return items;
  return result.rows.map((row) => {
    const read = (field: string): string => (field ? variables.expand(textOfField(row, field)) : '');
    return {
      name: read(rowFields.name),
      wildcard: read(rowFields.wildcard),
      includesSubfolders: /^y$/i.test(read(rowFields.includesSubfolders)),
    };
  });
}

async function filesToMeasure(context: Context, counter: ItemCounter): Promise<InputFile[]> {
  const { settings, files, result } = context;
  if (settings.source === 'filenamesresult')
    return matchingResultFiles(files, result, wildcardMatcher(settings.resultWildcard));
  const found: InputFile[][] = [];
  await counter.each(itemsOf(context), async (item) => {
    found.push(await filesOf(files, await findExisting(files, item.name), item));
  });
  return found.flat();
}

export default defineEntry({
  type: 'EVAL_FILES_METRICS',
  name: 'Evaluate files metrics',
  role: 'condition',
  summary: 'Tests the number or the total size of files.',
  settings: schema,
  effects: ({ source, items }) => (source === 'files' ? items.map(({ name }) => readsFile(name)) : [readsFile()]),
  check({ settings }) {
    // With this value, the test reads every operand, and so throws for one that is not a number.
    meetsCondition(Infinity, settings, parseDouble);
  },
  async run(context) {
    const { settings, result } = context;
    const counter = new ItemCounter(context);
    const found = await filesToMeasure(context, counter);
    result.counters.errors = counter.errors;

    const bytes = found.reduce((sum, { size }) => sum + size, 0);
    const value = settings.measure === 'count' ? found.length : bytes / 1024 ** scales.indexOf(settings.scale);
    // Kettle's dialog offers the conditions on a list, but they are never met.
    return !settings.condition.endsWith('inlist') && meetsCondition(value, settings, parseDouble);
  },
});
