import { fork, type ChildProcess } from 'node:child_process';
import { createRequire } from 'node:module';
import type { EditOptions } from '../../tools/edit/edited.js';
import type { NewTestView, PartId, Preview } from '../../tools/edit/protocol.js';

/** How long a preview that nobody waits for may take to stop, before its process is killed. */
const GRACE_MILLIS = 1000;

export interface PreviewRequest {
  work: 'preview' | 'test';
  file: string;
  part: PartId;
  limit: number;
  options: EditOptions;
}

export type PreviewReply = { result: Preview | NewTestView } | { error: string };

/** Previews in a process that stays warm between them. A script that never ends cannot hold up the editor there. */
export class Previewer {
  #child: ChildProcess | undefined;
  #turn: Promise<unknown> = Promise.resolve();

  ask(request: PreviewRequest, signal: AbortSignal): Promise<Preview | NewTestView> {
    const answer = this.#turn.then(async () => {
      signal.throwIfAborted();
      const reply = await this.#send(request, signal);
      if ('error' in reply) throw new Error(reply.error);
      return reply.result;
    });
    this.#turn = answer.catch(() => undefined);
    return answer;
  }

  close(): void {
    this.#child?.kill('SIGKILL');
  }

  #send(request: PreviewRequest, signal: AbortSignal): Promise<PreviewReply> {
    if (!this.#child?.connected) {
      const main = createRequire(import.meta.url).resolve('#preview-process');
      this.#child = fork(main, { stdio: ['ignore', 'ignore', 'inherit', 'ipc'] });
    }
    const child = this.#child;
    // Sending to a dead process fails. Its exit is reported instead.
    const send = (message: PreviewRequest | 'stop'): unknown => child.send(message, () => undefined);
    return new Promise((resolve) => {
      let killing: NodeJS.Timeout | undefined;
      function stop(): void {
        send('stop');
        killing = setTimeout(() => child.kill('SIGKILL'), GRACE_MILLIS);
      }
      function end(reply: PreviewReply): void {
        clearTimeout(killing);
        signal.removeEventListener('abort', stop);
        child.off('message', end).off('close', die);
        resolve(reply);
      }
      const die = (): void => end({ error: "The preview's process has ended." });
      signal.addEventListener('abort', stop);
      child.on('message', end).on('close', die);
      send(request);
    });
  }
}
