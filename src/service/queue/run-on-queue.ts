import { randomUUID } from 'node:crypto';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Job } from 'bullmq';
import type { LogLine } from '../../sdk/log.js';
import { messageOf } from '../../values/errors.js';
import { failedOutcome, type Outcome, type RunRequest, type RunWatcher } from '../processes/request.js';
import {
  BEAT_MILLIS,
  lastErrorOf,
  POLL_MILLIS,
  queueAt,
  queueNames,
  type RunQueue,
  type SenderState,
  type WorkerState,
} from './queues.js';

/** How long the queue may be unreachable before a worker has taken the run. */
const CONNECT_TIMEOUT_MILLIS = 30_000;
/** A worker that loses contact stops its run after one lease. The sender waits longer, so a retry cannot overlap it. */
const LEASES_UNTIL_LOST = 1.5;
/** The queue removes finished jobs after this many seconds, in case their sender has died. */
const RETENTION = { age: 3600 };

/** Runs a request on a worker, and forwards its log and progress. The queue itself never repeats a request. */
export async function runOnQueue(url: string, request: RunRequest, watcher: RunWatcher): Promise<Outcome> {
  const queue = queueAt(url, request.part ? queueNames.parts : queueNames.runs);
  const sent = new SentRun(queue, request, watcher);
  let watchdog: NodeJS.Timeout | undefined;
  const silence = new Promise<Outcome>((resolve) => {
    watchdog = setInterval(() => sent.isSilent && resolve(sent.giveUp()), POLL_MILLIS);
  });
  return Promise.race([sent.follow(), silence]).finally(() => clearInterval(watchdog));
}

class SentRun {
  readonly #startedAt = Date.now();
  #lastContactAt = performance.now();
  #worker: WorkerState | undefined;
  #beatAt = -Infinity;
  #logged = 0;
  #lastError: string | undefined;
  #isGivenUp = false;

  constructor(
    private readonly queue: RunQueue,
    private readonly request: RunRequest,
    private readonly watcher: RunWatcher,
  ) {}

  get isSilent(): boolean {
    const timeout = this.watcher.signal.aborted ? 2 * BEAT_MILLIS : CONNECT_TIMEOUT_MILLIS;
    return (
      performance.now() - this.#lastContactAt > (this.#worker ? LEASES_UNTIL_LOST * this.#worker.leaseMillis : timeout)
    );
  }

  giveUp(): Outcome {
    this.#isGivenUp = true;
    const lastError = this.#lastError ?? lastErrorOf(this.queue) ?? 'It gave no answer.';
    return this.#failed(
      this.#worker ? `The worker ${this.#worker.worker} was lost.` : `The queue could not be reached: ${lastError}`,
    );
  }

  async follow(): Promise<Outcome> {
    const data = { request: JSON.stringify({ ...this.request, queue: undefined }), beat: 0 };
    // Without an id, the first job of a PostgreSQL queue would create a sequence, which its user may not do.
    const options = { jobId: randomUUID(), removeOnComplete: RETENTION, removeOnFail: RETENTION };
    const { id = '' } = await this.queue
      .add(path.basename(this.request.file), data, options)
      .catch((error: unknown) => {
        throw new Error(`The queue could not be reached: ${messageOf(error)}`);
      });
    let outcome: Outcome | undefined;
    while (!outcome && !this.#isGivenUp) {
      await sleep(POLL_MILLIS);
      outcome = await this.#poll(id).catch((error: unknown) => {
        this.#lastError = messageOf(error);
        return undefined;
      });
    }
    await this.queue.remove(id).catch(() => undefined);
    return outcome ?? this.giveUp();
  }

  async #poll(id: string): Promise<Outcome | undefined> {
    const job = await this.queue.getJob(id);
    if (!job) return this.#failed('The run was taken off the queue.');
    if (typeof job.progress === 'object') await this.#receive(job, job.progress as WorkerState);
    else this.#lastContactAt = performance.now();
    if (job.returnvalue) return JSON.parse(job.returnvalue) as Outcome;
    if (job.finishedOn) return this.#failed(`The worker failed: ${job.failedReason}`);
    if (this.watcher.signal.aborted && !this.#worker) return this.#failed('The run was stopped.');
    return undefined;
  }

  async #receive(job: Job<SenderState, string>, side: WorkerState): Promise<void> {
    const { signal, onStart, onLog, onProgress } = this.watcher;
    const isNewBeat = side.beat !== this.#worker?.beat;
    if (!this.#worker) onStart();
    if (isNewBeat) this.#lastContactAt = performance.now();
    this.#worker = side;
    if (side.progress) onProgress(side.progress);
    if (isNewBeat || job.finishedOn) {
      const { logs } = await this.queue.getJobLogs(job.id as string, this.#logged);
      this.#logged += logs.length;
      for (const batch of logs) for (const line of JSON.parse(batch) as LogLine[]) onLog(line);
    }
    if (job.finishedOn || this.#isGivenUp || performance.now() - this.#beatAt < BEAT_MILLIS) return;
    this.#beatAt = performance.now();
    await job.updateData({ beat: job.data.beat + 1, stops: signal.aborted });
  }

  #failed(message: string): Outcome {
    return failedOutcome(this.request.file, message, this.#worker?.progress, this.#startedAt);
  }
}
