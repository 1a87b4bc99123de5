import path from 'node:path';
import {
  canAccessLocal,
  copyLocalFile,
  listLocalFolder,
  localFileSize,
  LocalReader,
  localStats,
  LocalWriter,
  makeLocalFolder,
  readLocalFile,
  removeLocalFile,
  removeLocalFolder,
  renameLocalFile,
  writeLocalFileInPlace,
  type LocalStats,
} from '../../io/local-files.js';
import { attempt } from '../../values/errors.js';
import { running } from '../host/context.js';
import { List } from './collections.js';
import { raise, textOf } from './objects.js';
import { bytesOf, decoded, signedBytes } from './strings.js';
import { constants, defineClass, namedConstants } from './types.js';

/** Java's File and Path. */
export class File {
  readonly name: string;

  constructor(...parts: string[]) {
    this.name = parts.join('/').replace(/(?<=[^:/]\/)\/+|(?<=.)\/+$/g, '');
  }

  get local(): string {
    return running.context.run.ask('localPath', this.name, false);
  }

  /** The local path to use for any operation that changes the file. */
  get changed(): string {
    return running.context.run.ask('localPath', this.name, true);
  }

  get stats(): LocalStats | undefined {
    return this.name ? localStats(this.local) : undefined;
  }

  get parent(): File | null {
    return this.name.includes('/') && this.name !== '/' ? new File(path.dirname(this.name)) : null;
  }

  get children(): string[] | null {
    return this.stats?.isFolder ? listLocalFolder(this.local).map(({ name }) => name) : null;
  }

  read(): Int8Array {
    return signedBytes(readLocalFile(this.local));
  }

  /** Creates the file's folder, and returns the local path for writing. */
  prepared(): string {
    const { changed } = this;
    makeLocalFolder(path.dirname(changed));
    return changed;
  }

  equals(other: unknown): boolean {
    return other instanceof File && other.name === this.name;
  }

  toString(): string {
    return this.name;
  }
}

const CHUNK = 1 << 16;

/** Implements every kind of input stream and reader. A stream that wraps another is the same object. */
class Source {
  charset: string | undefined;
  readonly #file: LocalReader;
  #rest = Buffer.alloc(0);
  #unread: number;

  constructor(file: File) {
    this.#file = new LocalReader(file.local);
    this.#unread = this.#file.size;
    running.context.open.add(this);
  }

  get available(): number {
    return this.#rest.length + this.#unread;
  }

