import { defineEntry, expanded } from '../../sdk/index.js';
import {
  binaryFileDifference,
  ftpServer,
  passiveDifference,
  plainFtpSettings,
} from '../shared/network/ftp-settings.js';
import { getFiles, getSettings } from '../shared/network/ftp-transfers.js';
import { downloadDifference } from '../shared/network/transfers.js';

export default defineEntry({
  type: 'FTP',
  summary: "Downloads the matching files of a server's folder by FTP.",
  differences: [
    passiveDifference,
    binaryFileDifference,
    downloadDifference,
    'A failure to connect fails it, whatever its success condition.',
  ],
  settings: { ...getSettings, ...plainFtpSettings, folder: expanded('ftpdirectory') },
  reaches: () => ['network'],
  run: (context) => getFiles(context, ftpServer(context.settings), 'Downloaded from ftp server'),
});
