import { setMaxListeners } from 'node:events';
import { stoppable } from '../../network/connection.js';
import type { RemoteFolder } from '../../network/remote-folder.js';
import { isNetworkFault, passing } from './retry.js';

/** The replies with which an FTP server says that it is busy, or that a transfer broke off. */
const PASSING_FTP_CODES: unknown[] = [421, 425, 426];

const isPassingReply = (error: unknown): boolean =>
  error instanceof Error && PASSING_FTP_CODES.includes((error.cause as { code?: unknown } | undefined)?.code);

/** The sessions of one login on an SFTP or FTP server. Each does one thing at a time, and is then kept for the next. */
export class SessionPool {
  /** Whether files can be renamed in a folder, for each one that has been written to. */
  readonly allowsDrafts = new Map<string, boolean>();
  readonly #idle: RemoteFolder[] = [];
  readonly #all = new Set<RemoteFolder>();

  constructor(private readonly open: (signal: AbortSignal) => Promise<RemoteFolder>) {}

  /** Throws a `PassingError` if the connection was at fault. */
  async use<T>(signal: AbortSignal, work: (session: RemoteFolder) => Promise<T>): Promise<T> {
    const session = await this.#take(signal);
    try {
      return await stoppable(
        signal,
        () => session.close(),
        () => work(session),
      );
    } catch (error) {
      if (isPassingReply(error)) session.close();
      throw session.isClosed ? passing(error) : error;
    } finally {
      this.#idle.push(session);
    }
  }

  close(): void {
    for (const session of this.#all) session.close();
  }

  async #take(signal: AbortSignal): Promise<RemoteFolder> {
    for (let session; (session = this.#idle.pop()); this.#all.delete(session)) if (!session.isClosed) return session;
    // The session outlasts the run that opens it, so that run's signal ends only the opening.
    const opening = new AbortController();
    setMaxListeners(0, opening.signal);
    try {
      const session = await stoppable(
        signal,
        () => opening.abort(),
        () => this.open(opening.signal),
      );
      this.#all.add(session);
      return session;
    } catch (error) {
      // A refused login is never tried again, since that could lock the account.
      throw isNetworkFault(error) || isPassingReply(error) ? passing(error) : error;
    }
  }
}