  /** Reads up to `count` bytes. The result is empty at the end of the file. */
  take(count: number): Int8Array {
    if (this.#rest.length < count) this.#fill(count);
    const bytes = this.#rest.subarray(0, count);
    this.#rest = this.#rest.subarray(count);
    return signedBytes(bytes);
  }

  readLine(): string | null {
    while (!this.#rest.includes(10) && this.#fill(CHUNK));
    const line = this.take(this.#rest.indexOf(10) + 1 || this.#rest.length);
    return line.length ? decoded(line, this.charset).replace(/\r?\n$/, '') : null;
  }

  close(): void {
    this.#file.close();
    running.context.open.delete(this);
  }

  #fill(count: number): boolean {
    const chunk = this.#file.read(Math.max(count, CHUNK));
    this.#unread -= chunk.length;
    this.#rest = Buffer.concat([this.#rest, chunk]);
    return chunk.length > 0;
  }
}

/**
 * Implements every kind of output stream and writer. Nothing is buffered, so a file is complete even if it is never
 * closed.
 */
export class Sink {
  charset: string | undefined;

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

  print(text: string): void {
    this.write(bytesOf(text, this.charset));
  }
}

declare module './signatures.js' {
  interface Held {
    File: File;
    InputStream: Source;
    OutputStream: Sink;
    FileOption: string;
  }
}

function succeeds(work: () => unknown): boolean {
  try {
    work();
    return true;
  } catch {
    return false;
  }
}

const canAccess = (file: File, access: 'read' | 'write'): boolean =>
  attempt(() => canAccessLocal(file.local, access)) ?? false;

const remove = (file: File): void => (file.stats?.isFolder ? removeLocalFolder : removeLocalFile)(file.changed);
const hasEffects = true;

defineClass(
  'File',
  ['java.io.File', 'java.nio.file.Path'],
  { heldBy: File, hasEffects },
  {
    'new(String,String=)': (parent, child) => (child === undefined ? new File(parent) : new File(parent, child)),
    'new(File,String)': (parent, child) => new File(parent.name, child),
    'String getName|getFileName()': (self) => path.basename(self.name),
    'String getPath()': (self) => self.name,
    'String getAbsolutePath|getCanonicalPath()': (self) => self.local,
    'File getAbsoluteFile|getCanonicalFile|toAbsolutePath()': (self) => new File(self.local),
    'String getParent()': (self) => self.parent?.name ?? null,
    'File getParentFile()': (self) => self.parent,
    'File toPath|toFile()': (self) => self,
    'File resolve(String)': (self, child) => (path.isAbsolute(child) ? new File(child) : new File(self.name, child)),
    'boolean exists()': (self) => self.stats !== undefined,
    'boolean isFile()': (self) => self.stats?.isFile ?? false,
    'boolean isDirectory()': (self) => self.stats?.isFolder ?? false,
    'boolean canRead()': (self) => canAccess(self, 'read'),
    'boolean canWrite()': (self) => canAccess(self, 'write'),
    'long length()': (self) => self.stats?.size ?? 0,
    'long lastModified()': (self) => self.stats?.modified ?? 0,
    'String[] list()': (self) => self.children,
    'File[] listFiles()': (self) => self.children?.map((child) => new File(self.name, child)) ?? null,
    'boolean mkdir()': (self) => succeeds(() => makeLocalFolder(self.changed, { recursive: false })),
    'boolean mkdirs()': (self) => !self.stats && succeeds(() => makeLocalFolder(self.changed)),
    'boolean createNewFile()': (self) => !self.stats && writeLocalFileInPlace(self.changed, '') === undefined,
    'boolean delete()': (self) => succeeds(() => remove(self)),
    'boolean renameTo(File)': (self, target) => succeeds(() => renameLocalFile(self.changed, target.changed)),
    ...constants('String', { separator: path.sep, pathSeparator: path.delimiter }),
  },
);

const withCharset = <T extends Source | Sink>(stream: T, charset = stream.charset): T =>
  Object.assign(stream, { charset });
const inputNames = [
  'InputStream',
  'FileInputStream',
  'BufferedInputStream',
  'Reader',
  'FileReader',
  'InputStreamReader',
  'BufferedReader',
];
const outputNames = [
  'OutputStream',
  'FileOutputStream',
  'BufferedOutputStream',
  'Writer',
  'FileWriter',
  'OutputStreamWriter',
  'BufferedWriter',
  'PrintWriter',
  'PrintStream',
];

defineClass(
  'InputStream',
  inputNames.map((name) => `java.io.${name}`),
  { heldBy: Source, hasEffects },
  {
    'new(String)': (name) => new Source(new File(name)),
    'new(File)': (file) => new Source(file),
    'new(InputStream,String=)': withCharset,
    'new(InputStream,Charset)': withCharset,
    'new(InputStream,int)': (source) => source,
    'int available()': (self) => self.available,
    'boolean ready()': (self) => self.available > 0,
    'int read()': (self) => new Uint8Array(self.take(1))[0] ?? -1,
    'int read(byte[],int=,int=)'(self, buffer, from = 0, count = buffer.length) {
      const bytes = self.take(count);
      buffer.set(bytes, from);
      return bytes.length || (count ? -1 : 0);
    },
    'byte[] readAllBytes()': (self) => self.take(self.available),
    'String readLine()': (self) => self.readLine(),
    'void close()': (self) => self.close(),
  },
);

defineClass(
  'OutputStream',
  outputNames.map((name) => `java.io.${name}`),
  { heldBy: Sink, hasEffects },
  {
    'new(String,boolean=)': (name, appends) => Sink.open(new File(name), appends),
    'new(File,boolean=)': (file, appends) => Sink.open(file, appends),
    'new(String,String)': (name, charset) => withCharset(Sink.open(new File(name)), charset),
    'new(OutputStream,String=)': withCharset,
    'new(OutputStream,Charset)': withCharset,
    // A buffer's size and automatic flushing make no difference to a sink.
    'new(OutputStream,int)': (sink) => sink,
    'new(OutputStream,boolean)': (sink) => sink,
    'void write(byte[],int=,int=)': (self, bytes, from = 0, count = bytes.length) =>
      self.write(bytes.subarray(from, from + count)),
    'void write(int)': (self, byte) => self.write(Int8Array.of(byte)),
    'void write|append(String)': (self, text) => self.print(text),
    'void print(Object)': (self, value) => self.print(textOf(value)),
    'void println(Object=)': (self, value = '') => self.print(`${textOf(value)}\n`),
    'void newLine()': (self) => self.print('\n'),
    'void flush()': () => undefined,
    'void close()': (self) => self.close(),
  },
);

const linesOf = (file: File, charset?: string): List =>
  new List(
    decoded(file.read(), charset)
      .match(/.*(\r\n?|\n)|.+/g)
      ?.map((line) => line.replace(/[\r\n]+$/, '')) ?? [],
  );

function copy(source: File, target: File, options: string[]): File {
  copyLocalFile(source.local, target.changed, { replaces: options.includes('REPLACE_EXISTING') });
  return target;
}

export function move(source: string, target: string): void {
  if (succeeds(() => renameLocalFile(source, target))) return;
  // A rename cannot cross file systems.
  copyLocalFile(source, target);
  removeLocalFile(source);
}

function moveFile(source: File, target: File, options: string[]): File {
  if (target.stats && !options.includes('REPLACE_EXISTING')) raise('IOException', `${target.name} exists.`);
  move(source.changed, target.changed);
  return target;
}

const optionNames = ['java.nio.file.StandardCopyOption', 'java.nio.file.StandardOpenOption'];
defineClass(
  'FileOption',
  optionNames,
  {},
  namedConstants('FileOption', ['REPLACE_EXISTING', 'APPEND', 'CREATE', 'WRITE', 'TRUNCATE_EXISTING']),
);
defineClass(
  'Paths',
  'java.nio.file.Paths',
  { hasEffects },
  { 'static File get(String,String...)': (first, more) => new File(first, ...more) },
);

defineClass(
  'Files',
  'java.nio.file.Files',
  { hasEffects },
  {
    'static boolean exists(File)': (file) => file.stats !== undefined,
    'static boolean isDirectory(File)': (file) => file.stats?.isFolder ?? false,
    'static long size(File)': (file) => localFileSize(file.local),
    'static byte[] readAllBytes(File)': (file) => file.read(),
    'static String readString(File,Charset=)': (file, charset = 'UTF-8') => decoded(file.read(), charset),
    'static List readAllLines(File,Charset=)': (file, charset = 'UTF-8') => linesOf(file, charset),
    'static void write(File,byte[],FileOption...)': (file, bytes, options) =>
      writeLocalFileInPlace(file.changed, bytes, { append: options.includes('APPEND') }),
    'static File copy(File,File,FileOption...)': copy,
    'static File move(File,File,FileOption...)': moveFile,
    'static void createDirectories(File)': (file) => makeLocalFolder(file.changed),
    'static void delete(File)': remove,
    'static boolean deleteIfExists(File)': (file) => file.stats !== undefined && remove(file) === undefined,
  },
);

defineClass(
  'FileUtils',
  'org.apache.commons.io.FileUtils',
  { hasEffects },
  {
    'static String readFileToString(File,String=)': (file, charset) => decoded(file.read(), charset),
    'static byte[] readFileToByteArray(File)': (file) => file.read(),
    'static List readLines(File,String=)': linesOf,
    'static void writeStringToFile|write(File,String,String=,boolean=)': (file, text, charset, appends) =>
      writeLocalFileInPlace(file.prepared(), bytesOf(text, charset), { append: appends }),
    'static void writeByteArrayToFile(File,byte[])': (file, bytes) => writeLocalFileInPlace(file.prepared(), bytes),
    'static void copyFile(File,File)': (source, target) => copyLocalFile(source.local, target.prepared()),
    'static void moveFile(File,File)': (source, target) => moveFile(source, new File(target.prepared()), []),
    'static void forceMkdir(File)': (file) => makeLocalFolder(file.changed),
  },
);
