import { certificateDifference } from '../../io/network/trust.js';
import { defineEntry, expanded, labelled } from '../../sdk/index.js';
import {
  connectionType,
  encryptedDataDifference,
  ftpsServer,
  passiveDifference,
  verifyFtps,
} from '../shared/network/ftp-settings.js';
import { getEffects, getFiles, getSettings } from '../shared/network/ftp-transfers.js';
import { downloadDifference } from '../shared/network/transfers.js';
import { leading } from '../../steps/shared/with-labels.js';

export default defineEntry({
  type: 'FTPS_GET',
  name: 'Get a file with FTPS',
  summary: "Downloads the matching files of a server's folder by FTP over TLS.",
  differences: [certificateDifference, encryptedDataDifference, passiveDifference, downloadDifference],
  settings: leading(
    {
      ...getSettings,
      host: labelled('FTPS server name / IP address', getSettings.host),
      type: connectionType('connection_type'),
      folder: expanded('FTPSdirectory', { label: 'Remote directory' }),
    },
    ['host', 'port', 'user', 'password', 'type', 'folder', 'wildcard', 'target', 'removes', 'move'],
  ),
  effects: (settings) => getEffects('ftps', settings),
  verify: verifyFtps,
  run: (context) => getFiles(context, ftpsServer(context.settings), 'Downloaded from FTPS server'),
});
