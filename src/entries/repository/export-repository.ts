import path from 'node:path';
import { declaredEncoding } from '../../document/xml.js';
import { joinPath } from '../../io/file-system/names.js';
import { localStats, readLocalFile } from '../../io/local-files.js';
import { decodeText } from '../../io/text/text-file.js';
import { FileRepository, type FileKind } from '../../project/repository.js';
import {
  asOutput,
  choice,
  defineEntry,
  expanded,
  flag,
  path as pathSetting,
  readsFile,
  required,
  usedIf,
  writesFile,
  type EntryContext,
  type SettingsOf,
} from '../../sdk/index.js';
import { escapeXml } from '../../values/escape.js';
import { ItemCounter, successRule } from '../shared/files/item-counter.js';
import { requireFolder, saveFile } from '../shared/files/operations.js';
import { maskOf, moveStampSetting, stamped, UNIQUE_MASK } from '../shared/files/stamp.js';

const schema = {
  repository: required(
    expanded('repositoryname', { label: 'Repository', about: 'A file repository, by its name in repositories.xml.' }),
  ),
  scope: choice('export_type', ['export_all', 'export_jobs', 'export_trans', 'export_by_folder', 'export_one_folder'], {
    label: 'Export type',
  }),
  directory: usedIf(
    ({ scope }: { scope: string }) => scope === 'export_one_folder',
    expanded('directoryPath', { label: 'Folder name' }),
  ),
  hasOwnFolders: flag('newfolder', { label: 'Put each folder in a separate folder' }),
  target: required(asOutput(pathSetting('targetfilename', { label: 'Target folder/file' }))),
  createsFolder: flag('createfolder', { label: 'Create folder' }),
  stamp: moveStampSetting,
  ifExists: choice(
    'iffileexists',
    ['if_file_exists_overwrite', 'if_file_exists_skip', 'if_file_exists_fail', 'if_file_exists_uniquename'],
    {
      label: 'If target file exists',
      choiceLabels: {
        if_file_exists_overwrite: 'Overwrite',
        if_file_exists_skip: 'Skip',
        if_file_exists_fail: 'Fail',
        if_file_exists_uniquename: 'Take a new name',
      },
    },
  ),
  addsToResult: flag('add_result_filesname', { label: 'Add file to result filenames' }),
  success: successRule('nr_errors_less_than', { condition: 'Success on', limit: 'Limit' }),
};

type Context = EntryContext<SettingsOf<typeof schema>>;

/** Each file keeps its own text, but gets the directory in which it now is. */
function* elementsOf(repository: FileRepository, kind: FileKind, directory: string): Generator<string> {
  for (const name of repository.list(kind, directory)) {
    const bytes = readLocalFile(repository.file(kind, directory, name));
    yield decodeText(bytes, declaredEncoding(bytes))
      .replace(/^<\?xml[^>]*>\s*/, '')
      .replace(/<directory(\s*\/>|>[^<]*<\/directory>)/, () => `<directory>${escapeXml(directory)}</directory>`);
  }
  for (const name of repository.list('folder', directory))
    yield* elementsOf(repository, kind, path.posix.join(directory, name));
}

function* exportOf(repository: FileRepository, directory: string, scope: string): Generator<Buffer> {
  yield Buffer.from('<?xml version="1.0" encoding="UTF-8"?>\n<repository>\n');
  for (const kind of ['transformation', 'job'] as const) {
    if (scope === (kind === 'job' ? 'export_trans' : 'export_jobs')) continue;
    yield Buffer.from(`<${kind}s>\n`);
    for (const element of elementsOf(repository, kind, directory)) yield Buffer.from(element);
    yield Buffer.from(`</${kind}s>\n`);
  }
  yield Buffer.from('</repository>\n');
}

async function exportTo(name: string, repository: FileRepository, directory: string, context: Context): Promise<void> {
  const { settings, files } = context;
  if (!localStats(repository.folder(directory))?.isFolder)
    throw new Error(`The repository has no folder ${directory}.`);
  let target = stamped(name, maskOf(settings.stamp));
  if ((await files.find(target)).kind !== 'missing') {
    if (settings.ifExists === 'if_file_exists_skip') return;
    if (settings.ifExists === 'if_file_exists_fail') throw new Error(`The file ${target} exists.`);
    if (settings.ifExists === 'if_file_exists_uniquename') target = stamped(target, UNIQUE_MASK);
  }
  await saveFile(context, target, exportOf(repository, directory, settings.scope));
  if (settings.addsToResult) context.addResultFile(target);
}

export default defineEntry({
  type: 'EXPORT_REPOSITORY',
  name: 'Export repository to XML file',
  summary:
    'Writes the transformations and jobs of a file repository into one XML file, or into one for each top folder.',
  settings: schema,
  effects: () => [readsFile(), writesFile()],
  async run(context) {
    const { settings, files, job } = context;
    const own = job.workspace.repository;
    const repository = own?.name === settings.repository ? own : FileRepository.named(settings.repository);
    if (!repository) throw new Error(`There is no repository "${settings.repository}" in repositories.xml.`);
    const target = files.resolve(settings.target);
    const isByFolder = settings.scope === 'export_by_folder';
    await requireFolder(files, isByFolder ? target : joinPath(target, '..'), settings.createsFolder);

    const counter = new ItemCounter(context, settings.success);
    if (isByFolder) {
      await counter.each(repository.list('folder', '/'), async (name) => {
        const folder = settings.hasOwnFolders ? await requireFolder(files, joinPath(target, name), true) : target;
        await exportTo(joinPath(folder, `${name}.xml`), repository, `/${name}`, context);
      });
    } else {
      const directory = path.posix.resolve('/', settings.scope === 'export_one_folder' ? settings.directory : '');
      await counter.each([target], () => exportTo(target, repository, directory, context));
    }
    return counter.outcome();
  },
});
