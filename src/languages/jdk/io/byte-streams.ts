import { EOL } from 'node:os';
import { gunzipSync, gzipSync } from 'node:zlib';
import { LocalReader, LocalWriter } from '../../../io/local-files.js';
import { running } from '../../host/context.js';
import { rethrowAs, textOf } from '../objects.js';
import { printf } from '../printf.js';
import { bytesOf, decoded, signedBytes, unsignedBytes } from '../strings.js';
import { defineClass } from '../types.js';
import { File } from './file.js';

export const CHUNK = 1 << 16;

/** Implements every kind of input stream. A stream that only buffers another is the same object. */
export class Source {
  #rest: Buffer;
  #unread: number;

  constructor(
    bytes: Buffer,
    private readonly file?: LocalReader,
  ) {
    this.#rest = bytes;
    this.#unread = file?.size ?? 0;
  }

  static of(bytes: Uint8Array | Int8Array): Source {
    return new Source(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length));
  }

  static open(file: File): Source {
    const source = new Source(Buffer.alloc(0), new LocalReader(file.local));
    running.context.open.add(source);
    return source;
  }

  get available(): number {
    return this.#rest.length + this.#unread;
  }

  /** Reads up to `count` bytes. The result is empty at the end. */
  take(count = this.available): Int8Array {
    if (this.file && this.#rest.length < count) {
      const chunk = this.file.read(Math.max(count, CHUNK));
      this.#unread = Math.max(0, this.#unread - chunk.length);
      this.#rest = Buffer.concat([this.#rest, chunk]);
    }
    const bytes = this.#rest.subarray(0, count);
    this.#rest = this.#rest.subarray(count);
    return signedBytes(bytes);
  }

  /** Returns the number of bytes that were left. */
  copyTo(sink: Sink): number {
    let count = 0;
    for (let bytes = this.take(CHUNK); bytes.length; bytes = this.take(CHUNK)) {
      sink.write(bytes);
      count += bytes.length;
    }
    return count;
  }

  close(): void {
    this.file?.close();
    if (this.file) running.context.open.delete(this);
  }
}

/** Implements every kind of output stream. Nothing is buffered, so a file is complete even if it is never closed. */
export class Sink {
  constructor(
    readonly write: (bytes: Int8Array) => void,
    readonly close: () => void = () => undefined,
  ) {}

  static open(file: File, appends = false): Sink {
    const writer = new LocalWriter(file.changed, { append: appends });
    const { open } = running.context;
    const sink: Sink = new Sink(
      (bytes) => writer.write(bytes),
      () => open.delete(sink) && writer.close(),
    );
    open.add(sink);
    return sink;
  }
}

export class MemorySink extends Sink {
  constructor(readonly chunks: Buffer[] = []) {
    super((bytes) => chunks.push(Buffer.from(unsignedBytes(bytes))));
  }

  get bytes(): Int8Array {
    return signedBytes(Buffer.concat(this.chunks));
  }

  override toString(): string {
    return decoded(this.bytes);
  }
}

/** Compresses all that was written, once it is finished or closed. */
class GzipSink extends MemorySink {
  #isFinished = false;

  constructor(private readonly target: Sink) {
    super();
  }

  override close = (): void => {
    this.finish();
    this.target.close();
  };

