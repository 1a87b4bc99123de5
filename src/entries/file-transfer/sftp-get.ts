import { join } from 'node:path';
import { asOutput, defineEntry, expanded, flag, path, regex, required } from '../../sdk/index.js';
import { wildcardMatcher } from '../../io/listing.js';
import { hostKeyDifference } from '../../io/network/known-hosts.js';
import { inRemoteFolder, plainName } from '../../io/network/remote-folder.js';
import { connectSftp, sftpSettings } from '../../steps/shared/network/sftp-settings.js';
import { readyFolder } from '../shared/files/disk.js';
import { download, downloadDifference, namesInRows } from '../shared/network/transfers.js';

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
