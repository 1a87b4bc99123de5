import { dirname, parse, sep } from 'node:path';
import type { FileSystem } from '../../io/file-system/file-system.js';
import type { InputFile } from '../../io/file-system/input-file.js';
import { wildcardMatcher } from '../../io/file-system/listing.js';
import { joinPath } from '../../io/file-system/names.js';
import { zipEntries, type ZipEntry } from '../../io/streams/archive.js';
import { localCopyOf, type LocalCopy } from '../../io/file-system/local-copies.js';
import {
  asOutput,
  choice,
  defineEntry,
  flag,
  path,
  regex,
  required,
  writesFile,
  type EntryContext,
  type SettingsOf,
} from '../../sdk/index.js';
import { messageOf } from '../../values/errors.js';
import { afterwardsSetting, sourceDisposer, sourceEffects } from '../shared/files/after-archiving.js';
import { ItemCounter, successRule } from '../shared/files/item-counter.js';
import { requireFolder, saveFile } from '../shared/files/operations.js';
import { filesOf, findExisting, unlessFromRows } from '../shared/files/selection.js';
import { maskOf, stamped, stampSetting, UNIQUE_MASK } from '../shared/files/stamp.js';
import { textsOfRow } from '../shared/result-row.js';

/** Whether an entry is written although its name is taken. `excess` is its size minus that of the existing file. */
const writesAnyway = {
  SKIP: () => false,
  OVERWRITE: () => true,
  UNIQ: () => true,
  FAIL: () => false,
  OVERWRITE_DIFF_SIZE: (excess) => excess !== 0,
  OVERWRITE_EQUAL_SIZE: (excess) => excess === 0,
  OVERWRITE_ZIP_BIG: (excess) => excess > 0,
  OVERWRITE_ZIP_BIG_EQUAL: (excess) => excess >= 0,
  OVERWRITE_ZIP_BIG_SMALL: (excess) => excess < 0,
  OVERWRITE_ZIP_BIG_SMALL_EQUAL: (excess) => excess <= 0,
} satisfies Record<string, (excess: number) => boolean>;

const schema = {
  source: unlessFromRows(
    required(path('zipfilename', { label: 'Zip File name', about: 'It names an archive, or a folder of archives.' })),
  ),
  sourceWildcard: unlessFromRows(
    regex('wildcardSource', { label: 'Source Wildcard (RegExp)', about: "It must match an archive's full path." }),
  ),
  fromRows: flag('isfromprevious', {
    label: 'Get args from previous',
    about: 'Each result row gives a source and its wildcard.',
  }),
  folder: required(asOutput(path('targetdirectory', { label: 'Target Directory' }))),
  createsFolder: flag('createfolder', { label: 'Create folder' }),
  usesOwnFolder: flag('rootzip', {
    label: 'Use zipfile name as root directory',
    about: 'Unpacks each archive into a subfolder that is named after it.',
  }),
  wildcard: regex('wildcard', {
    label: 'Include Wildcard (RegExp)',
    about: "It must match an entry's whole `zip:file:` URL.",
  }),
  exclusion: regex('wildcardexclude', { label: 'Exclude Wildcard (RegExp)' }),
  stamp: stampSetting,
  stampsEntryTime: flag('addOriginalTimestamp', {
    label: 'Add original timestamp',
    about: "The date and time in a file's name are those of its entry in the archive, and not the current ones.",
  }),
  keepsEntryTime: flag('setOriginalModificationDate', { label: 'Set modification date to original' }),
  ifExists: choice('iffileexists', Object.keys(writesAnyway) as (keyof typeof writesAnyway)[], {
    label: 'If file exists',
    otherwise: 'SKIP',
    about: '`ZIP_BIG` overwrites if the entry is larger than the file, and `ZIP_BIG_SMALL` if it is smaller.',
    choiceLabels: {
      SKIP: 'Skip',
      OVERWRITE: 'Overwrite',
      UNIQ: 'Take a new name',
      FAIL: 'Fail',
      OVERWRITE_DIFF_SIZE: 'Overwrite if the sizes differ',
      OVERWRITE_EQUAL_SIZE: 'Overwrite if the sizes are equal',
      OVERWRITE_ZIP_BIG: 'Overwrite if the entry is larger',
      OVERWRITE_ZIP_BIG_EQUAL: 'Overwrite unless the entry is smaller',
      OVERWRITE_ZIP_BIG_SMALL: 'Overwrite if the entry is smaller',
      OVERWRITE_ZIP_BIG_SMALL_EQUAL: 'Overwrite unless the entry is larger',
    },
  }),
  afterwards: afterwardsSetting('afterunzip', 'After extraction', 'create_move_to_directory'),
  addsToResult: flag('addfiletoresult', { label: 'Add extracted file to result' }),
  success: successRule('nr_limit'),
};
type Context = EntryContext<SettingsOf<typeof schema>>;

