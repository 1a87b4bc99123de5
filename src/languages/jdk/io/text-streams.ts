import { misreadAt } from '../../../io/text/text-file.js';
import { replacesInvalidBytes, SWITCH_ADVICE } from '../../../values/invalid-bytes.js';
import { raise, textOf } from '../objects.js';
import { bytesOf, charsetOf, ofCharacters, unsignedBytes } from '../strings.js';
import { defineClass } from '../types.js';
import { CHUNK, inJavaIo, printMethods, Sink, Source } from './byte-streams.js';
import { File } from './file.js';

/** Decodes a stream. As in the file steps, invalid bytes are an error, which comes when the reader gets to them. */
function* decodedChunks(source: Source, encoding?: string): Generator<string> {
  const charset = charsetOf(encoding);
  const decoder = charset.decoder();
  // Of the byte order marks, Java drops only the one that it needs itself.
  let dropsMark = charset.name === 'UTF-16';
  for (let hasEnded = false; !hasEnded; dropsMark = false) {
    const bytes = source.take(CHUNK);
    hasEnded = !bytes.length;
    const decoded = hasEnded ? (decoder.end() ?? '') : decoder.write(unsignedBytes(bytes));
    const text = dropsMark ? decoded.replace(/^\ufeff/, '') : decoded;
    if (text.isWellFormed() || replacesInvalidBytes()) {
      yield text.toWellFormed();
      continue;
    }
    yield text.slice(0, text.search(/\p{Cs}/u));
    raise('IOException', `${misreadAt(text, charset.name)} ${SWITCH_ADVICE}`);
  }
}

/** The text of a whole file's bytes, without its byte order mark. */
export const validText = (bytes: Int8Array, encoding?: string): string =>
  Reader.over(Source.of(bytes), encoding)
    .take()
    .replace(/^\ufeff/, '');

/** Implements every kind of reader. A reader that only buffers another is the same object. */
export class Reader {
  #text = '';

  constructor(
    private readonly chunks: Iterator<string>,
    readonly close: () => void = () => undefined,
  ) {}

  static of(text: string): Reader {
    return new Reader([text].values());
  }

  static over(source: Source, encoding?: string): Reader {
    charsetOf(encoding);
    return new Reader(decodedChunks(source, encoding), () => source.close());
  }

  static open(file: File, encoding?: string): Reader {
    return Reader.over(Source.open(file), encoding);
  }

  /** Gives at least `count` characters if there are so many, without consuming them. */
  peek(count = Infinity): string {
    while (this.#text.length < count && this.#fill());
    return this.#text;
  }

  take(count = Infinity): string {
    const text = this.peek(count).slice(0, count);
    this.#text = this.#text.slice(text.length);
    return text;
  }

  readLine(): string | null {
    // A carriage return at the end of what has been read may yet get its line feed.
    const findEnd = (): RegExpExecArray | null => /\n|\r\n|\r(?=[^])/.exec(this.#text);
    let end = findEnd();
    while (!end && this.#fill()) end = findEnd();
    if (end) return this.take(end.index + end[0].length).slice(0, end.index);
    return this.#text ? this.take().replace(/\r$/, '') : null;
  }

  /** Reads the lines that are left, and closes the reader. */
  readLines(): string[] {
    const lines: string[] = [];
    for (let line = this.readLine(); line !== null; line = this.readLine()) lines.push(line);
    this.close();
    return lines;
  }

  #fill(): boolean {
    const next = this.chunks.next();
    if (!next.done) this.#text += next.value;
    return !next.done;
  }
}

/** Implements every kind of writer. */
export class Writer {
  constructor(
    readonly write: (text: string) => void,
    readonly close: () => void = () => undefined,
  ) {}

  static over(sink: Sink, encoding?: string): Writer {
    let { name } = charsetOf(encoding);
    function write(text: string): void {
      sink.write(bytesOf(text, name));
      // Only the first text gets a byte order mark.
      if (text && name === 'UTF-16') name = 'UTF-16BE';
    }
    return new Writer(write, () => sink.close());
  }
}

class StringWriter extends Writer {
  constructor(private readonly parts: string[] = []) {
    super((text) => parts.push(text));
  }

  override toString(): string {
    return this.parts.join('');
  }
}

declare module '../signatures.js' {
  interface Held {
    Reader: Reader;
    StringReader: Reader;
    Writer: Writer;
    StringWriter: StringWriter;
  }
}

defineClass(
  'Reader',
  inJavaIo('Reader', 'FileReader', 'InputStreamReader', 'BufferedReader'),
  { heldBy: Reader, hasEffects: true },
  {
    'new(String,Charset=)': (name, charset) => Reader.open(new File(name), charset),
    'new(File,Charset=)': (file, charset) => Reader.open(file, charset),
    'new(InputStream,String=)': (source, charset) => Reader.over(source, charset),
    'new(InputStream,Charset)': (source, charset) => Reader.over(source, charset),
    'new(Reader,int=)': (reader) => reader,
    'boolean ready()': (self) => self.peek(1) !== '',
    'int read()': (self) => (self.peek(1) ? self.take(1).charCodeAt(0) : -1),
    'int read(char[],int=,int=)'(self, buffer, from = 0, count = buffer.length) {
      const text = self.take(count);
      for (let i = 0; i < text.length; i++) buffer[from + i] = text.charCodeAt(i);
      return text.length || (count ? -1 : 0);
    },
    'String readLine()': (self) => self.readLine(),
    'void close()': (self) => self.close(),
  },
);

defineClass(
  'StringReader',
  'java.io.StringReader',
  { parents: ['Reader'] },
  { 'new(String)': (text) => Reader.of(text) },
);

function append(writer: Writer, text: string): Writer {
  writer.write(text);
  return writer;
}

defineClass(
  'Writer',
  inJavaIo('Writer', 'FileWriter', 'OutputStreamWriter', 'BufferedWriter', 'PrintWriter'),
  { heldBy: Writer, hasEffects: true },
  {
    'new(String,boolean=)': (name, appends) => Writer.over(Sink.open(new File(name), appends)),
    'new(File,boolean=)': (file, appends) => Writer.over(Sink.open(file, appends)),
    'new(String,String)': (name, charset) => Writer.over(Sink.open(new File(name)), charset),
    'new(File,String)': (file, charset) => Writer.over(Sink.open(file), charset),
    'new(OutputStream,String=)': (sink, charset) => Writer.over(sink, charset),
    'new(OutputStream,Charset)': (sink, charset) => Writer.over(sink, charset),
    'new(OutputStream,boolean)': (sink) => Writer.over(sink),
    'new(Writer,int=)': (writer) => writer,
    'new(Writer,boolean)': (writer) => writer,
    'void write(String,int=,int=)': (self, text, from = 0, count = text.length) =>
      self.write(text.slice(from, from + count)),
    'void write(char[],int=,int=)': (self, codes, from, count) => self.write(ofCharacters(codes, from, count)),
    'void write(int)': (self, code) => self.write(String.fromCharCode(code)),
    'Writer append(CharSequence?)': (self, text) => append(self, textOf(text)),
    'Writer append(char)': (self, code) => append(self, String.fromCharCode(code)),
    'void flush()': () => undefined,
    'void close()': (self) => self.close(),
    ...printMethods((self: Writer, text) => self.write(text)),
  },
);

defineClass(
  'StringWriter',
  'java.io.StringWriter',
  { parents: ['Writer'], heldBy: StringWriter },
  { 'new(int=)': () => new StringWriter() },
);
