import { defineEntry } from '../../engine/define-entry.js';
import { expanded } from '../../engine/settings.js';
import { binaryFileDifference, ftpServer, passiveDifference, plainFtpSettings } from './shared/ftp-settings.js';
import { getFiles, getSettings } from './shared/ftp-transfers.js';
import { downloadDifference } from './shared/transfers.js';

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
