import { openSocket } from '../../io/network/connection.js';
import { defineEntry, expanded, integer, readsUrl, required } from '../../sdk/index.js';

export default defineEntry({
  type: 'TELNET',
  name: 'Telnet a host',
  role: 'support',
  summary: 'Succeeds if a port of a host accepts a connection.',
  settings: {
    host: required(expanded('hostname', { label: 'Host name/IP' })),
    port: integer('port', { label: 'Port', default: 23 }),
    timeout: integer('timeout', { label: 'Time out (ms)' }),
  },
  effects: ({ host, port }) => [readsUrl(`telnet://${host}:${port}`)],
  async run({ settings, signal }) {
    (await openSocket(settings, { timeout: settings.timeout, signal })).destroy();
    return true;
  },
});
