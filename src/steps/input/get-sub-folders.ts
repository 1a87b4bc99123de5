import { defineStep, expandedField, flag, onlyIf, parallelList, type Step } from '../../sdk/index.js';
import { fileNameOf, folderOf, uriOf } from '../../io/file-system/input-file.js';
import { requireListed, type FileSelection } from '../../io/file-system/listing.js';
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
import { readerFlow, readsFiles, selectionSettings } from '../shared/input-files.js';

/** Yields a row for each readable folder below the selected ones. Each row starts with `leading`. */
async function* subFolderRows({ files }: Step, selections: FileSelection[], leading: Row): AsyncGenerator<Row> {
  const recursive = selections.map(({ name, isRequired }) => ({ name, isRequired, includesSubfolders: true }));
  for (const folder of requireListed(await files.listFiles(recursive, 'folders'))) {
    if (folder.kind !== 'folder' || !(await files.canRead(folder))) continue;
    const names = [fileNameOf(folder), folder.baseName, folderOf(folder)];
    const state = await stateValues(files, folder);
    const children = await files.list(folder);
    yield [...leading, ...names, ...state, uriOf(folder), folder.rootUrl, children.length];
  }
}

export default defineStep({
  type: 'GetSubFolders',
  name: 'Get subfolder names',
  kind: 'source',
  summary: 'Lists the subfolders of folders, at any depth, with one row for each.',
  differences: [LIMIT_DIFFERENCE],
  settings: {
    folders: parallelList(
      'file',
      { name: selectionSettings.name, isRequired: selectionSettings.isRequired },
      { label: 'Selected directories' },
    ),
    nameField: onlyIf(
      flag('foldername_dynamic', { label: 'Accept foldername from field' }),
      expandedField('foldername_field', { label: 'Foldername field' }),
    ),
    rowNumberField: rowNumberFieldSetting,
    limit: listingLimitSetting,
  },
  flow: ({ nameField }) => readerFlow([], nameField),
  effects: ({ folders, nameField }) => readsFiles(folders, nameField !== undefined),
  layout: ({ settings, input }) =>
    (settings.nameField === undefined ? Layout.empty : input).add(
      ...nameFields('folderName', 'short_folderName', 'path'),
      ...stateFields(),
      field('uri', 'String'),
      field('rooturi', 'String'),
      ...countField('childrens'),
      ...countField(settings.rowNumberField),
    ),
  create({ settings, input, step, variables }) {
    const { nameField, folders } = settings;
    if (nameField === undefined) return { run: () => sendListing(step, settings, subFolderRows(step, folders, [])) };
    const nameOf = input.find(nameField).readerAs('String');
    async function* rows(): AsyncGenerator<Row> {
      for await (const batch of step.input)
        for (const row of batch) yield* subFolderRows(step, [{ name: variables.expand(nameOf(row) ?? '') }], row);
    }
    return { run: () => sendListing(step, settings, rows()) };
  },
});
