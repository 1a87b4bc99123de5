import { messageOf } from '../../../values/errors.js';
import { HandleType, loadDriverManager, Return, type Handle } from '../api.js';
import type { Failure } from '../types.js';

const MAX_RECORDS = 8;
const MESSAGE_BYTES = 8192;

class DriverError extends Error {
  constructor(readonly failure: Failure) {
    super(failure.message);
  }
}

export const failureOf = (error: unknown): Failure =>
  error instanceof DriverError ? error.failure : { message: messageOf(error), state: '', code: 0 };

/** Reads UTF-16 up to its terminator. */
export const wideText = (bytes: Buffer): string => bytes.toString('utf16le').split('\0')[0];

/** The driver manager, with its return codes turned into errors. */
export class Driver {
  readonly api = loadDriverManager();

  allocate(type: HandleType, parent: Handle | null): Handle {
    const handle = new BigUint64Array(1);
    if (this.api.SQLAllocHandle(type, parent, handle) < Return.Success)
      throw parent ? this.errorOf(parent, type - 1) : new Error('The ODBC driver manager could not be started.');
    return handle[0];
  }

  check(result: Return, handle: Handle, type = HandleType.Statement): Return {
    if (result < Return.Success) throw this.errorOf(handle, type);
    return result;
  }

  errorOf(handle: Handle, type = HandleType.Statement): Error {
    const records: Failure[] = [];
    for (let number = 1; number <= MAX_RECORDS; number++) {
      const state = Buffer.alloc(12);
      const code = new Int32Array(1);
      const text = Buffer.alloc(MESSAGE_BYTES);
      const length = new Int16Array(1);
      const result = this.api.SQLGetDiagRecW(type, handle, number, state, code, text, MESSAGE_BYTES / 2, length);
      if (result !== Return.Success && result !== Return.WithInfo) break;
      records.push({ state: wideText(state), code: code[0], message: wideText(text) });
    }
    const [first = { state: '', code: 0 }] = records.filter(({ state }) => !state.startsWith('01'));
    const message = [...new Set(records.map(({ message }) => message.replace(/\s+/g, ' ')))].join(' ');
    return new DriverError({ ...first, message: message || 'The ODBC driver failed and gave no reason.' });
  }
}
