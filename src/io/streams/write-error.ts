import { messageOf } from '../../values/errors.js';

/** The error for a failed write. The system's own message names no file, or a draft that the user does not know. */
export function cannotWrite(what: string, error: unknown): Error {
  if (error instanceof Error && error.name === 'AbortError') return error;
  const cause = messageOf(error).replace(/, (write|close|open|rename)\b.*/s, '');
  return new Error(`Could not write to ${what}: ${cause}`, { cause: error });
}
