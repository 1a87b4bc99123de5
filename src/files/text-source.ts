import { FileError, messageOf } from '../model/errors.js';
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
    const hasLine = error instanceof PieceError && this.isRepeatable;
    const line = hasLine ? await this.#lineAt(this.offsetOf(error.piece) + error.at) : undefined;
    return new FileError({ file: this.name, line }, messageOf(error));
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

  async #lineAt(offset: number): Promise<number> {
    const lines = new LineCounter();
    for await (const chunk of this.chunks()) {
      lines.add(chunk);
      if (lines.end >= offset) break;
    }
    return lines.lineAt(offset);
  }
}
