import type { Writable } from 'node:stream';
import { cannotWrite } from './write-error.js';

/** A destination for bytes. Await each write. After `commit` or `discard`, later calls of either are ignored. */
export interface Sink {
  write(bytes: Uint8Array): void | Promise<void>;
  commit(): void | Promise<void>;
  discard(): void;
}

/** Makes a function that writes to a stream, and resolves when the stream has taken the bytes. */
export function streamWriter(stream: Writable, name: string): (bytes: Uint8Array) => Promise<void> {
  // A broken pipe is reported to the write that meets it.
  stream.on('error', () => undefined);
  return (bytes) =>
    new Promise((resolve, reject) => {
      stream.write(bytes, (error) => (error ? reject(cannotWrite(name, error)) : resolve()));
    });
}
