import { dirname } from 'node:path';
import { readChunks, type InputFile } from '../../io/file-system/input-file.js';
import { wildcardMatcher } from '../../io/file-system/listing.js';
import { zipEntries } from '../../io/streams/archive.js';
import { zipChunks, type ZipMember } from '../../io/streams/zip-writer.js';
import { namesIn, relativePath } from '../../io/file-system/names.js';
import {
  asOutput,
  choice,
  defineEntry,
  flag,
  path,
  regex,
  required,
  text,
  writesFile,
  writesFiles,
  type EntryContext,
  type SettingsOf,
} from '../../sdk/index.js';
import { namesOf } from '../../values/names.js';
import { afterwardsSetting, removesSource, sourceDisposer, sourceEffects } from '../shared/files/after-archiving.js';
import { removablePath, requireFolder, saveFile } from '../shared/files/operations.js';
import { filesOf, requireExisting, unlessFromRows } from '../shared/files/selection.js';
import { maskOf, stamped, stampSetting, UNIQUE_MASK } from '../shared/files/stamp.js';
import { textsOfRow } from '../shared/result-row.js';

const OVERWRITE = '-1';
const NEW_NAME = '0';
const APPEND = '1';
const DO_NOTHING = '2';
const FAIL = '3';

const schema = {
  source: unlessFromRows(required(path('sourcedirectory', { label: 'Source Directory/file' }))),
  wildcard: unlessFromRows(
    regex('wildcard', {
      label: 'Include Wildcard (RegExp)',
      about: 'If subfolders are included, it must match both the short name and the full path.',
    }),
  ),
  exclusion: unlessFromRows(regex('wildcardexclude', { label: 'Exclude Wildcard (RegExp)' })),
  includesSubfolders: flag('include_subfolders', { label: 'Include sub-folders' }),
  archive: unlessFromRows(required(asOutput(path('zipfilename', { label: 'Zip File name' })))),
  stamp: stampSetting,
  createsFolder: flag('createparentfolder', { label: 'Create Parent folder' }),
  compression: choice('compressionrate', ['1', '0', '2', '3'], {
    label: 'Compression',
    synonyms: ['-1'],
    otherwise: '1',
    about: '0 is none, 1 is normal, 2 is the best and 3 is the fastest.',
    choiceLabels: { 0: 'None', 1: 'Normal', 2: 'Best', 3: 'Fastest' },
  }),
  ifExists: choice('ifzipfileexists', [OVERWRITE, NEW_NAME, APPEND, DO_NOTHING, FAIL], {
    label: 'If zip File exists',
    otherwise: OVERWRITE,
    about: '0 takes a new name, 1 appends, 2 does nothing and 3 fails. Any other value overwrites the archive.',
    choiceLabels: { '-1': 'Overwrite', 0: 'Take a new name', 1: 'Append', 2: 'Do nothing', 3: 'Fail' },
  }),
  afterwards: afterwardsSetting('afterzip', 'After Zipping', 'createMoveToDirectory'),
  fromRows: flag('isfromprevious', {
    label: 'Get arguments from previous',
    about: 'Each result row gives a source, a wildcard, an exclusion and an archive.',
  }),
  pathDepth: text('stored_source_path_depth', {
    label: 'Stored source path depth',
    expects: { form: /^\d+( :.*)?$/, what: 'a whole number', otherwise: '0' },
    about: 'For a file that a result row names, this many of the last parts of its path are stored. 0 stores all.',
    suggestions: ['0', '1', '2', '3'],
  }),
  addsToResult: flag('addfiletoresult', { label: 'Add Zip file to result' }),
};
type Settings = SettingsOf<typeof schema>;
type Context = EntryContext<Settings>;
type Task = Pick<Settings, 'source' | 'wildcard' | 'exclusion' | 'archive'>;

const zlibLevels = { 0: 0, 1: 6, 2: 9, 3: 1 };

