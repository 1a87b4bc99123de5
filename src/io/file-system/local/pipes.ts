// Named pipes. A blocking read or write would hold up every step, and signals too.
import { constants, openSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { streamWriter } from '../../streams/sink.js';
import { cannotWrite } from '../../streams/write-error.js';
import type { FileSink } from '../provider.js';

const READER_POLL_MILLIS = 50;

/** Only on Linux does a non-blocking read wait for a writer to come. */
export async function* pipeChunks(path: string): AsyncGenerator<Buffer> {
  const { Socket } = await import('node:net');
  yield* new Socket({ fd: openSync(path, constants.O_RDONLY | constants.O_NONBLOCK), writable: false });
}

async function openOnceRead(path: string, signal: AbortSignal | undefined): Promise<number> {
  for (;;) {
    try {
      return openSync(path, constants.O_WRONLY | constants.O_NONBLOCK);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ENXIO') throw cannotWrite(path, error);
    }
    await sleep(READER_POLL_MILLIS, undefined, { signal });
  }
}

/** Writes to a pipe, whose reader may be slow or not there yet. `signal` ends the wait for the reader. */
export async function pipeSink(path: string, signal: AbortSignal | undefined): Promise<FileSink> {
  const fd = await openOnceRead(path, signal);
  const { Socket } = await import('node:net');
  const pipe = new Socket({ fd, readable: false, signal });
  const write = streamWriter(pipe, path);
  const close = (): void => {
    pipe.destroy();
  };
  return {
    startsEmpty: true,
    wasMissing: false,
    async write(bytes) {
      signal?.throwIfAborted();
      try {
        await write(bytes);
      } catch (error) {
        // In later versions of Node, a write that a stop cuts short fails with ECANCELED.
        signal?.throwIfAborted();
        throw error;
      }
    },
    commit: close,
    discard: close,
  };
}
