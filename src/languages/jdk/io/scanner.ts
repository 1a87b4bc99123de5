import { parseDouble, parseInteger } from '../numbers.js';
import { raise } from '../objects.js';
import { patternOf } from '../regex.js';
import { defineClass } from '../types.js';
import { Reader } from './text-streams.js';

/** Reads lines as they come. To find a token, it holds all the text that is left. */
class Scanner {
  delimiter = String.raw`\p{javaWhitespace}+`;

  constructor(readonly reader: Reader) {}

  /** The next token, and the length of the text up to its end. */
  get token(): { text: string; end: number } | undefined {
    const rest = this.reader.peek();
    const { searchRegex } = patternOf(this.delimiter);
    function delimiterFrom(index: number): RegExpExecArray | null {
      searchRegex.lastIndex = index;
      return searchRegex.exec(rest);
    }
    const leading = delimiterFrom(0);
    const start = leading?.index === 0 ? leading[0].length : 0;
    if (start === rest.length) return undefined;
    let next = delimiterFrom(start);
    if (next?.index === start && !next[0]) next = delimiterFrom(start + 1);
    const end = next?.index ?? rest.length;
    return { text: rest.slice(start, end), end };
  }

  next(): string {
    const { text, end } = this.token ?? raise('NoSuchElementException');
    this.reader.take(end);
    return text;
  }

  useDelimiter(delimiter: string): this {
    this.delimiter = delimiter;
    return this;
  }
}

declare module '../signatures.js' {
  interface Held {
    Scanner: Scanner;
  }
}

defineClass(
  'Scanner',
  'java.util.Scanner',
  { heldBy: Scanner, hasEffects: true },
  {
    'new(String)': (text) => new Scanner(Reader.of(text)),
    'new(File,String=)': (file, charset) => new Scanner(Reader.open(file, charset)),
    'new(InputStream,String=)': (source, charset) => new Scanner(Reader.over(source, charset)),
    'new(Reader)': (reader) => new Scanner(reader),
    'Scanner useDelimiter(String)': (self, source) => self.useDelimiter(source),
    'Scanner useDelimiter(Pattern)': (self, { source }) => self.useDelimiter(source),
    'boolean hasNext()': (self) => self.token !== undefined,
    'String next()': (self) => self.next(),
    'boolean hasNextLine()': ({ reader }) => reader.peek(1) !== '',
    'String nextLine()': ({ reader }) => reader.readLine() ?? raise('NoSuchElementException', 'No line found'),
    'boolean hasNextInt|hasNextLong()': (self) => /^[+-]?\d+$/.test(self.token?.text ?? ''),
    'int nextInt()': (self) => parseInteger(self.next(), 32) as number,
    'long nextLong()': (self) => parseInteger(self.next(), 64),
    'double nextDouble()': (self) => parseDouble(self.next()),
    'void close()': ({ reader }) => reader.close(),
  },
);
