import type { Registry } from '../../engine/catalog.js';
import type { EntryDefinition } from '../../engine/define-entry.js';

export default {
  FTP: () => import('./ftp-get.js'),
  FTPS_GET: () => import('./ftps-get.js'),
  FTPS_PUT: () => import('./ftps-put.js'),
  FTP_DELETE: () => import('./ftp-delete.js'),
  FTP_PUT: () => import('./ftp-put.js'),
  HTTP: () => import('./http.js'),
  'JobCategory.Category.Mail_VALIDATOR': () => import('./mail-validator.js'),
  MAIL: () => import('./mail.js'),
  MAIL_VALIDATOR: () => import('./mail-validator.js'),
  SFTP: () => import('./sftp-get.js'),
  SFTPPUT: () => import('./sftp-put.js'),
  WEBSERVICE_AVAILABLE: () => import('./web-service-available.js'),
} satisfies Registry<EntryDefinition>;
