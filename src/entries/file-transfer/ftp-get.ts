import { defineEntry, expanded } from '../../sdk/index.js';
import {
  binaryFileDifference,
  ftpServer,
  passiveDifference,
  plainFtpSettings,
} from '../shared/network/ftp-settings.js';
import { getEffects, getFiles, getSettings } from '../shared/network/ftp-transfers.js';
import { downloadDifference } from '../shared/network/transfers.js';
import { leading } from '../../steps/shared/with-labels.js';

export default defineEntry({
  type: 'FTP',
  name: 'Get a file with FTP',
  summary: "Downloads the matching files of a server's folder by FTP.",
  differences: [
    passiveDifference,
    binaryFileDifference,
    downloadDifference,
    'A failure to connect fails the entry, whatever its success condition.',
  ],
  settings: leading(
    { ...getSettings, ...plainFtpSettings, folder: expanded('ftpdirectory', { label: 'Remote directory' }) },
    ['host', 'port', 'user', 'password', 'folder', 'wildcard', 'target', 'isBinary', 'removes', 'move'],
  ),
  effects: (settings) => getEffects('ftp', settings),
  run: (context) => getFiles(context, ftpServer(context.settings), 'Downloaded from ftp server'),
});
