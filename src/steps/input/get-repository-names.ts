import path from 'node:path';
import { localStats } from '../../io/local-files.js';
import { extensions, type FileKind, type FileRepository } from '../../project/repository.js';
import {
  choice,
  defineStep,
  expanded,
  flag,
  fromSettings,
  parallelList,
  readsFile,
  regex,
  type SettingsOf,
} from '../../sdk/index.js';
import { field } from '../../values/field.js';
import { Layout } from '../../values/layout.js';
import { javaRegex } from '../../values/regex.js';
import type { Row } from '../../values/value.js';
import { countField, rowNumberFieldSetting, textField } from '../shared/file-fields.js';

const settings = {
  selection: choice('object_type', ['All', 'Transformations', 'Jobs'], { label: 'Object types to select' }),
  folders: parallelList(
    'file',
    {
      directory: expanded('directory', { label: 'Directory' }),
      mask: regex('name_mask', { label: 'Name mask (RegExp)' }),
      excluded: regex('exclude_name_mask', { label: 'Exclude name mask (RegExp)' }),
      includesSubfolders: flag('include_subfolders', { label: 'Include subfolders' }),
    },
    { label: 'Selected directories' },
  ),
  rowNumberField: rowNumberFieldSetting,
};

type Settings = SettingsOf<typeof settings>;

const kindsBySelection: Record<Settings['selection'], FileKind[]> = {
  All: ['transformation', 'job'],
  Transformations: ['transformation'],
  Jobs: ['job'],
};

function* objectRows(repository: FileRepository, kinds: FileKind[], folder: Settings['folders'][0]): Generator<Row> {
  const directory = path.posix.resolve('/', folder.directory);
  if (!localStats(repository.folder(directory))?.isFolder) return;
  const included = javaRegex(folder.mask || '.*', { whole: true });
  const excluded = javaRegex(folder.excluded, { whole: true });
  for (const kind of kinds) {
    for (const name of repository.list(kind, directory)) {
      if (!included.test(name) || excluded.test(name)) continue;
      const object = path.posix.join(directory, name);
      const modified = localStats(repository.file(kind, directory, name))?.modified ?? null;
      // A file repository knows no users and no descriptions.
      yield [object, directory, name, kind, object + extensions[kind], '-', modified, ''];
    }
  }
  if (!folder.includesSubfolders) return;
  for (const name of repository.list('folder', directory))
    yield* objectRows(repository, kinds, { ...folder, directory: `${directory}/${name}` });
}

export default defineStep({
  type: 'GetRepositoryNames',
  name: 'Get repository names',
  kind: 'source',
  summary: 'Lists the transformations and jobs of the file repository that the run uses.',
  settings,
  flow: fromSettings,
  effects: () => [readsFile()],
  layout: ({ settings }) =>
    Layout.empty.add(
      ...['object', 'directory', 'name', 'object_type'].flatMap((name) => textField(name, 500)),
      field('object_id', 'String'),
      field('modified_by', 'String'),
      field('modified_date', 'Date'),
      ...textField('description', 500),
      ...countField(settings.rowNumberField),
    ),
  start({ settings, step }) {
    const { repository } = step.run.workspace;
    if (!repository) throw new Error('The run has no repository. Name one with -rep or --repository.');
    // As in Kettle, the list is made before any step can add to the repository.
    return settings.folders.flatMap((each) => [...objectRows(repository, kindsBySelection[settings.selection], each)]);
  },
  create({ settings, step, started: rows }) {
    const isNumbered = Boolean(settings.rowNumberField);
    return { run: () => step.send(isNumbered ? rows.map((row, index) => [...row, index + 1]) : rows) };
  },
});
