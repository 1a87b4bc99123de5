import { createSocket } from 'node:dgram';
import { lookup } from 'node:dns/promises';
import { promisify } from 'node:util';
import type { Address } from './connection.js';

/** The numbers of RFC 3164. */
export const facilities = {
  ...{ KERNEL: 0, USER: 1, MAIL: 2, DAEMON: 3, AUTH: 4, SYSLOG: 5, LPR: 6, NEWS: 7, UUCP: 8, CRON: 9 },
  ...{ LOCAL0: 16, LOCAL1: 17, LOCAL2: 18, LOCAL3: 19, LOCAL4: 20, LOCAL5: 21, LOCAL6: 22, LOCAL7: 23 },
};
export const priorities = ['EMERGENCY', 'ALERT', 'CRITICAL', 'ERROR', 'WARNING', 'NOTICE', 'INFO', 'DEBUG'] as const;

export interface SyslogTarget extends Address {
  facility: keyof typeof facilities;
  priority: (typeof priorities)[number];
}

export interface Syslog {
  send(message: string): Promise<void>;
  close(): void;
}

/** Sends each message as one UDP datagram. Nothing tells whether it arrives. */
export async function openSyslog({ host, port, facility, priority }: SyslogTarget): Promise<Syslog> {
  if (!host) throw new Error('The server has no name.');
  const { address, family } = await lookup(host, { verbatim: false });
  const socket = createSocket(family === 6 ? 'udp6' : 'udp4');
  const code = 8 * facilities[facility] + priorities.indexOf(priority);
  return {
    send: promisify((message: string, done: (error: Error | null) => void) =>
      socket.send(`<${code}>${message}`, port, address, done),
    ),
    close: () => socket.close(),
  };
}
