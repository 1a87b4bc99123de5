import { choice, defineStep, fieldName, flag, group, onlyIf, required } from '../../sdk/index.js';
import { extensionOf, fileNameOf, folderOf, uriOf, type InputFile } from '../../io/file-system/input-file.js';
import { requireListed } from '../../io/file-system/listing.js';
import { field } from '../../values/field.js';
import { Layout } from '../../values/layout.js';
import type { Row } from '../../values/value.js';
import { countField, rowNumberFieldSetting } from '../shared/file-fields.js';
import {
  LIMIT_DIFFERENCE,
  listingLimitSetting,
  nameFields,
  sendListing,
  stateFields,
  stateValues,
} from '../shared/file-listing.js';
import { addReadFile, fileList, readsFiles } from '../shared/input-files.js';

const WANTED = { only_files: 'files', only_folders: 'folders', all_files: 'all' } as const;

export default defineStep({
  type: 'GetFileNames',
  name: 'Get file names',
  kind: 'source',
  summary: 'Lists files or folders, with one row for each.',
  differences: [LIMIT_DIFFERENCE],
  settings: {
    files: fileList(),
    kinds: choice('filter/filterfiletype', ['only_files', 'only_folders', 'all_files'], {
      label: 'Get',
      otherwise: 'only_files',
      about: 'Whether to list files, folders or both.',
      choiceLabels: { only_files: 'Only files', only_folders: 'Only folders', all_files: 'Files and folders' },
    }),
    fromFields: onlyIf(
      flag('filefield', { label: 'Filename is defined in a field' }),
      group('', {
        name: required(fieldName('filename_Field', { label: 'Get filename from field' })),
        wildcard: fieldName('wildcard_Field', { label: 'Get wildcard from field (RegExp)' }),
        exclusion: fieldName('exclude_wildcard_Field', { label: 'Exclude wildcard field' }),
        includesSubfolders: flag('dynamic_include_subfolders', { label: 'Include subfolders' }),
      }),
    ),
    allowsNone: flag('doNotFailIfNoFile', { label: 'Do not report error on no files or folders' }),
    addsToResult: flag('isaddresult', { label: 'Add filename to result' }),
    rowNumberField: rowNumberFieldSetting,
    limit: listingLimitSetting,
  },
  flow: ({ fromFields }) => (fromFields ? {} : { keeps: [] }),
  effects: ({ files, fromFields }) => readsFiles(files, fromFields !== undefined),
  async start({ settings, step }) {
    const list = await step.files.listFiles(settings.fromFields ? [] : settings.files, WANTED[settings.kinds]);
    return settings.allowsNone && !list.files.length ? [] : requireListed(list);
  },
  layout: ({ settings, input }) =>
    (settings.fromFields ? input : Layout.empty).add(
      ...nameFields('filename', 'short_filename', 'path', 'type'),
      field('exists', 'Boolean'),
      ...stateFields(),
      field('size', 'Integer'),
      ...['extension', 'uri', 'rooturi'].map((name) => field(name, 'String')),
      ...countField(settings.rowNumberField),
    ),
  create({ settings, input, started, step, variables }) {
    const { fromFields, kinds, addsToResult } = settings;
    async function describe(file: InputFile): Promise<Row> {
      if (addsToResult) addReadFile(step, file);
      const size = file.kind === 'file' ? file.size : null;
      const names = [fileNameOf(file), file.baseName, folderOf(file), file.kind];
      const state = await stateValues(step.files, file);
      return [...names, true, ...state, size, extensionOf(file), uriOf(file), file.rootUrl];
    }

    const reader = (name: string): ((row: Row) => string) => {
      const read = input.find(name).readerAs('String');
      return (row) => variables.expand(read(row) ?? '');
    };
    const nameOf = fromFields && reader(fromFields.name);
    const wildcardOf = fromFields?.wildcard ? reader(fromFields.wildcard) : undefined;
    const exclusionOf = fromFields?.exclusion ? reader(fromFields.exclusion) : undefined;

    async function* rows(): AsyncGenerator<Row> {
      for (const file of started) yield await describe(file);
      if (!nameOf) return;
      for await (const batch of step.input) {
        for (const row of batch) {
          const selection = {
            ...fromFields,
            name: nameOf(row),
            wildcard: wildcardOf?.(row),
            exclusion: exclusionOf?.(row),
          };
          const { files } = await step.files.listFiles([selection], WANTED[kinds]);
          for (const file of files) yield [...row, ...(await describe(file))];
        }
      }
    }
    return { run: () => sendListing(step, settings, rows()) };
  },
});
