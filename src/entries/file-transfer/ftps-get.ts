import { defineEntry, expanded } from '../../sdk/index.js';
import { certificateDifference } from '../../io/network/trust.js';
import {
  connectionType,
  encryptedDataDifference,
  ftpsServer,
  passiveDifference,
  verifyFtps,
} from '../shared/network/ftp-settings.js';
import { getFiles, getSettings } from '../shared/network/ftp-transfers.js';
import { downloadDifference } from '../shared/network/transfers.js';

export default defineEntry({
  type: 'FTPS_GET',
  summary: "Downloads the matching files of a server's folder by FTP over TLS.",
  differences: [certificateDifference, encryptedDataDifference, passiveDifference, downloadDifference],
  settings: { ...getSettings, type: connectionType('connection_type'), folder: expanded('FTPSdirectory') },
  reaches: () => ['network'],
  verify: verifyFtps,
  run: (context) => getFiles(context, ftpsServer(context.settings), 'Downloaded from FTPS server'),
});
