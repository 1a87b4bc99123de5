import { wildcardMatcher } from '../../io/file-system/listing.js';
import { joinPath } from '../../io/file-system/names.js';
import { hostKeyDifference } from '../../io/network/known-hosts.js';
import { inRemoteFolder, plainName } from '../../io/network/remote-folder.js';
import { asOutput, defineEntry, expanded, flag, path, regex, required, writesFile } from '../../sdk/index.js';
import { connectSftp } from '../../steps/shared/network/sftp-settings.js';
import { requireFolder } from '../shared/files/operations.js';
import { sftpEffects, sftpServerSettings } from '../shared/network/sftp-settings.js';
import { download, downloadDifference, namesFromRowsSetting, namesInRows } from '../shared/network/transfers.js';
import { leading } from '../../steps/shared/with-labels.js';

export default defineEntry({
  type: 'SFTP',
  name: 'Get a file with SFTP',
  summary: "Downloads the matching files of a server's folder by SFTP.",
  differences: [hostKeyDifference, downloadDifference],
  settings: leading(
    {
      ...sftpServerSettings,
      folder: expanded('sftpdirectory', { label: 'Remote directory' }),
      wildcard: regex('wildcard', { label: 'Wildcard (regular expression)' }),
      fromRows: namesFromRowsSetting,
      target: required(asOutput(path('targetdirectory', { label: 'Target directory' }))),
      createsTarget: flag('createtargetfolder', { label: 'Create target folder' }),
      removes: flag('remove', { label: 'Remove files after retrieval' }),
      addsToResult: flag('isaddresult', { label: 'Add filenames to result', default: true }),
    },
    ['host', 'port', 'user', 'password', 'key', 'folder', 'wildcard', 'fromRows', 'target', 'createsTarget', 'removes'],
  ),
  effects: (settings) => [...sftpEffects(settings, settings.removes), writesFile(settings.target)],
  async run({ settings, files, result, log, signal, addResultFile }) {
    const { fromRows, wildcard, removes, addsToResult } = settings;
    if (fromRows && !result.rows.length) return true;
    const named = new Set(fromRows ? namesInRows(result) : []);
    const isWanted = fromRows ? (name: string) => named.has(name) : wildcardMatcher(wildcard);
    const folder = await requireFolder(files, files.resolve(settings.target), settings.createsTarget);

    await inRemoteFolder(connectSftp(settings, signal), settings, async (remote) => {
      const names = (await remote.list()).filter(isWanted);
      for (const name of names) {
        const target = joinPath(folder, plainName(name));
        await download(files, remote, { name, target, removes });
        log.detailed(`Got ${name}.`);
        if (addsToResult) addResultFile(target);
      }
      result.filesRetrieved = names.length;
    });
    return true;
  },
});
