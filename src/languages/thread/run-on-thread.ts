import { AsyncResource } from 'node:async_hooks';
import { createRequire } from 'node:module';
import { Worker } from 'node:worker_threads';
import { messageOf } from '../../values/errors.js';
import { platform } from '../../values/platform.js';
import type { Services } from '../host/services.js';
import { CatchableError, type Answer, type Message, type Task, type TaskName, type TaskRequest } from './protocol.js';

interface Thread {
  worker: Worker;
  answerReady: Int32Array;
}

/** Idle threads are kept, so that a loop in a job does not start a new one for each iteration. */
const idle: Thread[] = [];
const MAX_IDLE = 4;

function newThread(): Thread {
  const answerReady = new Int32Array(new SharedArrayBuffer(4));
  return {
    answerReady,
    worker: new Worker(createRequire(import.meta.url).resolve('#script-worker'), { workerData: answerReady }),
  };
}

/**
 * Runs users' code on a thread of its own. There it can wait for `services` without blocking the run, and `signal` can
 * end it at any point.
 */
export async function runOnThread<Name extends TaskName>(
  task: Name,
  input: Parameters<Task<Name>>[0],
  services: object,
  signal: AbortSignal,
): Promise<ReturnType<Task<Name>>> {
  signal.throwIfAborted();

  const { worker, answerReady } = idle.pop() ?? newThread();
  let hasFinished = false;
  let stop = (): void => undefined;

  async function serve({ service, values, waits }: Extract<Message, { service: string }>): Promise<void> {
    let answer: Answer;
    try {
      answer = { value: await (services as Services)[service](...(values as never[])) };
    } catch (error) {
      if (!(error instanceof CatchableError)) throw error;
      answer = { error: error.message };
    }
    if (!waits) return;
    worker.postMessage(answer);
    Atomics.store(answerReady, 0, 1);
    Atomics.notify(answerReady, 0);
  }

  try {
    return await new Promise((resolve, reject) => {
      stop = () => reject(signal.reason as Error);
      signal.addEventListener('abort', stop);
      const fail = (cause: string): void => reject(new Error(`The script's thread failed: ${cause}`));
      worker.on('error', (error) => fail(messageOf(error))).on('exit', (code) => fail(`exit code ${code}`));

      const onMessage = (message: Message): void => {
        if ('service' in message) {
          serve(message).catch(reject);
          return;
        }
        hasFinished = true;
        if ('result' in message) resolve(message.result as ReturnType<Task<Name>>);
        else reject(new Error(message.failure));
      };

      // Another run may have started this thread, and its messages would arrive under that run's platform.
      worker.on('message', AsyncResource.bind(onMessage));
      worker.ref();
      worker.postMessage({ task, input, platform: platform.settings } satisfies TaskRequest);
    });
  } finally {
    signal.removeEventListener('abort', stop);
    worker.removeAllListeners('message').removeAllListeners('exit').unref();
    if (hasFinished && idle.length < MAX_IDLE) idle.push({ answerReady, worker: worker.removeAllListeners('error') });
    else void worker.terminate();
  }
}
