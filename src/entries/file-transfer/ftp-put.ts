import { uploadDifference } from '../../io/network/upload.js';
import { defineEntry } from '../../sdk/index.js';
import {
  binaryFileDifference,
  ftpServer,
  passiveDifference,
  plainFtpSettings,
} from '../shared/network/ftp-settings.js';
import { putEffects, putFiles, putSettings } from '../shared/network/ftp-transfers.js';
import { leading } from '../../steps/shared/with-labels.js';

export default defineEntry({
  type: 'FTP_PUT',
  name: 'Put a file with FTP',
  summary: "Uploads a folder's matching files by FTP.",
  differences: [
    uploadDifference,
    passiveDifference,
    binaryFileDifference,
    'A missing local folder is an error. Kettle uploads nothing and succeeds.',
  ],
  settings: leading({ ...putSettings, ...plainFtpSettings }, [
    'host',
    'port',
    'user',
    'password',
    'source',
    'wildcard',
    'folder',
    'isBinary',
    'putsOnlyNew',
    'removes',
  ]),
  effects: (settings) => putEffects('ftp', settings),
  async run(context) {
    await putFiles(context, ftpServer(context.settings, { keepsLogin: true }));
    return true;
  },
});
