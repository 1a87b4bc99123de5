// Downloads and uploads, for both FTP and FTPS.
import { posix } from 'node:path';
import { readChunks } from '../../../io/file-system/input-file.js';
import { wildcardMatcher } from '../../../io/file-system/listing.js';
import { joinPath } from '../../../io/file-system/names.js';
import { openFtp, type FtpServer } from '../../../io/network/ftp.js';
import { inRemoteFolder, plainName, requireRemoteFolder } from '../../../io/network/remote-folder.js';
import { uploader } from '../../../io/network/upload.js';
import {
  asOutput,
  choice,
  expanded,
  flag,
  group,
  integer,
  onlyIf,
  path,
  readsFile,
  regex,
  required,
  writesFile,
  type Effect,
  type EntryContext,
  type Schema,
  type SettingsOf,
} from '../../../sdk/index.js';
import { ItemCounter, successRule } from '../files/item-counter.js';
import { requireFolder } from '../files/operations.js';
import { beforeExtensionSetting, maskOf, stamped, stampSetting, UNIQUE_MASK } from '../files/stamp.js';
import { serverSettings } from './ftp-settings.js';
import { download, filesInFolder, remoteEffect } from './transfers.js';

export const getSettings = {
  ...serverSettings,
  port: integer('port', { label: 'Server port' }),
  wildcard: regex('wildcard', { label: 'Wildcard (regular expression)' }),
  target: required(asOutput(path('targetdirectory', { label: 'Target directory' }))),
  stamp: stampSetting,
  stampsBeforeExtension: beforeExtensionSetting,
  ifExists: onlyIf(
    flag('only_new', { label: "Don't overwrite files" }),
    choice('ifFileExists', ['ifFileExistsSkip', 'ifFileExistsCreateUniq', 'ifFileExistsFail'], {
      label: 'If file exists',
      otherwise: 'ifFileExistsSkip',
      choiceLabels: { ifFileExistsSkip: 'Skip', ifFileExistsCreateUniq: 'Take a new name', ifFileExistsFail: 'Fail' },
    }),
  ),
  removes: flag('remove', { label: 'Remove files after retrieval' }),
  move: onlyIf(
    flag('movefiles', { label: 'Move files after retrieval' }),
    group('', {
      folder: required(
        asOutput(expanded('movetodirectory', { label: 'Move to folder', about: 'This is a folder on the server.' })),
      ),
      creates: flag('createmovefolder', { label: 'Create folder' }),
    }),
  ),
  addsToResult: flag('isaddresult', { label: 'Add filename to result', default: true }),
  rule: successRule('nr_limit'),
} satisfies Schema;

type GetSettings = SettingsOf<typeof getSettings> & { folder: string };

export const getEffects = (scheme: string, settings: GetSettings): Effect[] => [
  remoteEffect(scheme, settings, settings.removes || settings.move !== undefined),
  writesFile(settings.target),
];

const withSlashes = (folder: string): string => folder.replaceAll('\\', '/');

/** `comment` starts the comment of each result file. */
export async function getFiles(
  context: EntryContext<GetSettings>,
  server: FtpServer,
  comment: string,
): Promise<boolean> {
  const { settings, files, result, log, signal, addResultFile } = context;
  const { ifExists, removes, move } = settings;
  if (move && !move.folder) throw new Error('The folder to move files to has no name.');
  const folder = await requireFolder(files, files.resolve(settings.target), false);

  const counter = new ItemCounter(context, settings.rule);
  await inRemoteFolder(openFtp(server, signal), { folder: withSlashes(settings.folder) }, async (remote) => {
    if (move) await requireRemoteFolder(remote, withSlashes(move.folder), move.creates);
    await counter.each((await remote.list()).filter(wildcardMatcher(settings.wildcard)), async (name) => {
      let target = joinPath(folder, stamped(plainName(name), maskOf(settings.stamp), settings.stampsBeforeExtension));
      if (ifExists && (await files.exists(target))) {
        if (ifExists === 'ifFileExistsSkip') return;
        if (ifExists === 'ifFileExistsFail') throw new Error(`The file ${target} exists already.`);
        target = stamped(target, UNIQUE_MASK);
      }
      await download(files, remote, { name, target, removes });
      counter.done++;
      log.detailed(`Got ${name}.`);
      if (settings.addsToResult) addResultFile(target, 'GENERAL', `${comment} ${server.host}`);
      if (move && !removes) await remote.rename(name, posix.join(withSlashes(move.folder), name));
    });
  });
  result.filesRetrieved = counter.done;
  return counter.outcome();
}

export const putSettings = {
  ...serverSettings,
  port: integer('serverport', { label: 'Port' }),
  folder: asOutput(expanded('remoteDirectory', { label: 'Remote directory' })),
  source: required(path('localDirectory', { label: 'Local directory' })),
  wildcard: regex('wildcard', { label: 'Wildcard (regular expression)' }),
  putsOnlyNew: flag('only_new', { label: "Don't overwrite files" }),
  removes: flag('remove', { label: 'Remove files after transferal' }),
} satisfies Schema;

type PutSettings = SettingsOf<typeof putSettings>;

export function putEffects(scheme: string, settings: PutSettings): Effect[] {
  const effects = [readsFile(settings.source), remoteEffect(scheme, settings, true)];
  return settings.removes ? [...effects, writesFile(settings.source)] : effects;
}

/** Gives the number of files that were uploaded. */
export async function putFiles(
  { settings, files, log, signal }: EntryContext<PutSettings>,
  server: FtpServer,
): Promise<number> {
  const matches = wildcardMatcher(settings.wildcard);
  const sources = await filesInFolder(files, settings.source);
  return inRemoteFolder(openFtp(server, signal), settings, async (remote) => {
    const present = new Set(settings.putsOnlyNew ? await remote.list() : []);
    const wanted = sources.filter(({ baseName }) => matches(baseName) && !present.has(baseName));
    const upload = uploader(remote, (text) => log.minimal(text));
    for (const file of wanted) {
      await upload(file.baseName, readChunks(file));
      log.detailed(`Put ${file.path}.`);
      if (settings.removes) await files.remove(file.path);
    }
    return wanted.length;
  });
}
