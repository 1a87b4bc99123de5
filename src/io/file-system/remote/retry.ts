import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../../values/errors.js';
import { TimeoutError } from '../../network/connection.js';
import { tuning } from '../../tuning.js';
import type { RemoteScope } from './store.js';

const FIRST_WAIT_MILLIS = 250;
const MAX_WAIT_MILLIS = 30_000;

const NETWORK_CODES = /^(ECONN(RESET|REFUSED|ABORTED)|EPIPE|ETIMEDOUT|EAI_AGAIN|E(HOST|NET)UNREACH)$/;

/** A failure that may well be gone at the next attempt, and after which that attempt is safe. */
export class PassingError extends Error {}

export const passing = (error: unknown): PassingError => new PassingError(messageOf(error), { cause: error });

/** Whether an error, or one that caused it, is a lost, refused or silent connection. */
export function isNetworkFault(error: unknown): boolean {
  if (!(error instanceof Error)) return false;
  const { code } = error as NodeJS.ErrnoException;
  return error instanceof TimeoutError || NETWORK_CODES.test(String(code)) || isNetworkFault(error.cause);
}

/** Whether an HTTP status asks the client to come back later. */
export const isBusyStatus = (status = 0): boolean => [408, 429, 500, 502, 503, 504].includes(status);

/**
 * Does `work` again after a `PassingError`, with growing waits. The count starts anew whenever `progress` has grown. A
 * failure's message is "Could not " and then `what`.
 */
export async function retrying<T>(
  what: string,
  scope: Pick<RemoteScope, 'signal' | 'warn'>,
  work: () => Promise<T>,
  progress = (): number => 0,
): Promise<T> {
  const { signal } = scope;
  for (let failures = 0; ; failures++) {
    const before = progress();
    try {
      signal.throwIfAborted();
      return await work();
    } catch (error) {
      signal.throwIfAborted();
      if (progress() > before) failures = 0;
      // The clients' own messages name the file only by its path on the server.
      const cause = messageOf(error).replace(/^Could not (?!log in).*?: /s, '');
      const message = `Could not ${what}: ${cause.replace(/\.?$/, '.')}`;
      if (!(error instanceof PassingError) || failures >= tuning.networkRetries)
        throw new Error(message, { cause: error });
      scope.warn(`${message} Trying again.`);
      const wait = Math.min(FIRST_WAIT_MILLIS * 2 ** failures, MAX_WAIT_MILLIS);
      await sleep(wait, undefined, { signal }).catch(() => signal.throwIfAborted());
    }
  }
}