/** The files of the archive that is appended to, if there is one, and then the new members. */
async function* allMembers(
  { files }: Context,
  archive: InputFile | undefined,
  added: ZipMember[],
): AsyncGenerator<ZipMember> {
  if (archive) {
    const addedNames = new Set(namesOf(added));
    for await (const entry of zipEntries(await files.localCopy(archive))) {
      if (addedNames.has(entry.name)) throw new Error(`${archive.path} has an entry "${entry.name}" already.`);
      if (!entry.isFolder) yield entry;
    }
  }
  yield* added;
}

async function filesToPack({ settings, files }: Context, source: InputFile, task: Task): Promise<InputFile[]> {
  if (requireExisting(source).kind === 'file') return [source];
  const { includesSubfolders } = settings;
  const matches = wildcardMatcher(task.wildcard, task.exclusion);
  const all = await filesOf(files, source, { includesSubfolders });
  const matching = all.filter(({ baseName }) => matches(baseName));
  if (!(includesSubfolders ? matching : all).length) throw new Error(`The folder ${source.path} has no file to pack.`);
  return includesSubfolders ? matching.filter((file) => matches(file.path)) : matching;
}

function memberOf({ settings, variables }: Context, source: InputFile, file: InputFile): ZipMember {
  let name: string;
  if (file === source) {
    const depth = settings.fromRows ? parseInt(variables.expand(settings.pathDepth) || '1') : 1;
    name = namesIn(file.path).slice(-depth).join('/');
  } else {
    name = relativePath(source.path, file.path);
  }
  return { name, modified: file.modified, chunks: () => readChunks(file) };
}

async function pack(context: Context, task: Task): Promise<void> {
  const { settings, files, addResultFile } = context;
  const { afterwards } = settings;
  const dispose = await sourceDisposer(context, afterwards);
  const sourcePath = removesSource(afterwards) ? removablePath(files, task.source) : files.resolve(task.source);
  const source = await files.stat(sourcePath);
  const named = await files.stat(files.resolve(task.archive));

  const action = named.kind === 'missing' ? OVERWRITE : settings.ifExists;
  if (action === FAIL) throw new Error(`The file ${named.path} exists already.`);
  const target =
    action === NEW_NAME ? stamped(`${named.path.replace(/\.zip$/i, '')}.zip`, `_${UNIQUE_MASK}`) : named.path;

  if (action !== DO_NOTHING) {
    const packed = (await filesToPack(context, source, task)).filter((file) => file.path !== named.path);
    const added = packed.map((file) => memberOf(context, source, file));
    const members = allMembers(context, action === APPEND ? named : undefined, added);
    await requireFolder(files, dirname(target), settings.createsFolder);
    await saveFile(context, target, zipChunks(members, zlibLevels[settings.compression]));
    for (const file of packed) await dispose(file.path);
  }
  if (settings.addsToResult) addResultFile(target);
}

export default defineEntry({
  type: 'ZIP_FILE',
  name: 'Zip file',
  summary: 'Packs a file, or the files of a folder, into a zip archive.',
  differences: [
    'If the archive gets a new name, that one is added to the result files. Kettle adds the old archive.',
    'A result row without a wildcard takes all files. Kettle uses the wildcard of an earlier row.',
  ],
  settings: schema,
  effects: ({ source, archive, fromRows, stamp, afterwards }) => [
    ...sourceEffects(fromRows ? undefined : source, afterwards),
    !fromRows && maskOf(stamp)
      ? writesFiles(archive.replace(/(\.[^./\\]*)?$/, '*$1'))
      : writesFile(fromRows ? undefined : archive),
  ],
  async run(context) {
    const { settings, result, job, log } = context;
    if (!settings.fromRows) {
      await pack(context, { ...settings, archive: stamped(settings.archive, maskOf(settings.stamp)) });
      return true;
    }

    // The folder to move the files to must be there even if no row comes.
    await sourceDisposer(context, settings.afterwards);
    const rows = result.rows.map(textsOfRow);
    const tasks = rows.map(([source, wildcard, exclusion, archive = '']) => ({ source, wildcard, exclusion, archive }));
    for (const { archive } of tasks) job.outputNamedBy('A result row', archive);
    for (const task of tasks) {
      if (task.source && task.archive) await pack(context, task);
      else log.error('A result row that names no source or no archive is skipped.');
    }
    return result.ok;
  },
});
