import { existsSync } from 'node:fs';
import { dirname, relative, sep } from 'node:path';
import { Readable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { ZipFile } from 'yazl';
import {
  asOutput,
  choice,
  defineEntry,
  flag,
  path,
  regex,
  required,
  text,
  type EntryContext,
  type SettingsOf,
} from '../../sdk/index.js';
import { zipEntries, type Chunks } from '../../io/archive.js';
import { localFile, readChunks, type InputFile } from '../../io/input-file.js';
import { wildcardMatcher } from '../../io/listing.js';
import { resolvePath } from '../../io/paths.js';
import { textsOfRow } from '../shared/result-row.js';
import { afterwardsSetting, disposer } from '../shared/files/after-archiving.js';
import { readyFolder, removablePath, save } from '../shared/files/disk.js';
import { filesOf, unlessFromRows } from '../shared/files/selection.js';
import { maskOf, stamped, stampSetting, UNIQUE_MASK } from '../shared/files/stamp.js';
import { dateInRunZone } from '../../values/zoned-date.js';

const schema = {
  source: unlessFromRows(required(path('sourcedirectory'))),
  wildcard: unlessFromRows(
    regex('wildcard', { about: 'With sub-folders, it must match both the short name and the full path.' }),
  ),
  exclusion: unlessFromRows(regex('wildcardexclude')),
  isDeep: flag('include_subfolders'),
  archive: unlessFromRows(required(asOutput(path('zipfilename')))),
  stamp: stampSetting('adddate', 'addtime'),
  createsFolder: flag('createparentfolder'),
  compression: choice('compressionrate', ['1', '0', '2', '3'], {
    synonyms: ['-1'],
    otherwise: '1',
    about: '0 is none, 1 normal, 2 best and 3 fastest.',
  }),
  ifThere: choice('ifzipfileexists', ['-1', '0', '1', '2', '3'], {
    otherwise: '-1',
    about: '0 takes a new name, 1 appends, 2 does nothing and 3 fails. Anything else overwrites.',
  }),
  afterwards: afterwardsSetting('afterzip', 'createMoveToDirectory'),
  fromRows: flag('isfromprevious', {
    about: 'Each result row gives a source, a wildcard, an exclusion and an archive.',
  }),
  pathDepth: text('stored_source_path_depth', {
    expects: { form: /^\d+( :.*)?$/, what: 'a whole number', otherwise: '0' },
    about: "How many parts of the path of a row's file are stored; 0 is all.",
  }),
  addsToResult: flag('addfiletoresult'),
};
type Settings = SettingsOf<typeof schema>;
type Task = Pick<Settings, 'source' | 'wildcard' | 'exclusion' | 'archive'>;

interface Member {
  name: string;
  modified: number;
  chunks(): Chunks;
}

const levels = { 0: 0, 1: 6, 2: 9, 3: 1 };

/** The bytes of an archive. Members are read one at a time, as the bytes are taken. */
function packed(members: AsyncIterable<Member>, compressionLevel: number): Readable {
  const zip = new ZipFile();
  const output = zip.outputStream as Readable;
  const fail = (error: Error): unknown => output.destroy(error);
  const addAll = async (): Promise<void> => {
    for await (const member of members) {
      const input = Readable.from(member.chunks(), { objectMode: false });
      const drop = (): unknown => input.destroy();
      output.once('close', drop);
      zip.addReadStream(input, member.name, { mtime: dateInRunZone(member.modified), compressionLevel });
      await finished(input);
      output.off('close', drop);
    }
    zip.end();
  };
  zip.on('error', fail);
  addAll().catch(fail);
  return output;
}

async function* appended(archive: string | undefined, members: Member[]): AsyncGenerator<Member> {
  const added = new Set(members.map(({ name }) => name));
  for await (const entry of archive ? zipEntries(archive) : []) {
    if (added.has(entry.name)) throw new Error(`${archive} has an entry "${entry.name}" already.`);
    if (!entry.isFolder) yield entry;
  }
  yield* members;
}

async function sourcesOf(source: InputFile, { wildcard, exclusion }: Task, isDeep: boolean): Promise<InputFile[]> {
  if (source.kind === 'missing') throw new Error(`${source.path} does not exist.`);
  if (source.kind === 'file') return [source];
  const matches = wildcardMatcher(wildcard, exclusion);
  const all = await filesOf(source, '', isDeep);
  const named = all.filter(({ baseName }) => matches(baseName));
  if (!(isDeep ? named : all).length) throw new Error(`The folder ${source.path} has no file to pack.`);
  return named.filter((file) => !isDeep || matches(file.path));
}

async function pack(context: EntryContext<Settings>, task: Task): Promise<void> {
  const { settings, signal, variables } = context;
  const { ifThere } = settings;
  const dispose = disposer(settings.afterwards, signal);
  const source = localFile(settings.afterwards.action === '0' ? resolvePath(task.source) : removablePath(task.source));
  const wanted = resolvePath(task.archive);
  const isTaken = existsSync(wanted);
  if (isTaken && ifThere === '3') throw new Error(`The file ${wanted} exists already.`);
  const archive =
    isTaken && ifThere === '0' ? stamped(`${wanted.replace(/\.zip$/i, '')}.zip`, `_${UNIQUE_MASK}`) : wanted;
  if (!isTaken || ifThere !== '2') {
    const files = (await sourcesOf(source, task, settings.isDeep)).filter((file) => file.path !== wanted);
    const depth = settings.fromRows ? parseInt(variables.expand(settings.pathDepth) || '1') : 1;
    const nameOf = (file: InputFile): string =>
      file === source ? file.path.split(sep).slice(1).slice(-depth).join('/') : relative(source.path, file.path);
    const members = files.map((file) => ({
      name: nameOf(file),
      modified: file.modified,
      chunks: () => readChunks(file),
    }));
    readyFolder(dirname(archive), settings.createsFolder);
    const kept = isTaken && ifThere === '1' ? archive : undefined;
    await save(archive, packed(appended(kept, members), levels[settings.compression]), signal);
    for (const file of files) await dispose(file.path);
  }
  if (settings.addsToResult) context.addResultFile(archive);
}

export default defineEntry({
  type: 'ZIP_FILE',
  summary: 'Packs a file, or the files of a folder, into a zip archive.',
  differences: [
    'An archive that is given a new name is the one added to the result files, where Kettle hands on the old archive.',
    "A result row without a wildcard takes all files; Kettle uses an earlier row's.",
  ],
  settings: schema,
  async run(context) {
    const { settings, result } = context;
    if (!settings.fromRows) {
      await pack(context, { ...settings, archive: stamped(settings.archive, maskOf(settings.stamp)) });
      return true;
    }
    const rows = result.rows.map(textsOfRow);
    for (const [, , , archive = ''] of rows) context.job.outputNamedBy('A result row', archive);
    for (const [source, wildcard, exclusion, archive] of rows) {
      if (source && archive) await pack(context, { source, wildcard, exclusion, archive });
      else context.log.error('A result row that names no source or no archive is skipped.');
    }
    return result.ok;
  },
});
