import { join } from 'node:path';
import { defineEntry } from '../../engine/define-entry.js';
import { asOutput, expanded, flag, path, regex, required } from '../../engine/settings.js';
import { wildcardMatcher } from '../../files/listing.js';
import { hostKeyDifference } from '../../network/known-hosts.js';
import { inRemoteFolder, plainName } from '../../network/remote-folder.js';
import { connectSftp, sftpSettings } from '../../steps/network/shared/sftp-settings.js';
import { readyFolder } from '../files/shared/disk.js';
import { download, downloadDifference, namesInRows } from './shared/transfers.js';

export default defineEntry({
  type: 'SFTP',
  summary: "Downloads the matching files of a server's folder by SFTP.",
  differences: [hostKeyDifference, downloadDifference],
  settings: {
    ...sftpSettings,
    folder: expanded('sftpdirectory'),
    wildcard: regex('wildcard'),
    takesRows: flag('copyprevious', { about: 'The result rows name the files, in place of the wildcard.' }),
    target: required(asOutput(path('targetdirectory'))),
    createsTarget: flag('createtargetfolder'),
    removes: flag('remove'),
    addsToResult: flag('isaddresult', { default: true }),
  },
  reaches: () => ['network'],
  async run({ settings, result, log, signal, addResultFile }) {
    const { takesRows, wildcard, removes, addsToResult } = settings;
    if (takesRows && !result.rows.length) return true;
    const named = new Set(takesRows ? namesInRows(result) : []);
    const isWanted = takesRows ? (name: string) => named.has(name) : wildcardMatcher(wildcard);
    const folder = readyFolder(settings.target, settings.createsTarget);
    await inRemoteFolder(connectSftp(settings, signal), settings, async (remote) => {
      const names = (await remote.list()).filter(isWanted);
      for (const name of names) {
        const target = join(folder, plainName(name));
        await download(remote, name, target, removes);
        log.detailed(`Got ${name}.`);
        if (addsToResult) addResultFile(target);
      }
      result.filesRetrieved = names.length;
    });
    return true;
  },
});
