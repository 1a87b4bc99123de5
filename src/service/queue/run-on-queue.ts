import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Job } from 'bullmq';
import type { LogLine } from '../../sdk/log.js';
import { messageOf } from '../../values/errors.js';
import { failedOutcome, type Outcome, type RunRequest, type RunWatcher } from '../processes/request.js';
import {
  BEAT_MILLIS,
  POLL_MILLIS,
  queueAt,
  queueNames,
  troubleOf,
  type RunQueue,
  type SenderSide,
  type WorkerSide,
} from './queues.js';

/** How long the queue may be out of reach before a worker has the run. */
const PATIENCE_MILLIS = 30_000;
/** A worker that is cut off stops its run after one lease, so by this many a retry cannot overlap it. */
const LEASES = 1.5;
/** In seconds. It clears away the jobs whose sender has died. */
const KEPT = { age: 3600 };

/** Has a worker run a request, and passes on its log and figures. The queue itself never runs one twice. */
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
  #heardAt = performance.now();
  #worker: WorkerSide | undefined;
  #beatAt = -Infinity;
  #logged = 0;
  #trouble: string | undefined;
  #isGivenUp = false;

  constructor(
    private readonly queue: RunQueue,
    private readonly request: RunRequest,
    private readonly watcher: RunWatcher,
  ) {}

  get isSilent(): boolean {
    const patience = this.watcher.signal.aborted ? 2 * BEAT_MILLIS : PATIENCE_MILLIS;
    return performance.now() - this.#heardAt > (this.#worker ? LEASES * this.#worker.leaseMillis : patience);
  }

  giveUp(): Outcome {
    this.#isGivenUp = true;
    const trouble = this.#trouble ?? troubleOf(this.queue) ?? 'It gave no answer.';
    return this.#failed(
      this.#worker ? `The worker ${this.#worker.worker} was lost.` : `The queue could not be reached: ${trouble}`,
    );
  }

  async follow(): Promise<Outcome> {
    const data = { request: JSON.stringify({ ...this.request, queue: undefined }), beat: 0 };
    const options = { removeOnComplete: KEPT, removeOnFail: KEPT };
    const { id = '' } = await this.queue
      .add(path.basename(this.request.file), data, options)
      .catch((error: unknown) => {
        throw new Error(`The queue could not be reached: ${messageOf(error)}`);
      });
    let outcome: Outcome | undefined;
    while (!outcome && !this.#isGivenUp) {
      await sleep(POLL_MILLIS);
      outcome = await this.#poll(id).catch((error: unknown) => void (this.#trouble = messageOf(error)));
    }
    await this.queue.remove(id).catch(() => undefined);
    return outcome ?? this.giveUp();
  }

  async #poll(id: string): Promise<Outcome | undefined> {
    const job = await this.queue.getJob(id);
    if (!job) return this.#failed('The run was taken off the queue.');
    if (typeof job.progress === 'object') await this.#hear(job, job.progress as WorkerSide);
    else this.#heardAt = performance.now();
    if (job.returnvalue) return JSON.parse(job.returnvalue) as Outcome;
    if (job.finishedOn) return this.#failed(`The worker failed: ${job.failedReason}`);
    if (this.watcher.signal.aborted && !this.#worker) return this.#failed('The run was stopped.');
    return undefined;
  }

  async #hear(job: Job<SenderSide, string>, side: WorkerSide): Promise<void> {
    const { signal, onStart, onLog, onProgress } = this.watcher;
    const isNews = side.beat !== this.#worker?.beat;
    if (!this.#worker) onStart();
    if (isNews) this.#heardAt = performance.now();
    this.#worker = side;
    if (side.progress) onProgress(side.progress);
    if (isNews || job.finishedOn) {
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
