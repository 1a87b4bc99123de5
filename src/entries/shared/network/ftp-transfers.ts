import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import {
  asOutput,
  choice,
  expanded,
  flag,
  group,
  integer,
  onlyIf,
  path,
  regex,
  required,
  type EntryContext,
  type Schema,
  type SettingsOf,
} from '../../../sdk/index.js';
import { readChunks } from '../../../io/input-file.js';
import { wildcardMatcher } from '../../../io/listing.js';
import { removeFile } from '../../../io/transfer.js';
import { openFtp, type FtpServer } from '../../../io/network/ftp.js';
import { inRemoteFolder, plainName, requireRemoteFolder } from '../../../io/network/remote-folder.js';
import { uploader } from '../../../io/network/upload.js';
import { readyFolder } from '../files/disk.js';
import { maskOf, stamped, stampSetting, UNIQUE_MASK } from '../files/stamp.js';
import { successRule, Tally } from '../files/tally.js';
import { serverSettings } from './ftp-settings.js';
import { download, filesInFolder } from './transfers.js';

export const getSettings = {
  ...serverSettings,
  port: integer('port'),
  wildcard: regex('wildcard'),
  target: required(asOutput(path('targetdirectory'))),
  stamp: stampSetting('adddate', 'addtime'),
  stampsBeforeExtension: flag('AddDateBeforeExtension'),
  ifExists: onlyIf(
    flag('only_new'),
    choice('ifFileExists', ['ifFileExistsSkip', 'ifFileExistsCreateUniq', 'ifFileExistsFail'], {
      otherwise: 'ifFileExistsSkip',
    }),
  ),
  removes: flag('remove'),
  move: onlyIf(
    flag('movefiles'),
    group('', {
      folder: required(
        asOutput(expanded('movetodirectory', { about: "The server's folder that fetched files are moved to." })),
      ),
      creates: flag('createmovefolder'),
    }),
  ),
  addsToResult: flag('isaddresult', { default: true }),
  rule: successRule('nr_limit'),
} satisfies Schema;

const slashed = (folder: string): string => folder.replaceAll('\\', '/');

export async function getFiles(
  context: EntryContext<SettingsOf<typeof getSettings> & { folder: string }>,
  server: FtpServer,
  comment: string,
): Promise<boolean> {
  const { settings, result, log, signal, addResultFile } = context;
  const { ifExists, removes, move } = settings;
  if (move && !move.folder) throw new Error('The folder to move files to has no name.');
  const folder = readyFolder(settings.target, false);
  const tally = new Tally(context, settings.rule);
  await inRemoteFolder(openFtp(server, signal), { folder: slashed(settings.folder) }, async (remote) => {
    if (move) await requireRemoteFolder(remote, slashed(move.folder), move.creates);
    await tally.each((await remote.list()).filter(wildcardMatcher(settings.wildcard)), async (name) => {
      let target = join(folder, stamped(plainName(name), maskOf(settings.stamp), settings.stampsBeforeExtension));
      if (ifExists && existsSync(target)) {
        if (ifExists === 'ifFileExistsSkip') return;
        if (ifExists === 'ifFileExistsFail') throw new Error(`The file ${target} exists already.`);
        target = stamped(target, UNIQUE_MASK);
      }
      await download(remote, name, target, removes);
      tally.done++;
      log.detailed(`Got ${name}.`);
      if (settings.addsToResult) addResultFile(target, 'GENERAL', `${comment} ${server.host}`);
      if (move && !removes) await remote.rename(name, posix.join(slashed(move.folder), name));
    });
  });
  result.filesRetrieved = tally.done;
  return tally.outcome();
}

export const putSettings = {
  ...serverSettings,
  port: integer('serverport'),
  folder: asOutput(expanded('remoteDirectory')),
  source: required(path('localDirectory')),
  wildcard: regex('wildcard'),
  putsOnlyNew: flag('only_new'),
  removes: flag('remove'),
} satisfies Schema;

/** Gives the number of files uploaded. */
export async function putFiles(
  { settings, log, signal }: EntryContext<SettingsOf<typeof putSettings>>,
  server: FtpServer,
): Promise<number> {
  const isWanted = wildcardMatcher(settings.wildcard);
  const files = await filesInFolder(settings.source);
  return inRemoteFolder(openFtp(server, signal), settings, async (remote) => {
    const present = new Set(settings.putsOnlyNew ? await remote.list() : []);
    const due = files.filter(({ baseName }) => isWanted(baseName) && !present.has(baseName));
    const upload = uploader(remote, (text) => log.minimal(text));
    for (const file of due) {
      await upload(file.baseName, readChunks(file));
      log.detailed(`Put ${file.path}.`);
      if (settings.removes) removeFile(file);
    }
    return due.length;
  });
}
