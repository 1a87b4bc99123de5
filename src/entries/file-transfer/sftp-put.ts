import { join } from 'node:path';
import { asOutput, defineEntry, expanded, flag, path, regex, required, usedIf, type Log } from '../../sdk/index.js';
import { inputFile, readChunks, type InputFile } from '../../io/input-file.js';
import { wildcardMatcher } from '../../io/listing.js';
import { moveFile, removeFile } from '../../io/transfer.js';
import { hostKeyDifference } from '../../io/network/known-hosts.js';
import { inRemoteFolder } from '../../io/network/remote-folder.js';
import { uploadDifference, uploader } from '../../io/network/upload.js';
import {
  actionAfterUpload,
  afterUploadSettings,
  connectSftp,
  sftpSettings,
} from '../../steps/shared/network/sftp-settings.js';
import { readyFolder } from '../shared/files/disk.js';
import { filesInFolder, namesInRows } from '../shared/network/transfers.js';

/** As in Kettle, a missing file is logged and passed over. */
async function existing(names: string[], log: Log): Promise<InputFile[]> {
  const files = await Promise.all([...new Set(names)].map(inputFile));
  for (const file of files) if (file.kind === 'missing') log.error(`The file ${file.path} does not exist.`);
  return files.filter(({ kind }) => kind !== 'missing');
}

export default defineEntry({
  type: 'SFTPPUT',
  summary: "Uploads a folder's matching files, or those of the previous result, by SFTP.",
  differences: [hostKeyDifference, uploadDifference],
  settings: {
    ...sftpSettings,
    ...afterUploadSettings,
    folder: asOutput(expanded('sftpdirectory')),
    source: usedIf(
      ({ takesRows, takesFiles }: Record<string, boolean>) => !takesRows && !takesFiles,
      required(path('localdirectory')),
    ),
    wildcard: regex('wildcard'),
    takesRows: flag('copyprevious', { about: 'The result rows name the files.' }),
    takesFiles: flag('copypreviousfiles'),
    destination: usedIf(
      ({ afterwards }: { afterwards: string }) => afterwards === 'move',
      required(asOutput(path('destinationfolder', { about: 'The local folder that uploaded files are moved to.' }))),
    ),
    needsNoFile: flag('successWhenNoFile', { about: 'Otherwise a folder with no file at all is an error.' }),
  },
  reaches: () => ['network'],
  async run({ settings, result, log, signal, addResultFile }) {
    const { takesRows, takesFiles } = settings;
    if ((takesRows && !result.rows.length) || (takesFiles && !result.files.size)) return true;
    const isListed = takesRows || takesFiles;
    const listed = [...(takesRows ? namesInRows(result) : []), ...(takesFiles ? result.files.keys() : [])];
    const files = await (isListed ? existing(listed, log) : filesInFolder(settings.source));
    if (!files.length && !settings.needsNoFile) throw new Error('There is no file to upload.');
    const isWanted = wildcardMatcher(isListed ? '' : settings.wildcard);
    const action = actionAfterUpload(settings);
    const destination = action === 'move' && readyFolder(settings.destination, settings.createsDestination);
    await inRemoteFolder(connectSftp(settings, signal), settings, async (remote) => {
      const upload = uploader(remote, (text) => log.minimal(text));
      for (const file of files.filter(({ baseName }) => isWanted(baseName))) {
        await upload(file.baseName, readChunks(file));
        log.detailed(`Put ${file.path}.`);
        if (destination) await moveFile(file, join(destination, file.baseName));
        else if (action === 'delete') removeFile(file);
        else if (settings.addsToResult) addResultFile(file.path);
      }
    });
    return true;
  },
});
