import { createHash } from 'node:crypto';
import path from 'node:path';
import type { Database } from '../../database/database.js';
import { messageOf } from '../../values/errors.js';
import { connect, isDatabaseUrl } from './location.js';
import { locksBeside, restrictLocks } from './privacy.js';

export interface Lock {
  release(): Promise<void>;
}

/**
 * Takes a lock that applies to all users of a history. Returns undefined if the lock is held. It is a PostgreSQL
 * session lock or an operating system file lock, so it is released however its process ends.
 */
export async function tryLock(location: string, name: string): Promise<Lock | undefined> {
  const key = createHash('sha256').update(name).digest().readBigUInt64BE() >> 1n;
  const isShared = isDatabaseUrl(location);
  const file = path.join(locksBeside(location), `${key}.lock`);
  if (!isShared) restrictLocks(location);
  const database = await (isShared ? connect(location) : connect(file, 'busy_timeout=100'));
  let isTaken = false;
  try {
    isTaken = await (isShared ? lockSession(database, key) : lockFile(database));
  } finally {
    if (!isTaken) await database.close();
  }
  return isTaken ? { release: () => database.close() } : undefined;
}

async function lockSession(database: Database, key: bigint): Promise<boolean> {
  // Without these settings, the server would take hours to notice that the lock holder's machine is gone.
  await database.execute('SET tcp_keepalives_idle = 30');
  await database.execute('SET tcp_keepalives_interval = 10');
  return (await database.query(`SELECT 1 WHERE pg_try_advisory_lock(${key})`)).rows.length > 0;
}

async function lockFile(database: Database): Promise<boolean> {
  try {
    await database.execute('BEGIN IMMEDIATE');
    return true;
  } catch (error) {
    if (/is locked/.test(messageOf(error))) return false;
    throw error;
  }
}
