// All that reaches into the private parts of pg. test/database-drivers.test.ts fails if a release changes them.
// The driver's documented way gives each cell as a string, which takes much longer than decoding the bytes.
import type { Duplex } from 'node:stream';
import type pg from 'pg';

const DATA_ROW = 0x44;
const HEADER_BYTES = 5;

/**
 * Takes the row messages out of what the server sends, and passes all other messages to the driver. It must be called
 * between two messages.
 */
export function tapRows(socket: Duplex, onRows: (data: Buffer) => void): void {
  const [toDriver] = socket.listeners('data') as ((bytes: Buffer) => void)[];
  let held: Buffer[] = [];
  let missing = 0;
  socket.removeListener('data', toDriver).on('data', (data: Buffer) => {
    held.push(data);
    if ((missing -= data.length) > 0) return;
    const bytes = held.length === 1 ? data : Buffer.concat(held);
    let start = 0;
    let at = 0;
    const passOn = (): void => {
      const receiver = bytes[start] === DATA_ROW ? onRows : toDriver;
      if (at > start) receiver(bytes.subarray(start, at));
      start = at;
    };
    missing = 0;
    while (at + HEADER_BYTES <= bytes.length) {
      const end = at + 1 + bytes.readInt32BE(at + 1);
      if ((missing = end - bytes.length) > 0) break;
      if ((bytes[at] === DATA_ROW) !== (bytes[start] === DATA_ROW)) passOn();
      at = end;
    }
    passOn();
    held = at < bytes.length ? [bytes.subarray(at)] : [];
  });
}

/** The numbers by which the server knows a connection. The driver has no other way to cancel a query of our own class. */
export const backendKeyOf = (client: pg.Client): { processID: number; secretKey: number } =>
  client as pg.Client & Record<'processID' | 'secretKey', number>;
