import { defineStep, expandedField, flag, integer, labelled, onlyIf } from '../../sdk/index.js';
import { folderOf, isAccessible, rootUrlOf, uriOf, type InputFile } from '../../io/input-file.js';
import { folderContents, listFiles, requireListed, type FileSelection } from '../../io/listing.js';
import { field } from '../../values/field.js';
import { Layout } from '../../values/layout.js';
import type { Row } from '../../values/value.js';
import { fileList, readerFlow, readsFiles } from '../shared/input-files.js';
import { countField, rowNumberFieldSetting } from '../shared/text/file-source.js';
import { LIMIT_DIFFERENCE, nameFields, sendListing, stateFields, stateValues } from '../shared/text/listing-rows.js';

async function* subFolderRows(selections: FileSelection[], leading: Row): AsyncGenerator<Row> {
  const deep = selections.map(({ name, isRequired }) => ({ name, isRequired, includesSubfolders: true }));
  const isOpenFolder = (file: InputFile): boolean => file.kind === 'folder' && isAccessible(file);
  for (const folder of requireListed(await listFiles(deep, 'folders')).filter(isOpenFolder)) {
    const names = [folder.path, folder.baseName, folderOf(folder)];
    const children = (await folderContents(folder, false)).length;
    yield [...leading, ...names, ...stateValues(folder), uriOf(folder), rootUrlOf(folder), children];
  }
}

export default defineStep({
  type: 'GetSubFolders',
  name: 'Get subfolder names',
  kind: 'source',
  summary: 'Lists the subfolders of folders, at any depth, with one row for each.',
  differences: [LIMIT_DIFFERENCE],
  settings: {
    folders: labelled('Selected directories', fileList()),
    nameField: onlyIf(
      flag('foldername_dynamic', { label: 'Accept foldername from field' }),
      expandedField('foldername_field', { label: 'Foldername field' }),
    ),
    rowNumberField: rowNumberFieldSetting,
    limit: integer('limit', {
      label: 'Limit',
      default: 0,
      about: 'The most rows to put out. With 0, there is no limit.',
    }),
  },
  flow: ({ nameField }) => readerFlow([], nameField),
  effects: ({ folders, nameField }) => readsFiles(folders, nameField !== undefined),
  pureUpTo: 'create',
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
    if (nameField === undefined) return { run: () => sendListing(step, settings, subFolderRows(folders, [])) };
    const nameOf = input.find(nameField).readerAs('String');
    async function* rows(): AsyncGenerator<Row> {
      for await (const batch of step.input)
        for (const row of batch) yield* subFolderRows([{ name: variables.expand(nameOf(row) ?? '') }], row);
    }
    return { run: () => sendListing(step, settings, rows()) };
  },
});