  finish(): void {
    if (!this.#isFinished) this.target.write(signedBytes(gzipSync(Buffer.concat(this.chunks))));
    this.#isFinished = true;
  }
}

declare module '../signatures.js' {
  interface Held {
    InputStream: Source;
    GZIPInputStream: Source;
    OutputStream: Sink;
    ByteArrayOutputStream: MemorySink;
    GZIPOutputStream: GzipSink;
  }
}

/** The methods that PrintStream and PrintWriter share. */
export const printMethods = <Self>(print: (self: Self, text: string) => void): object => ({
  ...Object.fromEntries(
    Object.entries({ Object: textOf, long: String, char: String.fromCharCode }).flatMap(([type, text]) => [
      [`void print(${type})`, (self: Self, value: never) => print(self, text(value))],
      [`void println(${type})`, (self: Self, value: never) => print(self, `${text(value)}${EOL}`)],
    ]),
  ),
  'void print(double)': (self: Self, value: number) => print(self, textOf(value)),
  'void println(double)': (self: Self, value: number) => print(self, `${textOf(value)}${EOL}`),
  'void println|newLine()': (self: Self) => print(self, EOL),
  'void printf|format(String,Object...)': (self: Self, template: string, values: unknown[]) =>
    print(self, printf(template, values)),
});

export const inJavaIo = (...names: string[]): string[] => names.map((name) => `java.io.${name}`);

defineClass(
  'InputStream',
  inJavaIo('InputStream', 'FileInputStream', 'BufferedInputStream', 'ByteArrayInputStream'),
  { heldBy: Source, hasEffects: true },
  {
    'new(String)': (name) => Source.open(new File(name)),
    'new(File)': (file) => Source.open(file),
    'new(byte[],int=,int=)': (bytes, from = 0, count = bytes.length) => Source.of(bytes.subarray(from, from + count)),
    'new(InputStream,int=)': (source) => source,
    'int available()': (self) => self.available,
    'int read()': (self) => new Uint8Array(self.take(1))[0] ?? -1,
    'int read(byte[],int=,int=)'(self, buffer, from = 0, count = buffer.length) {
      const bytes = self.take(count);
      buffer.set(bytes, from);
      return bytes.length || (count ? -1 : 0);
    },
    'byte[] readAllBytes()': (self) => self.take(),
    'byte[] readNBytes(int)': (self, count) => self.take(count),
    'long skip(long)': (self, count) => self.take(Math.min(Number(count), self.available)).length,
    'long transferTo(OutputStream)': (self, sink) => self.copyTo(sink),
    'void close()': (self) => self.close(),
  },
);

defineClass(
  'OutputStream',
  inJavaIo('OutputStream', 'FileOutputStream', 'BufferedOutputStream', 'DataOutputStream', 'PrintStream'),
  { heldBy: Sink, hasEffects: true },
  {
    'new(String,boolean=)': (name, appends) => Sink.open(new File(name), appends),
    'new(File,boolean=)': (file, appends) => Sink.open(file, appends),
    // A buffer's size and automatic flushing make no difference to a sink.
    'new(OutputStream,int=)': (sink) => sink,
    'new(OutputStream,boolean)': (sink) => sink,
    'void write(byte[],int=,int=)': (self, bytes, from = 0, count = bytes.length) =>
      self.write(bytes.subarray(from, from + count)),
    'void write(int)': (self, byte) => self.write(Int8Array.of(byte)),
    'void writeBytes(String)': (self, text) => self.write(signedBytes(Buffer.from(text, 'latin1'))),
    'void append(String)': (self, text) => self.write(bytesOf(text)),
    'void flush()': () => undefined,
    'void close()': (self) => self.close(),
    ...printMethods((self: Sink, text) => self.write(bytesOf(text))),
  },
);

defineClass(
  'ByteArrayOutputStream',
  'java.io.ByteArrayOutputStream',
  { parents: ['OutputStream'], heldBy: MemorySink },
  {
    'new(int=)': () => new MemorySink(),
    'byte[] toByteArray()': (self) => self.bytes,
    'String toString(String)': (self, charset) => decoded(self.bytes, charset),
    'String toString(Charset)': (self, charset) => decoded(self.bytes, charset),
    'int size()': ({ chunks }) => chunks.reduce((size, chunk) => size + chunk.length, 0),
    'void reset()': ({ chunks }) => chunks.splice(0),
    'void writeTo(OutputStream)': (self, sink) => sink.write(self.bytes),
  },
);

function gunzipped(source: Source): Source {
  const compressed = unsignedBytes(source.take());
  source.close();
  return Source.of(rethrowAs('IOException', () => gunzipSync(compressed)));
}

defineClass(
  'GZIPInputStream',
  'java.util.zip.GZIPInputStream',
  { parents: ['InputStream'] },
  { 'new(InputStream,int=)': gunzipped },
);

defineClass(
  'GZIPOutputStream',
  'java.util.zip.GZIPOutputStream',
  { parents: ['OutputStream'], heldBy: GzipSink },
  { 'new(OutputStream,int=)': (sink) => new GzipSink(sink), 'void finish()': (self) => self.finish() },
);
