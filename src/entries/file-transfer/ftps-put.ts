import { certificateDifference } from '../../io/network/trust.js';
import { uploadDifference } from '../../io/network/upload.js';
import { defineEntry } from '../../sdk/index.js';
import {
  connectionType,
  encryptedDataDifference,
  ftpsServer,
  passiveDifference,
  verifyFtps,
} from '../shared/network/ftp-settings.js';
import { putEffects, putFiles, putSettings } from '../shared/network/ftp-transfers.js';
import { leading } from '../../steps/shared/with-labels.js';

export default defineEntry({
  type: 'FTPS_PUT',
  name: 'Upload files to FTPS',
  summary: "Uploads a folder's matching files by FTP over TLS.",
  differences: [uploadDifference, certificateDifference, encryptedDataDifference, passiveDifference],
  settings: leading({ ...putSettings, type: connectionType('connection_type') }, [
    'host',
    'port',
    'user',
    'password',
    'type',
    'source',
    'wildcard',
    'folder',
    'putsOnlyNew',
    'removes',
  ]),
  effects: (settings) => putEffects('ftps', settings),
  verify: verifyFtps,
  async run(context) {
    context.result.counters.output = await putFiles(context, ftpsServer(context.settings));
    return true;
  },
});
