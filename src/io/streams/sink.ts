import { once } from 'node:events';
import { PassThrough, type Readable, type Writable } from 'node:stream';
import type { OnLacking } from '../../values/charsets/codec.js';
import { zlibModule } from '../../values/checksum.js';
import { platform } from '../../values/platform.js';
import { dateInRunZone } from '../../values/zoned-date.js';
import { fromUtf8 } from '../text/transcode.js';
import { cannotWrite } from './write-error.js';

/** A destination for bytes. Await each write. After `commit` or `discard`, later calls of either are ignored. */
export interface Sink {
  write(bytes: Uint8Array): void | Promise<void>;
  commit(): void | Promise<void>;
  discard(): void;
}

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

/** Writes a zip file that has one entry. */
export async function zipSink(file: Sink, entryName: string): Promise<Sink> {
  const { ZipFile } = await import('yazl');
  const zip = new ZipFile();
  const input = new PassThrough();
  zip.addReadStream(input, entryName, { mtime: dateInRunZone(platform.now()) });
  zip.end();
  return through(input, zip.outputStream as Readable, file);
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
