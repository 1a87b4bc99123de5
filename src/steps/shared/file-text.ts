import { isUtf8 } from 'node:buffer';
import { EnoughRows, isStop, type Step } from '../../sdk/index.js';
import type { MarkedSource } from '../../formats/texts.js';
import { readChunks, type InputFile } from '../../io/file-system/input-file.js';
import type { Chunks } from '../../io/streams/chunks.js';
import { LineCounter, TextSource } from '../../io/text/text-source.js';
import { markedChunks } from '../../io/text/transcode.js';
import type { Charset } from '../../values/charset.js';
import { markedText } from '../../values/charsets/unicode.js';
import type { Place } from '../../values/errors.js';
import { replacesInvalidBytes, withLineMarks } from '../../values/invalid-bytes.js';
import { validPart, validText } from './invalid-bytes.js';

/** What a decoder needs in order to report the invalid bytes of a chunk. */
export interface InvalidChunk {
  source: FileText;
  /** The place of a byte. A line end at the very start counts as part of the next line. */
  placeAt: (at: number) => Place;
}

const invalidChunks = new WeakMap<Buffer, InvalidChunk>();

/** Returns undefined if all the bytes of a chunk can be decoded as they are. */
export function invalidChunk(chunk: Buffer): InvalidChunk | undefined {
  if (isUtf8(chunk) || replacesInvalidBytes()) return undefined;
  const known = invalidChunks.get(chunk);
  // On a worker thread, this error makes the main thread decode the chunk again.
  if (!known) throw new Error('Only the thread that read a chunk can place its invalid bytes.');
  return known;
}

interface FileTextOptions {
  /** The file's path. */
  name: string;
  encoding: string;
  chunks: () => Chunks;
  /** False for a pipe or a download. */
  isRepeatable: boolean;
  /** Changes the UTF-8 before it is cut into chunks. */
  prepare?: (chunks: AsyncIterable<Buffer>) => AsyncIterable<Buffer>;
}

/** The text that a step reads rows from. Invalid bytes fail only the rows that keep them. */
export class FileText extends TextSource implements MarkedSource {
  /** Whether any chunk so far has had invalid bytes. Until one has, no value needs to be checked. */
  hasInvalid = false;
  readonly #found: { encoding: string; hasMark: boolean };

  constructor(
    private readonly step: Step,
    { name, encoding, chunks, isRepeatable, prepare = (marked) => marked }: FileTextOptions,
  ) {
    const found = { encoding, hasMark: false };
    const onCharset = (charset: Charset, hasMark: boolean): void => {
      found.encoding = charset.name;
      found.hasMark = hasMark;
    };
    super(name, () => prepare(markedChunks(chunks(), encoding, { onCharset })), isRepeatable);
    this.#found = found;
  }

  /** The declared encoding. Once reading has begun, a byte order mark overrides it. */
  get encoding(): string {
    return this.#found.encoding;
  }

  get hasMark(): boolean {
    return this.#found.hasMark;
  }

  override async *chunks(wholeLength: (bytes: Buffer) => number, from = 0): AsyncGenerator<Buffer> {
    for await (const chunk of super.chunks(wholeLength, from)) {
      if (!isUtf8(chunk) && !replacesInvalidBytes()) await this.#noteInvalid(chunk);
      yield chunk;
    }
  }

  override part(chunk: Buffer, start: number, end?: number): Buffer {
    const part = super.part(chunk, start, end);
    const whole = invalidChunks.get(chunk);
    if (whole) invalidChunks.set(part, { source: this, placeAt: (at) => whole.placeAt(start + at) });
    return part;
  }

  textOf(chunk: Buffer): string {
    return invalidChunks.has(chunk) ? markedText(chunk) : chunk.toString();
  }

  lineMarkedTextOf(chunk: Buffer): string | undefined {
    const invalid = invalidChunks.get(chunk);
    if (!invalid) return undefined;
    const start = /^(\r\n?|\n)?/.exec(chunk.toString('latin1', 0, 2))?.[0].length ?? 0;
    return (
      chunk.toString('latin1', 0, start) +
      withLineMarks(markedText(chunk.subarray(start)), invalid.placeAt(0).line ?? 0)
    );
  }

  /** The text for an output field. Throws if it has invalid bytes and the field is kept. */
  valid(marked: string, index: number): string {
    return validText(marked, this.step, index, this.encoding);
  }

  /** Like `valid`, for a JSON or YAML value. It checks every text inside the value. */
  validValue<T>(value: T, index: number): T {
    if (!this.hasInvalid) return value;
    const valid = (each: unknown): unknown => this.validValue(each, index);
    if (typeof value === 'string') return validPart(value, this.step, index, this.encoding) as T;
    if (value instanceof Map) return new Map([...value].map(([key, item]) => [valid(key), valid(item)])) as T;
    return Array.isArray(value) ? (value.map(valid) as T) : value;
  }

  async #noteInvalid(chunk: Buffer): Promise<void> {
    this.hasInvalid = true;
    // Count from the second byte, because the first may be the LF of a CRLF.
    const secondLine = await this.lineAt(chunk, 1);
    let lines = new LineCounter();
    let last = Infinity;
    let linesBefore = 0;
    const placeAt = (at: number): Place => {
      if (at < last) {
        lines = new LineCounter();
        lines.add(chunk);
        linesBefore = (secondLine ?? 0) - lines.lineAt(1);
      }
      last = at;
      return { file: this.name, line: secondLine && linesBefore + lines.lineAt(at) };
    };
    invalidChunks.set(chunk, { source: this, placeAt });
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

/** Runs `work`, which reads a text, and then closes the text. It adds the file and the line to any error. */
export async function readingText(source: TextSource, work: () => Promise<void>): Promise<void> {
  try {
    await work();
  } catch (error) {
    throw isStop(error) || error instanceof EnoughRows ? error : await source.explain(error);
  } finally {
    await source.close();
  }
}
