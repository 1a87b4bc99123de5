import { createRequire } from 'node:module';
import type { CFB$Container } from 'cfb';
import { tuning } from '../../io/tuning.js';
import { asBuffer } from '../../values/byte-writer.js';
import { LEAST_LONG_STREAM_BYTES, makeRoomForStream } from './long-stream.js';

// To import a CommonJS package, Node first scans all of its source, which takes longer than loading it.
const cfb = createRequire(import.meta.url)('cfb') as typeof import('cfb');

const MOST_HELD_BYTES = 4 << 20;

/** Microsoft's container of named streams. It holds an .xls workbook, or an encrypted .xlsx workbook. */
export class CompoundFile {
  readonly #container: CFB$Container;

  /** Without bytes, the file starts empty. */
  constructor(bytes?: Buffer) {
    this.#container = bytes ? cfb.parse(bytes) : cfb.utils.cfb_new();
  }

  /** A name that starts with a slash matches only at the top level. Case is ignored. */
  stream(name: string): Buffer | undefined {
    const content = cfb.find(this.#container, name)?.content;
    return Array.isArray(content) ? Buffer.from(content) : content && asBuffer(content);
  }

  setStream(name: string, content: Buffer): void {
    cfb.utils.cfb_add(this.#container, name, content);
  }

  toBytes(): Buffer {
    return asBuffer(cfb.write(this.#container, { type: 'buffer' }) as Uint8Array);
  }

  /** The bytes of the file with a stream that need not fit in memory. */
  *chunksWith(name: string, stream: { length: number; chunks(): Iterable<Buffer> }): Generator<Buffer> {
    const isLong = stream.length > Math.max(LEAST_LONG_STREAM_BYTES, Math.min(MOST_HELD_BYTES, tuning.memoryBytes));
    const content = isLong
      ? Buffer.alloc(LEAST_LONG_STREAM_BYTES, 'No stream is here. ')
      : Buffer.concat([...stream.chunks()]);
    this.setStream(name, content);
    const file = this.toBytes();
    const ending = isLong && makeRoomForStream(file, content, stream.length);
    yield file;
    if (!ending) return;
    yield* stream.chunks();
    yield ending;
  }
}
