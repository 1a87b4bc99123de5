import { defineEntry } from '../../engine/define-entry.js';
import { uploadDifference } from '../../network/upload.js';
import { binaryFileDifference, ftpServer, passiveDifference, plainFtpSettings } from './shared/ftp-settings.js';
import { putFiles, putSettings } from './shared/ftp-transfers.js';

export default defineEntry({
  type: 'FTP_PUT',
  summary: "Uploads a folder's matching files by FTP.",
  differences: [
    uploadDifference,
    passiveDifference,
    binaryFileDifference,
    'A missing local folder is an error. Kettle uploads nothing and succeeds.',
  ],
  settings: { ...putSettings, ...plainFtpSettings },
  reaches: () => ['network'],
  async run(context) {
    await putFiles(context, ftpServer(context.settings, { asWritten: true }));
    return true;
  },
});
