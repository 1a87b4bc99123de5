import type { Log } from '../../sdk/log.js';
import type { Run } from '../../sdk/run.js';

/** Kettle's start of 1900, in Central European Time. */
export const EARLIEST_DATE = -2_208_992_400_000;

/** A run whose log tables may give it another log, batch id and date range. */
export type LoggedRun = Run & { log: Log; batchId: number; passedBatchId: number; dateRange: Run['dateRange'] };
