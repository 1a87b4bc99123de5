import type { Registry } from '../../engine/catalog.js';
import type { StepDefinition } from '../../engine/define-step.js';

export default {
  HTTP: () => import('./http.js'),
  HTTPPOST: () => import('./http-post.js'),
  Mail: () => import('./mail.js'),
  Rest: () => import('./rest.js'),
  SFTPPut: () => import('./sftp-put.js'),
  WebServiceAvailable: () => import('./web-service-available.js'),
} satisfies Registry<StepDefinition>;
