import { FileError, messageOf } from '../../values/errors.js';
import { recordChunks, type Chunks } from '../streams/chunks.js';

const LF = 10;
const CR = 13;

/** An error at a place in a chunk of text. `TextSource.explain` finds its line. */
export class ChunkError extends Error {
  constructor(
    readonly chunk: Buffer,
    readonly at: number,
    cause: unknown,
  ) {
    super(messageOf(cause), { cause });
  }
}

/** Finds the line numbers of offsets in a text that is added chunk by chunk. The offsets must not decrease. */
export class LineCounter {
  /** The offset at which the bytes so far end. */
  end = 0;
  #bytes: Buffer = Buffer.alloc(0);
  #at = 0;
  #line = 1;
  #previous = 0;

  add(bytes: Buffer): void {
    this.lineAt(this.end);
    this.#bytes = bytes;
    this.#at = 0;
    this.end += bytes.length;
  }

  /** The line of an offset in the bytes that were added last. */
  lineAt(offset: number): number {
    const bytes = this.#bytes;
    const last = bytes.length - Math.max(0, this.end - offset);
    let at = this.#at;
    let previous = this.#previous;
    for (; at < last; at++) {
      const byte = bytes[at];
      if (byte === CR || (byte === LF && previous !== CR)) this.#line++;
      previous = byte;
    }
    this.#at = at;
    this.#previous = previous;
    return this.#line;
  }
}

/** A file's text as UTF-8, cut into chunks. Lines are counted only for an error, by reading the file again. */
export class TextSource {
  readonly #offsets = new WeakMap<Buffer, number>();
  readonly #peeked: Buffer[] = [];
  #stream: AsyncIterator<Buffer> | undefined;
  /** The second reading, and how far its lines have been counted. */
  #counting: { chunks: AsyncIterator<Buffer>; lines: LineCounter; offset: number } | undefined;

  constructor(
    readonly name: string,
    private readonly readAll: () => AsyncIterable<Buffer>,
    /** False for a pipe, which cannot be read twice. */
    private readonly isRepeatable: boolean,
  ) {}

  /** Reads the first bytes, so that a file that cannot be read fails now. */
  async open(): Promise<void> {
    await this.#read(true).next();
  }

  /** The first chunks, for a look at a header. `chunks` gives their bytes again. */
  peek(wholeLength: (bytes: Buffer) => number): AsyncGenerator<Buffer> {
    return this.#cut(this.#read(true), wholeLength, 0);
  }

  /** The chunks from the start, or from an offset that `peek` has reached. */
  chunks(wholeLength: (bytes: Buffer) => number, from = 0): AsyncGenerator<Buffer> {
    return this.#cut(this.#read(false, from), wholeLength, from);
  }

  /** Like `chunks`, but it adds the text from the very start to `lines`. */
  async *countedChunks(wholeLength: (bytes: Buffer) => number, lines: LineCounter, from = 0): AsyncGenerator<Buffer> {
    for await (const chunk of this.chunks(wholeLength)) {
      lines.add(chunk);
      if (lines.end > from) yield this.part(chunk, Math.max(0, from - this.offsetOf(chunk)));
    }
  }

  async close(): Promise<void> {
    await this.#stream?.return?.();
    await this.#counting?.chunks.return?.();
  }

  offsetOf(chunk: Buffer): number {
    return this.#offsets.get(chunk) ?? 0;
  }

  /** A part of a chunk, for which `offsetOf` works too. */
  part(chunk: Buffer, start: number, end?: number): Buffer {
    const part = chunk.subarray(start, end);
    this.#offsets.set(part, this.offsetOf(chunk) + start);
    return part;
  }

  /** Adds the file's name to an error, and the line if the error has a place. */
  async explain(error: unknown): Promise<FileError> {
    if (error instanceof FileError) return error;
    const line = error instanceof ChunkError ? await this.lineAt(error.chunk, error.at) : undefined;
    await this.#counting?.chunks.return?.();
    this.#counting = undefined;
    return new FileError({ file: this.name, line }, messageOf(error));
  }

  /** The line of a place in a chunk, if the text can be read again. Places that are asked for in order share one reading. */
  protected async lineAt(chunk: Buffer, at: number): Promise<number | undefined> {
    if (!this.isRepeatable) return undefined;
    const offset = this.offsetOf(chunk) + at;
    if (!this.#counting || offset < this.#counting.offset) {
      await this.#counting?.chunks.return?.();
      this.#counting = { chunks: this.readAll()[Symbol.asyncIterator](), lines: new LineCounter(), offset };
    }
    const { chunks, lines } = this.#counting;
    this.#counting.offset = offset;
    while (lines.end < offset) {
      const next = await chunks.next();
      if (next.done) break;
      lines.add(next.value);
    }
    return lines.lineAt(offset);
  }

  async *#read(keeps: boolean, from = 0): AsyncGenerator<Buffer> {
    if (this.#peeked.length) yield Buffer.concat(keeps ? this.#peeked : this.#peeked.splice(0)).subarray(from);
    const stream = (this.#stream ??= this.readAll()[Symbol.asyncIterator]());
    for (let next = await stream.next(); !next.done; next = await stream.next()) {
      if (keeps) this.#peeked.push(next.value);
      yield next.value;
    }
  }

  async *#cut(chunks: Chunks, wholeLength: (bytes: Buffer) => number, from: number): AsyncGenerator<Buffer> {
    let offset = from;
    for await (const chunk of recordChunks(chunks, wholeLength)) {
      this.#offsets.set(chunk, offset);
      offset += chunk.length;
      yield chunk;
    }
  }
}
