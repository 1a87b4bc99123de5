// All that reaches into the private parts of oracledb. test/database-oracle.test.ts fails if a release changes them.
import { createRequire } from 'node:module';

/** A time from the driver, with the text of what the server sent, except in thick mode. */
export type ExactTime = Date & { serverText?: string };

interface DateParser {
  parseOracleDate: (this: unknown, bytes: Buffer, isLocal?: boolean, ...rest: unknown[]) => Date;
}

const padded = (value: number, width = 2): string => String(value).padStart(width, '0');

function wallText(bytes: Buffer): string {
  const year = (bytes[0] - 100) * 100 + bytes[1] - 100;
  const clock = [4, 5, 6].map((at) => padded(bytes[at] - 1)).join(':');
  return `${padded(year, 4)}-${padded(bytes[2])}-${padded(bytes[3])} ${clock}`;
}

const { BaseBuffer } = createRequire(import.meta.url)('oracledb/lib/impl/datahandlers/buffer.js') as {
  BaseBuffer: { prototype: DateParser };
};
const { parseOracleDate } = BaseBuffer.prototype;

// The driver cuts a time to milliseconds and reads it in the process's zone, even if it is asked for text. This adds
// the exact text to its Date, which stays the same for any other user of the driver.
BaseBuffer.prototype.parseOracleDate = function (bytes, isLocal = true, ...rest) {
  const date = parseOracleDate.call(this, bytes, isLocal, ...rest);
  const fraction = bytes.length >= 11 ? `.${padded(bytes.readUInt32BE(7), 9)}` : '';
  const value = isLocal ? wallText(bytes) + fraction : `${date.toISOString().slice(0, -5)}${fraction}Z`;
  return Object.defineProperty(date, 'serverText', { value });
};
