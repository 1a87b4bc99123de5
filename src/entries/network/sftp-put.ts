import { join } from 'node:path';
import { defineEntry } from '../../engine/define-entry.js';
import type { Log } from '../../engine/log.js';
import { asOutput, expanded, flag, path, regex, required, usedIf } from '../../engine/settings.js';
import { inputFile, readChunks, type InputFile } from '../../files/input-file.js';
import { wildcardMatcher } from '../../files/listing.js';
import { moveFile, removeFile } from '../../files/transfer.js';
import { hostKeyDifference } from '../../network/known-hosts.js';
import { inRemoteFolder } from '../../network/remote-folder.js';
import { uploadDifference, uploader } from '../../network/upload.js';
import {
  actionAfterUpload,
  afterUploadSettings,
  connectSftp,
  sftpSettings,
} from '../../steps/network/shared/sftp-settings.js';
import { readyFolder } from '../files/shared/disk.js';
import { filesInFolder, namesInRows } from './shared/transfers.js';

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
