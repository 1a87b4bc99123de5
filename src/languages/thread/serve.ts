import { receiveMessageOnPort, type MessagePort } from 'node:worker_threads';
import { messageOf } from '../../values/errors.js';
import { platform } from '../../values/platform.js';
import type { Caller } from '../host/services.js';
import { tasks, type Answer, type Message, type TaskRequest } from './protocol.js';

/**
 * After this many calls without waiting, the next call waits. This keeps an endless loop from filling memory with
 * messages.
 */
const MAX_UNANSWERED = 200;

/** The main function of a script thread. `answerReady` is set when an answer is waiting on the port. */
export function serveTasks(port: MessagePort, answerReady: Int32Array): void {
  const send = (message: Message): void => port.postMessage(message);
  let unanswered = 0;

  function ask(service: string, ...values: unknown[]): unknown {
    unanswered = 0;
    Atomics.store(answerReady, 0, 0);
    send({ service, values, waits: true });
    while (Atomics.load(answerReady, 0) === 0) Atomics.wait(answerReady, 0, 0);
    const answer = receiveMessageOnPort(port)?.message as Answer;
    if ('error' in answer) throw new Error(answer.error);
    return answer.value;
  }

  function tell(service: string, ...values: unknown[]): void {
    if (++unanswered > MAX_UNANSWERED) ask(service, ...values);
    else send({ service, values, waits: false });
  }

  async function perform(request: TaskRequest): Promise<Message> {
    platform.configure(request.platform);
    const task = await tasks[request.task]();
    return { result: task(request.input as never, { ask, tell } as Caller<unknown>) };
  }

  port.on(
    'message',
    (request: TaskRequest) => void perform(request).then(send, (error: unknown) => send({ failure: messageOf(error) })),
  );
}
