import { createRequire } from 'node:module';
import { setTimeout as sleep } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { asBuffer } from '../../values/byte-writer.js';
import { Pause } from '../connection/pause.js';
import { connectionLost, DatabaseError } from '../errors.js';
import { Shared, type Reply, type Requests } from './messages.js';
import type { DriverColumn, Failure } from './types.js';

const CHUNKS_IN_FLIGHT = 4n;
const CANCEL_MILLIS = 100;
const MAX_CANCELS = 20;
/** Lost connections, spoilt transactions, exhausted resources, lock time-outs, cancellations and shutdowns. */
const FATAL_STATES = /^(08|25P|40|53|55P03|57|58|XX|HY00[18]|HYT0)/;

export interface DriverSink {
  columns(columns: DriverColumn[]): void;
  rows(chunk: Buffer): void;
}

interface Waiting {
  resolve(result: unknown): void;
  reject(error: Error): void;
  sink: DriverSink | undefined;
}

/** The session's side of the thread that holds a connection. Requests are answered in order. */
export class ConnectionThread {
  readonly flow = new Pause();
  /** Tells the fatal errors that have no fatal state. */
  isFatal: ((failure: Failure) => boolean) | undefined;
  readonly #shared = new BigInt64Array(new SharedArrayBuffer(24));
  readonly #worker: Worker;
  readonly #waiting: Waiting[] = [];
  #lost: Error | undefined;

  constructor() {
    this.#shared[Shared.Credit] = CHUNKS_IN_FLIGHT;
    this.#worker = new Worker(createRequire(import.meta.url).resolve('#odbc-worker'), { workerData: this.#shared });
    this.#worker.on('message', (reply: Reply) => this.#take(reply));
    this.#worker.on('error', (error: Error) => this.#lose(error.message));
  }

  ask<Name extends keyof Requests>(
    name: Name,
    args: Parameters<Requests[Name]>,
    sink?: DriverSink,
  ): Promise<ReturnType<Requests[Name]>> {
    if (this.#lost) return Promise.reject(this.#lost);
    const blocks = (args as unknown[]).flatMap((each) => (each as { data?: ArrayBuffer } | undefined)?.data ?? []);
    this.#worker.postMessage([name, ...args], blocks);
    return new Promise((resolve, reject) => this.#waiting.push({ resolve, reject, sink }));
  }

  errorOf(failure: Failure): DatabaseError {
    const { message, state } = failure;
    if (state.startsWith('08')) return connectionLost(message);
    if (state === '40001' || state === '40P01') return new DatabaseError(message, 'deadlock');
    return new DatabaseError(message, FATAL_STATES.test(state) || this.isFatal?.(failure) ? 'fatal' : 'statement');
  }

  /** Stops the running statement, and disconnects. A driver that does not let go is left to itself. */
  async cancel(): Promise<void> {
    Atomics.store(this.#shared, Shared.IsCancelled, 1n);
    this.#giveCredit();
    const other = new ConnectionThread();
    // A cancellation that comes just before the statement starts has no effect, so it is repeated.
    for (let attempt = 0; this.#waiting.length && attempt < MAX_CANCELS; attempt++) {
      const statement = Atomics.load(this.#shared, Shared.Statement);
      if (statement) await other.ask('cancel', [statement]).catch(() => undefined);
      await sleep(CANCEL_MILLIS);
    }
    await other.close();
    const isStuck = this.#waiting.length > 0;
    const closing = this.close();
    if (!isStuck) return closing;
    this.#lose('it was cancelled');
    this.#worker.unref();
  }

  async close(): Promise<void> {
    this.flow.resume();
    const disconnected = this.ask('disconnect', []).catch(() => undefined);
    this.#lost ??= connectionLost('it is closed');
    await disconnected;
    await this.#worker.terminate();
  }

  #take(reply: Reply): void {
    const waiting = this.#waiting.at(0);
    if ('columns' in reply) waiting?.sink?.columns(reply.columns);
    else if ('result' in reply) this.#waiting.shift()?.resolve(reply.result);
    else if ('failure' in reply) this.#waiting.shift()?.reject(this.errorOf(reply.failure));
    else {
      waiting?.sink?.rows(asBuffer(reply.chunk));
      void this.flow.over().then(() => this.#giveCredit());
    }
  }

  #giveCredit(): void {
    Atomics.add(this.#shared, Shared.Credit, 1n);
    Atomics.notify(this.#shared, Shared.Credit);
  }

  #lose(reason: string): void {
    this.#lost = connectionLost(reason);
    for (const waiting of this.#waiting.splice(0)) waiting.reject(this.#lost);
  }
}
