import { once } from 'node:events';
import { constants, openSync } from 'node:fs';
import { PassThrough, type Readable, type Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import type { OnLacking } from '../values/charsets/codec.js';
import { platform } from '../values/platform.js';
import { zlibModule } from '../values/checksum.js';
import { existingAt, OutputFile, type OutputFileOptions } from './output-file.js';
import { cannotWrite } from './spill/spill-file.js';
import { fromUtf8 } from './transcode.js';

const READER_POLL_MILLIS = 50;

/** Somewhere to write bytes. Once it is committed or discarded, doing either again does nothing. */
export interface Sink {
  write(bytes: Uint8Array): void | Promise<void>;
  commit(): void | Promise<void>;
  discard(): void;
}

export type FileSink = Sink & Pick<OutputFile, 'startsEmpty'>;

/** Writes to a sink what `output` makes of the bytes given to `input`. */
function through(input: Writable, output: Readable, file: Sink): Sink {
  const done = (async () => {
    for await (const bytes of output) await file.write(bytes as Buffer);
  })();
  const failure = new AbortController();
  done.catch(() => failure.abort());
  return {
    async write(bytes) {
      if (!input.write(bytes)) await once(input, 'drain', { signal: failure.signal }).catch(() => done);
    },
    async commit() {
      input.end();
      await done;
      await file.commit();
    },
    discard() {
      output.destroy();
      file.discard();
    },
  };
}

/** Takes UTF-8, and writes it in another encoding. */
export function encodingSink(file: Sink, encoding: string, startsEmpty: boolean, onLacking: OnLacking): Sink {
  const encode = fromUtf8(encoding, startsEmpty, onLacking);
  return { write: (bytes) => file.write(encode(bytes)), commit: () => file.commit(), discard: () => file.discard() };
}

export function gzipSink(file: Sink): Sink {
  const gzip = zlibModule().createGzip();
  return through(gzip, gzip, file);
}

/** A zip file of one entry. */
export async function zipSink(file: Sink, entryName: string): Promise<Sink> {
  const { ZipFile } = await import('yazl');
  const [zip, input] = [new ZipFile(), new PassThrough()];
  zip.addReadStream(input, entryName, { mtime: new Date(platform.now()) });
  zip.end();
  return through(input, zip.outputStream as Readable, file);
}

/** Writes that each end when the stream has taken the bytes. */
export function streamWriter(stream: Writable, name: string): (bytes: Uint8Array) => Promise<void> {
  // A broken pipe is reported to the write that meets it.
  stream.on('error', () => undefined);
  return (bytes) =>
    new Promise((resolve, reject) => {
      stream.write(bytes, (error) => (error ? reject(cannotWrite(name, error)) : resolve()));
    });
}

/** A pipe, whose reader may be slow or not there yet. Waiting for it holds up no other step, and `signal` ends that. */
async function pipeSink(path: string, signal: AbortSignal): Promise<FileSink> {
  let fd: number | undefined;
  while (fd === undefined) {
    try {
      fd = openSync(path, constants.O_WRONLY | constants.O_NONBLOCK);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ENXIO') throw cannotWrite(path, error);
      await sleep(READER_POLL_MILLIS, undefined, { signal });
    }
  }
  const pipe = new (await import('node:net')).Socket({ fd, readable: false, signal });
  const close = (): void => void pipe.destroy();
  const write = streamWriter(pipe, path);
  // Later versions of Node fail the write that a stop cuts short with ECANCELED.
  const explain = (error: unknown): never => {
    signal.throwIfAborted();
    throw error;
  };
  return {
    startsEmpty: true,
    write: (bytes) => (signal.throwIfAborted(), write(bytes).catch(explain)),
    commit: close,
    discard: close,
  };
}

/** Opens what a step writes to: a file, or a named pipe. */
export async function fileSink(path: string, signal: AbortSignal, options?: OutputFileOptions): Promise<FileSink> {
  const existing = existingAt(path);
  return existing?.isFIFO() ? pipeSink(path, signal) : new OutputFile(path, options, existing);
}
