import { existsSync, mkdirSync, realpathSync, utimesSync } from 'node:fs';
import { dirname, join, parse, sep } from 'node:path';
import {
  asOutput,
  choice,
  defineEntry,
  flag,
  path,
  regex,
  required,
  type EntryContext,
  type SettingsOf,
} from '../../sdk/index.js';
import { zipEntries, type ZipEntry } from '../../io/archive.js';
import { localFile, type InputFile } from '../../io/input-file.js';
import { wildcardMatcher } from '../../io/listing.js';
import { messageOf } from '../../values/errors.js';
import { textsOfRow } from '../shared/result-row.js';
import { afterwardsSetting, disposer } from '../shared/files/after-archiving.js';
import { readyFolder, save } from '../shared/files/disk.js';
import { existing, filesOf, unlessFromRows } from '../shared/files/selection.js';
import { maskOf, stamped, stampSetting, UNIQUE_MASK } from '../shared/files/stamp.js';
import { successRule, Tally } from '../shared/files/tally.js';

/** Whether an entry is written although its name is taken, by how much larger it is than the file there. */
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
  source: unlessFromRows(required(path('zipfilename', { about: 'An archive, or a folder of them.' }))),
  sourceWildcard: unlessFromRows(regex('wildcardSource', { about: "Matches an archive's full path." })),
  fromRows: flag('isfromprevious', { about: 'Each result row gives a source and its wildcard.' }),
  folder: required(asOutput(path('targetdirectory'))),
  createsFolder: flag('createfolder'),
  usesOwnFolder: flag('rootzip', { about: 'Unpacks each archive into a folder of its name.' }),
  wildcard: regex('wildcard', { about: "Matches an entry's whole `zip:file:` URL." }),
  exclusion: regex('wildcardexclude'),
  stamp: stampSetting('adddate', 'addtime'),
  stampsEntryTime: flag('addOriginalTimestamp'),
  keepsEntryTime: flag('setOriginalModificationDate'),
  ifThere: choice('iffileexists', Object.keys(writesAnyway) as (keyof typeof writesAnyway)[], { otherwise: 'SKIP' }),
  afterwards: afterwardsSetting('afterunzip', 'create_move_to_directory'),
  addsToResult: flag('addfiletoresult'),
  success: successRule('nr_limit'),
};
type Context = EntryContext<SettingsOf<typeof schema>>;

/** The path of a name in a folder, unless the name or a link on the way leads out of it. */
function within(folder: string, name: string): string {
  const target = join(folder, name);
  let known = target;
  while (!existsSync(known)) known = dirname(known);
  if (`${realpathSync(known)}${sep}`.startsWith(join(realpathSync(folder), sep))) return target;
  throw new Error(`The entry "${name}" would land outside ${folder}.`);
}

async function extract({ settings, signal, addResultFile }: Context, entry: ZipEntry, folder: string): Promise<void> {
  const { ifThere } = settings;
  const name = stamped(entry.name, maskOf(settings.stamp), true, settings.stampsEntryTime ? entry.modified : undefined);
  const there = localFile(within(folder, name));
  const isTaken = there.kind !== 'missing';
  if (isTaken && ifThere === 'FAIL') throw new Error(`The file ${there.path} exists already.`);
  if (isTaken && !writesAnyway[ifThere](entry.size - there.size)) return;
  const target = isTaken && ifThere === 'UNIQ' ? stamped(there.path, UNIQUE_MASK) : there.path;
  await save(target, entry.chunks(), signal);
  if (settings.keepsEntryTime) utimesSync(target, new Date(entry.modified), new Date(entry.modified));
  if (settings.addsToResult) addResultFile(target);
}

async function unpack(context: Context, tally: Tally, archive: InputFile, root: string): Promise<void> {
  const { settings } = context;
  const folder = settings.usesOwnFolder ? within(root, parse(archive.path).name) : root;
  const matches = wildcardMatcher(settings.wildcard, settings.exclusion);
  mkdirSync(folder, { recursive: true });
  try {
    await tally.each(zipEntries(archive.path), async (entry) => {
      if (entry.isFolder) mkdirSync(within(folder, entry.name), { recursive: true });
      else if (matches(`zip:${archive.url}!/${entry.name}`)) await extract(context, entry, folder);
    });
  } catch (error) {
    context.signal.throwIfAborted();
    // Kettle counts an archive that it cannot read twice.
    tally.errors++;
    throw new Error(`${archive.path} cannot be unpacked: ${messageOf(error)}`, { cause: error });
  }
}

export default defineEntry({
  type: 'UNZIP',
  summary: 'Unpacks a zip archive, or each one in a folder.',
  differences: [
    'A file that is there already is left alone under "skip", "fail" and "unique name"; Kettle can overwrite it.',
    'An entry that would land outside the target folder is an error.',
    'So is an archive that expands past 64 MB and past 500 times its size (SAMOVAR_MAX_EXPANSION).',
    'An archive is deleted or moved only if all its entries were unpacked.',
  ],
  settings: schema,
  async run(context) {
    const { settings, result, signal } = context;
    if (settings.fromRows && !result.rows.length) throw new Error('There is no result row to name an archive.');
    const root = readyFolder(settings.folder, settings.createsFolder);
    const dispose = disposer(settings.afterwards, signal);
    // A missing archive is past any limit on errors, unless a row names it.
    if (!settings.fromRows) await existing(settings.source);
    const sources = settings.fromRows ? result.rows.map(textsOfRow) : [[settings.source, settings.sourceWildcard]];
    const tally = new Tally(context, settings.success);
    await tally.each(sources, async ([name, wildcard = '']) => {
      const source = await existing(name);
      const matches = wildcardMatcher(wildcard);
      const archives = (await filesOf(source, '', false)).filter((file) => file === source || matches(file.path));
      await tally.each(archives, async (archive) => {
        const { errors } = tally;
        await unpack(context, tally, archive, root);
        if (tally.errors > errors) return;
        await dispose(archive.path);
        tally.done++;
      });
    });
    result.counters.written = tally.done;
    return tally.outcome() && !tally.gaveUp;
  },
});
