import { once } from 'node:events';
import { PassThrough, type Readable, type Writable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import { platform } from '../values/platform.js';
import type { OutputFile } from './output-file.js';

/** Somewhere to write bytes. Once it is committed or discarded, doing either again does nothing. */
export interface Sink {
  write(bytes: Uint8Array): void | Promise<void>;
  commit(): void | Promise<void>;
  discard(): void;
}

/** Writes to a file what `output` makes of the bytes given to `input`. */
function through(input: Writable, output: Readable, file: OutputFile): Sink {
  output.on('data', (bytes: Buffer) => {
    try {
      file.write(bytes);
    } catch (error) {
      output.destroy(error as Error);
    }
  });
  const done = finished(output);
  const failure = new AbortController();
  done.catch(() => failure.abort());
  return {
    async write(bytes) {
      if (!input.write(bytes)) await once(input, 'drain', { signal: failure.signal }).catch(() => done);
    },
    async commit() {
      input.end();
      await done;
      file.commit();
    },
    discard() {
      output.destroy();
      file.discard();
    },
  };
}

export function gzipSink(file: OutputFile): Sink {
  const gzip = createGzip();
  return through(gzip, gzip, file);
}

/** A zip file of one entry. */
export async function zipSink(file: OutputFile, entryName: string): Promise<Sink> {
  const { ZipFile } = await import('yazl');
  const [zip, input] = [new ZipFile(), new PassThrough()];
  zip.addReadStream(input, entryName, { mtime: new Date(platform.now()) });
  zip.end();
  return through(input, zip.outputStream as Readable, file);
}
