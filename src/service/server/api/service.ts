import type { Log } from '../../../sdk/log.js';
import type { Backfills } from '../backfills.js';
import type { Reloader } from '../reloader.js';
import type { Runner } from '../runner.js';
import type { Scheduler } from '../scheduler.js';

/** The parts of a running server. */
export interface Service {
  runner: Runner;
  scheduler: Scheduler;
  backfills: Backfills;
  reloader: Reloader;
  log: Log;
}
