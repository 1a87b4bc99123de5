import {
  choice,
  defineEntry,
  expanded,
  flag,
  group,
  list,
  path,
  regex,
  required,
  usedIf,
  type EntryContext,
  type SettingsOf,
} from '../../sdk/index.js';
import { localFile, type InputFile } from '../../io/input-file.js';
import { wildcardMatcher } from '../../io/listing.js';
import { comparisonSettings, meets, parseDouble } from '../shared/comparison.js';
import { textOfField } from '../shared/result-row.js';
import { existing, filesOf } from '../shared/files/selection.js';
import { Tally } from '../shared/files/tally.js';

const scales = ['bytes', 'kbytes', 'mbytes', 'gbytes'] as const;

const schema = {
  source: choice('source_files', ['files', 'filenamesresult', 'previousresult'], { otherwise: 'files' }),
  items: usedIf(
    ({ source }: { source: string }) => source === 'files',
    required(
      list('fields/field', {
        name: required(path('source_filefolder')),
        wildcard: regex('wildcard'),
        isDeep: flag('include_subFolders'),
      }),
    ),
  ),
  resultWildcard: usedIf(
    ({ source }: { source: string }) => source === 'filenamesresult',
    regex('result_filenames_wildcard'),
  ),
  rowFields: group('', {
    name: expanded('result_field_file'),
    wildcard: expanded('result_field_wildcard'),
    isDeep: expanded('result_field_includesubfolders'),
  }),
  measure: choice('evaluation_type', ['size', 'count'], { otherwise: 'size' }),
  scale: choice('scale', scales, { otherwise: 'bytes' }),
  ...comparisonSettings,
};
type Settings = SettingsOf<typeof schema>;

function itemsOf({
  settings: { source, items, rowFields },
  result,
  variables,
}: EntryContext<Settings>): Settings['items'] {
  if (source === 'files' && !items.length) throw new Error('No file or folder is listed.');
  if (source === 'files') return items;
  return result.rows.map((row) => {
    const read = (field: string): string => (field ? variables.expand(textOfField(row, field)) : '');
    return {
      name: read(rowFields.name),
      wildcard: read(rowFields.wildcard),
      isDeep: /^y$/i.test(read(rowFields.isDeep)),
    };
  });
}

export default defineEntry({
  type: 'EVAL_FILES_METRICS',
  role: 'condition',
  summary: 'Tests the number or the total size of some files.',
  settings: schema,
  check: ({ settings }) => void meets(Infinity, settings, parseDouble),
  async run(context) {
    const { settings, result } = context;
    const tally = new Tally(context);
    let files: InputFile[] = [];
    if (settings.source === 'filenamesresult') {
      const matches = wildcardMatcher(settings.resultWildcard);
      files = [...result.files.keys()]
        .map(localFile)
        .filter(({ kind, baseName }) => kind !== 'missing' && matches(baseName));
    } else {
      await tally.each(itemsOf(context), async ({ name, wildcard, isDeep }) => {
        files = files.concat(await filesOf(await existing(name), wildcard, isDeep));
      });
    }
    result.counters.errors = tally.errors;
    const bytes = files.reduce((sum, { size }) => sum + size, 0);
    return meets(
      settings.measure === 'count' ? files.length : bytes / 1024 ** scales.indexOf(settings.scale),
      settings,
      parseDouble,
    );
  },
});
