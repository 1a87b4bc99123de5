// Sinks that encode or compress bytes on their way to another sink.
import { once } from 'node:events';
import { PassThrough, type Readable, type Writable } from 'node:stream';
import type { OnLacking } from '../../values/charsets/codec.js';
import { zlibModule } from '../../values/checksum.js';
import { platform } from '../../values/platform.js';
import { dateInRunZone } from '../../values/zoned-date.js';
import { fromUtf8 } from '../text/transcode.js';
import type { Sink } from './sink.js';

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
