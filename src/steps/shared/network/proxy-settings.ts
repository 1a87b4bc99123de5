import { expanded, integer, secret } from '../../../sdk/index.js';

/** The proxy of the steps and entries that use SSH. */
export const sshProxySettings = {
  host: expanded('proxyHost', { label: 'Proxy host' }),
  port: integer('proxyPort', { label: 'Proxy port', default: 0 }),
  user: expanded('proxyUsername', { label: 'Proxy username' }),
  password: secret('proxyPassword', { label: 'Proxy password' }),
};
