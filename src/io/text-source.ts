import { FileError, messageOf } from '../values/errors.js';
import type { Chunks } from './archive.js';
import { wholePieces } from './pieces.js';

const LF = 10;
const CR = 13;

/** A fault at a place in a piece of text. `TextSource.explain` finds its line. */
export class PieceError extends Error {
  constructor(
    readonly piece: Buffer,
    readonly at: number,
    cause: unknown,
  ) {
    super(messageOf(cause), { cause });
  }
}

/** Tells the lines of places in a text, asked for in order as it goes by. */
export class LineCounter {
  /** The offset at which the bytes so far end. */
  end = 0;
  #bytes: Buffer = Buffer.alloc(0);
  #at = 0;
  #line = 1;
  #previous = 0;

  add(bytes: Buffer): void {
    this.lineAt(this.end);
    [this.#bytes, this.#at] = [bytes, 0];
    this.end += bytes.length;
  }

  /** For an offset in the bytes last added. */
  lineAt(offset: number): number {
    const bytes = this.#bytes;
    const last = bytes.length - Math.max(0, this.end - offset);
    let [at, previous] = [this.#at, this.#previous];
    for (; at < last; at++) {
      const byte = bytes[at];
      if (byte === CR || (byte === LF && previous !== CR)) this.#line++;
      previous = byte;
    }
    [this.#at, this.#previous] = [at, previous];
    return this.#line;
  }
}

/** A file's text as UTF-8, cut into pieces. Lines are counted only once there is a fault to place, by reading it again. */
export class TextSource {
  readonly #offsets = new WeakMap<Buffer, number>();
  readonly #peeked: Buffer[] = [];
  #stream: AsyncIterator<Buffer> | undefined;
  /** The second reading, and how far its lines have been counted. */
  #counting: { chunks: AsyncIterator<Buffer>; lines: LineCounter; offset: number } | undefined;

  constructor(
    readonly name: string,
    private readonly chunks: () => AsyncIterable<Buffer>,
    /** False for a pipe, which cannot be read twice. */
    private readonly isRepeatable: boolean,
  ) {}

  /** Reads the first bytes, so that a file that cannot be read fails now. */
  async open(): Promise<void> {
    await this.#read(true).next();
  }

  /** The first pieces, for a look at a header. `pieces` gives their bytes again. */
  peek(wholeLength: (bytes: Buffer) => number): AsyncGenerator<Buffer> {
    return this.#cut(this.#read(true), wholeLength, 0);
  }

  /** The pieces from the start, or from an offset that `peek` has reached. */
  pieces(wholeLength: (bytes: Buffer) => number, from = 0): AsyncGenerator<Buffer> {
    return this.#cut(this.#read(false, from), wholeLength, from);
  }

  /** The same pieces, each of which `lines` has been shown, as it has the text before them. */
  async *countedPieces(wholeLength: (bytes: Buffer) => number, lines: LineCounter, from = 0): AsyncGenerator<Buffer> {
    for await (const piece of this.pieces(wholeLength)) {
      lines.add(piece);
      if (lines.end > from) yield this.part(piece, Math.max(0, from - this.offsetOf(piece)));
    }
  }

  async close(): Promise<void> {
    await this.#stream?.return?.();
    await this.#counting?.chunks.return?.();
  }

  offsetOf(piece: Buffer): number {
    return this.#offsets.get(piece) ?? 0;
  }

  /** A part of a piece, which still knows its place. */
  part(piece: Buffer, start: number, end?: number): Buffer {
    const part = piece.subarray(start, end);
    this.#offsets.set(part, this.offsetOf(piece) + start);
    return part;
  }

  /** The same fault, told with the file and, if it has one, the line. */
  async explain(error: unknown): Promise<FileError> {
    if (error instanceof FileError) return error;
    const line = error instanceof PieceError ? await this.lineAt(error.piece, error.at) : undefined;
    await this.#counting?.chunks.return?.();
    this.#counting = undefined;
    return new FileError({ file: this.name, line }, messageOf(error));
  }

  /** The line of a place in a piece, if the text can be read again. Places that come in order cost one reading in all. */
  protected async lineAt(piece: Buffer, at: number): Promise<number | undefined> {
    if (!this.isRepeatable) return undefined;
    const offset = this.offsetOf(piece) + at;
    if (!this.#counting || offset < this.#counting.offset) {
      await this.#counting?.chunks.return?.();
      this.#counting = { chunks: this.chunks()[Symbol.asyncIterator](), lines: new LineCounter(), offset };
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
    const stream = (this.#stream ??= this.chunks()[Symbol.asyncIterator]());
    for (let next = await stream.next(); !next.done; next = await stream.next()) {
      if (keeps) this.#peeked.push(next.value);
      yield next.value;
    }
  }

  async *#cut(chunks: Chunks, wholeLength: (bytes: Buffer) => number, from: number): AsyncGenerator<Buffer> {
    let offset = from;
    for await (const piece of wholePieces(chunks, wholeLength)) {
      this.#offsets.set(piece, offset);
      offset += piece.length;
      yield piece;
    }
  }
}
