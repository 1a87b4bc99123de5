import type { Session } from '../../session.js';
import type { PostgresSession } from '../session.js';

/** What batches need of a session. One through ODBC has no COPY, and takes no parameters as bytes. */
export type BatchSession = Pick<Session, 'run' | 'framing' | 'pipeline'> &
  Pick<PostgresSession, 'oids' | 'majorVersion'> &
  Partial<Pick<PostgresSession, 'copy'>>;
