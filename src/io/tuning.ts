import { availableParallelism, totalmem } from 'node:os';
import { isYes, propertyOrEnvironment } from '../values/platform.js';

const setting = (name: string): string => propertyOrEnvironment(name) ?? '';

function count(name: string, fallback: number, least: number): number {
  const value = Number(setting(name) || fallback);
  if (!(value >= least)) throw new Error(`${name} must be a number, ${least} or more.`);
  return value;
}

/** Beyond this, the main thread cannot read and write as fast as the others work. */
const MOST_THREADS = 16;
/** A thread uses about a sixth of this. */
const MACHINE_BYTES_PER_THREAD = 256 << 20;

/** The machine's memory, or the limit of its container. */
const machineMemory = (): number => Math.min(totalmem(), process.constrainedMemory() || Infinity);

export const threadsFor = (cores: number, memoryBytes: number): number =>
  Math.min(cores, MOST_THREADS, Math.max(2, Math.floor(memoryBytes / MACHINE_BYTES_PER_THREAD)));

let defaultThreads: number | undefined;

/** Sizes that change speed and memory but never results. Each is a system property or an environment variable. */
export const tuning = {
  /** The number of rows that steps pass on at a time. */
  get batchRows(): number {
    return count('SAMOVAR_BATCH_ROWS', 1000, 1);
  },
  /** The most rows that a database step looks up or writes at a time. With 1, it sends a statement for each. */
  get databaseBatchRows(): number {
    return count('SAMOVAR_DATABASE_BATCH_ROWS', 5000, 1);
  },
  /** The same limit for a step that only looks up. It is lower, since two such batches are under way at once. */
  get lookupBatchRows(): number {
    return count('SAMOVAR_DATABASE_BATCH_ROWS', 2500, 1);
  },
  /** The same limit for plain inserts. It is higher, since larger batches need fewer commits. */
  get insertBatchRows(): number {
    return count('SAMOVAR_DATABASE_BATCH_ROWS', 10_000, 1);
  },
  /** The same limit for inserts whose rows wait as bytes, which take little memory. */
  get packedBatchRows(): number {
    return count('SAMOVAR_DATABASE_BATCH_ROWS', 40_000, 1);
  },
  /** The bytes in each chunk that a reader cuts its input into. From 128 KB, V8 would map memory for each chunk's text. */
  get chunkBytes(): number {
    return count('SAMOVAR_CHUNK_BYTES', 120 << 10, 1);
  },
  /** The memory that all steps that hold rows may use together before they spill to disk. */
  get memoryBytes(): number {
    return count('SAMOVAR_MEMORY_MB', 192, 0) * 2 ** 20;
  },
  /** The most threads that handle rows, the main one included. */
  get threads(): number {
    return count('SAMOVAR_THREADS', (defaultThreads ??= threadsFor(availableParallelism(), machineMemory())), 1);
  },
  /** How many times its own size an archive may expand to. */
  get maxExpansion(): number {
    return count('SAMOVAR_MAX_EXPANSION', 500, 1);
  },
  /** How long a server may stay silent, where no setting gives a timeout. With 0, there is no limit. */
  get networkTimeoutMillis(): number {
    return count('SAMOVAR_NETWORK_TIMEOUT', 600, 0) * 1000;
  },
  /** How often a remote file's request is tried again after a failure that may pass. */
  get networkRetries(): number {
    return count('SAMOVAR_NETWORK_RETRIES', 5, 0);
  },
  /** The size of the parts in which a remote file is sent. With 0, each scheme has its own. */
  get uploadPartBytes(): number {
    return Math.ceil(count('SAMOVAR_UPLOAD_PART_MB', 0, 0) * 2 ** 20);
  },
  /** Whether uploads are written under their final names, with no draft. */
  get uploadsInPlace(): boolean {
    return isYes(setting('SAMOVAR_UPLOAD_IN_PLACE'));
  },
  /** Whether even the smallest input goes to worker threads. */
  get forcesThreads(): boolean {
    return isYes(setting('SAMOVAR_FORCE_THREADS'));
  },
};