/** The path of a name in a folder. Throws if the name, or a link on the way, leads out of the folder. */
async function pathInside(files: FileSystem, folder: string, name: string): Promise<string> {
  const target = joinPath(folder, name);
  let existing = target;
  while (!(await files.exists(existing))) existing = dirname(existing);
  const realFolder = joinPath(await files.realPath(folder), sep);
  if (joinPath(await files.realPath(existing), sep).startsWith(realFolder)) return target;
  throw new Error(`The entry "${name}" would land outside ${folder}.`);
}

async function extract(context: Context, entry: ZipEntry, folder: string): Promise<void> {
  const { settings, files, addResultFile } = context;
  const { ifExists } = settings;
  const name = stamped(entry.name, maskOf(settings.stamp), true, settings.stampsEntryTime ? entry.modified : undefined);
  const previous = await files.stat(await pathInside(files, folder, name));
  const isTaken = previous.kind !== 'missing';
  if (isTaken && ifExists === 'FAIL') throw new Error(`The file ${previous.path} exists already.`);
  if (isTaken && !writesAnyway[ifExists](entry.size - previous.size)) return;

  const target = isTaken && ifExists === 'UNIQ' ? stamped(previous.path, UNIQUE_MASK) : previous.path;
  await saveFile(context, target, entry.chunks());
  if (settings.keepsEntryTime) await files.setModified(target, entry.modified);
  if (settings.addsToResult) addResultFile(target);
}

async function unpack(context: Context, counter: ItemCounter, archive: InputFile, root: string): Promise<void> {
  const { settings, files, signal } = context;
  const folder = settings.usesOwnFolder ? await pathInside(files, root, parse(archive.baseName).name) : root;
  const matches = wildcardMatcher(settings.wildcard, settings.exclusion);
  await files.makeFolder(folder);
  let copy: LocalCopy | undefined;
  try {
    copy = await localCopyOf(archive);
    await counter.each(zipEntries(copy.path), async (entry) => {
      if (entry.isFolder) await files.makeFolder(await pathInside(files, folder, entry.name));
      else if (matches(`zip:${archive.url}!/${entry.name}`)) await extract(context, entry, folder);
    });
  } catch (error) {
    signal.throwIfAborted();
    // Kettle counts two errors for an archive that it cannot read.
    counter.errors++;
    throw new Error(`${archive.path} cannot be unpacked: ${messageOf(error)}`, { cause: error });
  } finally {
    copy?.remove();
  }
}

export default defineEntry({
  type: 'UNZIP',
  name: 'Unzip file',
  summary: 'Unpacks a zip archive, or each archive in a folder.',
  differences: [
    'Under "skip", "fail" and "unique name", an existing file is left alone. Kettle can overwrite it.',
    'An entry that would land outside the target folder is an error.',
    'An archive that expands past 64 MB and past 500 times its size (SAMOVAR_MAX_EXPANSION) is an error.',
    'An archive is deleted or moved only if all its entries were unpacked.',
  ],
  settings: schema,
  effects: ({ source, fromRows, folder, afterwards }) => [
    ...sourceEffects(fromRows ? undefined : source, afterwards),
    writesFile(folder),
  ],
  async run(context) {
    const { settings, files, result } = context;
    if (settings.fromRows && !result.rows.length) throw new Error('There is no result row to name an archive.');
    const root = await requireFolder(files, files.resolve(settings.folder), settings.createsFolder);
    const dispose = await sourceDisposer(context, settings.afterwards);
    // A missing archive fails the entry whatever the limit on errors, unless a row names it.
    if (!settings.fromRows) await findExisting(files, settings.source);

    const sources = settings.fromRows ? result.rows.map(textsOfRow) : [[settings.source, settings.sourceWildcard]];
    const counter = new ItemCounter(context, settings.success);
    await counter.each(sources, async ([name, wildcard = '']) => {
      const source = await findExisting(files, name);
      const matches = wildcardMatcher(wildcard);
      const archives = (await filesOf(files, source)).filter((file) => file === source || matches(file.path));
      await counter.each(archives, async (archive) => {
        const errorsBefore = counter.errors;
        await unpack(context, counter, archive, root);
        if (counter.errors > errorsBefore) return;
        await dispose(archive.path);
        counter.done++;
      });
    });
    result.counters.written = counter.done;
    return counter.outcome() && !counter.stoppedEarly;
  },
});
