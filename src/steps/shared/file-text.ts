import { isUtf8 } from 'node:buffer';
import type { Step } from '../../sdk/index.js';
import type { Chunks } from '../../io/archive.js';
import { readChunks, type InputFile } from '../../io/input-file.js';
import { LineCounter, TextSource } from '../../io/text-source.js';
import { markedChunks } from '../../io/transcode.js';
import type { Place } from '../../values/errors.js';
import { replacesInvalidBytes, withLineMarks } from '../../values/invalid-bytes.js';
import type { Charset } from '../../values/charset.js';
import { markedText } from '../../values/charsets/unicode.js';
import { validPart, validText } from './invalid-bytes.js';

/** What a decoder must know of a piece that has invalid bytes. */
export interface InvalidPiece {
  source: FileText;
  /** The place of a byte. A line end at the very start counts to the line after it. */
  placeAt: (at: number) => Place;
}

const invalidPieces = new WeakMap<Buffer, InvalidPiece>();

/** Undefined for a piece whose bytes can all be decoded as they are. */
export function invalidPiece(piece: Buffer): InvalidPiece | undefined {
  if (isUtf8(piece) || replacesInvalidBytes()) return undefined;
  const known = invalidPieces.get(piece);
  // This sends the piece back to the main thread.
  if (!known) throw new Error('Only the thread that read a piece can place its invalid bytes.');
  return known;
}

interface FileTextOptions {
  /** The file's path. */
  name: string;
  encoding: string;
  chunks: () => Chunks;
  /** False for a pipe or a download. */
  isRepeatable: boolean;
  /** Changes the UTF-8 before it is cut into pieces. */
  prepare?: (chunks: AsyncIterable<Buffer>) => AsyncIterable<Buffer>;
}

/** The text that a step reads rows from. Invalid bytes fail only the rows that keep them. */
export class FileText extends TextSource {
  /** Whether a piece so far had invalid bytes. Until then no value needs a check. */
  hasInvalid = false;
  readonly #found: { encoding: string; hasMark: boolean };

  constructor(
    private readonly step: Step,
    { name, encoding, chunks, isRepeatable, prepare = (marked) => marked }: FileTextOptions,
  ) {
    const found = { encoding, hasMark: false };
    const onCharset = (charset: Charset, hasMark: boolean): void =>
      void Object.assign(found, { encoding: charset.name, hasMark });
    super(name, () => prepare(markedChunks(chunks(), encoding, { onCharset })), isRepeatable);
    this.#found = found;
  }

  /** As declared, or as a byte order mark says once reading has begun. */
  get encoding(): string {
    return this.#found.encoding;
  }

  get hasMark(): boolean {
    return this.#found.hasMark;
  }

  override async *chunks(wholeLength: (bytes: Buffer) => number, from = 0): AsyncGenerator<Buffer> {
    for await (const piece of super.chunks(wholeLength, from)) {
      if (!isUtf8(piece) && !replacesInvalidBytes()) await this.#noteInvalid(piece);
      yield piece;
    }
  }

  override part(piece: Buffer, start: number, end?: number): Buffer {
    const part = super.part(piece, start, end);
    const whole = invalidPieces.get(piece);
    if (whole) invalidPieces.set(part, { source: this, placeAt: (at) => whole.placeAt(start + at) });
    return part;
  }

  /** A piece's text, in which invalid bytes are marked. */
  textOf(piece: Buffer): string {
    return invalidPieces.has(piece) ? markedText(piece) : piece.toString();
  }

  /** For a parser that does not tell lines: the text of a piece with line marks, or undefined if it is all valid. */
  lineMarkedTextOf(piece: Buffer): string | undefined {
    const invalid = invalidPieces.get(piece);
    if (!invalid) return undefined;
    const start = /^(\r\n?|\n)?/.exec(piece.toString('latin1', 0, 2))?.[0].length ?? 0;
    return (
      piece.toString('latin1', 0, start) +
      withLineMarks(markedText(piece.subarray(start)), invalid.placeAt(0).line ?? 0)
    );
  }

  /** The text for an output field. Throws if it has invalid bytes and the field is kept. */
  valid(marked: string, index: number): string {
    return validText(marked, this.step, index, this.encoding);
  }

  /** The same for a value of a document, all of whose texts count. */
  validValue<T>(value: T, index: number): T {
    if (!this.hasInvalid) return value;
    const valid = (each: unknown): unknown => this.validValue(each, index);
    if (typeof value === 'string') return validPart(value, this.step, index, this.encoding) as T;
    if (value instanceof Map) return new Map([...value].map(([key, item]) => [valid(key), valid(item)])) as T;
    return Array.isArray(value) ? (value.map(valid) as T) : value;
  }

  async #noteInvalid(piece: Buffer): Promise<void> {
    this.hasInvalid = true;
    // Counting from the second byte on spares asking whether the first is the LF of a CRLF.
    const secondLine = await this.lineAt(piece, 1);
    let lines = new LineCounter();
    let last = Infinity;
    let linesBefore = 0;
    const placeAt = (at: number): Place => {
      if (at < last) {
        lines = new LineCounter();
        lines.add(piece);
        linesBefore = (secondLine ?? 0) - lines.lineAt(1);
      }
      last = at;
      return { file: this.name, line: secondLine && linesBefore + lines.lineAt(at) };
    };
    invalidPieces.set(piece, { source: this, placeAt });
  }
}

export const fileText = (step: Step, file: InputFile, encoding: string, options?: Partial<FileTextOptions>): FileText =>
  new FileText(step, {
    name: file.path,
    encoding,
    chunks: () => readChunks(file),
    isRepeatable: file.size > 0,
    ...options,
  });
