import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { chmodSync } from 'node:fs';
import { createServer } from 'node:net';
import { hostname } from 'node:os';
import { expect, onTestFinished, test, vi } from 'vitest';
import { contentOf, grid, kjb, ktr, scratch } from './support/files.js';
import { run } from './support/run.js';

test('the syslog step and entry send a datagram for each message', async () => {
  const socket = createSocket('udp4').bind(0, '127.0.0.1');
  await once(socket, 'listening');
  onTestFinished(() => socket.close());
  const received = [];
  socket.on('message', (message) => received.push(String(message)));
  const target = {
    name: 'send',
    servername: '127.0.0.1',
    port: socket.address().port,
    facility: 'LOCAL0',
    priority: 'ERROR',
  };

  const step = { ...target, type: 'SyslogMessage', messagefieldname: 'text', addHostName: true };
  expect((await run(ktr([grid('in', ['text'], [['a'], ['é']]), step]))).ok).toBe(true);
  await run(kjb([{ ...target, type: 'SYSLOG', message: 'done', addTimestamp: true, datePattern: "'now'" }]));
  await vi.waitFor(() => expect(received).toEqual([`<131>${hostname()} a`, `<131>${hostname()} é`, '<131>now : done']));
});

test('Telnet succeeds only while the port is open', async () => {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const job = kjb([{ name: 'try', type: 'TELNET', hostname: '127.0.0.1', port: server.address().port }]);
  expect((await run(job)).ok).toBe(true);
  await once(server.close(), 'close');
  expect(await run(job)).toMatchObject({ ok: false, log: expect.stringContaining('ECONNREFUSED') });
});

test('Ping goes by the exit code of the program, which gets the host as one argument', async () => {
  const folder = scratch({ ping: '#!/bin/sh\necho "$@" > "$(dirname "$0")/out.txt"\n[ "$3" = up ]' });
  chmodSync(`${folder}/ping`, 0o755);
  vi.stubEnv('PATH', `${folder}:${process.env.PATH}`);
  onTestFinished(() => vi.unstubAllEnvs());
  const ping = async (hostname) => (await run(kjb([{ name: 'try', type: 'PING', hostname, nbr_packets: 3 }]))).ok;
  expect([await ping('up'), await ping('down'), await ping('-f')]).toEqual([true, false, false]);
  expect(contentOf(folder)).toBe('-c 3 down\n');
});
