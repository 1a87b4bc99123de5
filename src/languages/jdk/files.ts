import fs from 'node:fs';
import path from 'node:path';
import { running } from '../context.js';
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

  /** The local path for whatever changes the file. */
  get changed(): string {
    return running.context.run.ask('localPath', this.name, true);
  }

  get stats(): fs.Stats | undefined {
    return this.name ? fs.statSync(this.local, { throwIfNoEntry: false }) : undefined;
  }

  get parent(): File | null {
    return this.name.includes('/') && this.name !== '/' ? new File(path.dirname(this.name)) : null;
  }

  get children(): string[] | null {
    return this.stats?.isDirectory() ? fs.readdirSync(this.local) : null;
  }

  read(): Int8Array {
    return signedBytes(fs.readFileSync(this.local));
  }

  /** Gives the local path, once its folder exists. */
  prepared(): string {
    const { changed } = this;
    fs.mkdirSync(path.dirname(changed), { recursive: true });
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

/** Every kind of input stream and reader: one that wraps another is the same object. */
class Source {
  charset: string | undefined;
  #file: number | undefined;
  #rest = Buffer.alloc(0);
  #unread: number;

  constructor(file: File) {
    this.#file = fs.openSync(file.local, 'r');
    this.#unread = fs.fstatSync(this.#file).size;
    running.context.open.add(this);
  }

  get available(): number {
    return this.#rest.length + this.#unread;
  }

  /** Up to `count` bytes; none at the end. */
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
    if (this.#file !== undefined) fs.closeSync(this.#file);
    this.#file = undefined;
    running.context.open.delete(this);
  }

  #fill(count: number): boolean {
    const chunk = Buffer.allocUnsafe(Math.max(count, CHUNK));
    const size = fs.readSync(this.#file as number, chunk);
    this.#unread -= size;
    this.#rest = Buffer.concat([this.#rest, chunk.subarray(0, size)]);
    return size > 0;
  }
}

/** Every kind of output stream and writer. Nothing is held back, so a file that is never closed is still whole. */
export class Sink {
  charset: string | undefined;

  constructor(
    readonly write: (bytes: Int8Array) => void,
    readonly close: () => void = () => undefined,
  ) {}

  static open(file: File, appends = false): Sink {
    const descriptor = fs.openSync(file.changed, appends ? 'a' : 'w');
    const { open } = running.context;
    const sink: Sink = new Sink(
      (bytes) => fs.writeFileSync(open.has(sink) ? descriptor : -1, bytes),
      () => open.delete(sink) && fs.closeSync(descriptor),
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

const remove = (file: File): void => (file.stats?.isDirectory() ? fs.rmdirSync : fs.unlinkSync)(file.changed);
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
    'boolean isFile()': (self) => self.stats?.isFile() ?? false,
    'boolean isDirectory()': (self) => self.stats?.isDirectory() ?? false,
    'boolean canRead()': (self) => succeeds(() => fs.accessSync(self.local, fs.constants.R_OK)),
    'boolean canWrite()': (self) => succeeds(() => fs.accessSync(self.local, fs.constants.W_OK)),
    'long length()': (self) => self.stats?.size ?? 0,
    'long lastModified()': (self) => Math.floor(self.stats?.mtimeMs ?? 0),
    'String[] list()': (self) => self.children,
    'File[] listFiles()': (self) => self.children?.map((child) => new File(self.name, child)) ?? null,
    'boolean mkdir()': (self) => succeeds(() => fs.mkdirSync(self.changed)),
    'boolean mkdirs()': (self) => !self.stats && succeeds(() => fs.mkdirSync(self.changed, { recursive: true })),
    'boolean createNewFile()': (self) => !self.stats && fs.writeFileSync(self.changed, '') === undefined,
    'boolean delete()': (self) => succeeds(() => remove(self)),
    'boolean renameTo(File)': (self, target) => succeeds(() => fs.renameSync(self.changed, target.changed)),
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
  fs.copyFileSync(source.local, target.changed, options.includes('REPLACE_EXISTING') ? 0 : fs.constants.COPYFILE_EXCL);
  return target;
}

export function move(source: string, target: string): void {
  if (succeeds(() => fs.renameSync(source, target))) return;
  // A rename cannot cross file systems.
  fs.copyFileSync(source, target);
  fs.unlinkSync(source);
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
    'static boolean isDirectory(File)': (file) => file.stats?.isDirectory() ?? false,
    'static long size(File)': (file) => fs.statSync(file.local).size,
    'static byte[] readAllBytes(File)': (file) => file.read(),
    'static String readString(File,Charset=)': (file, charset = 'UTF-8') => decoded(file.read(), charset),
    'static List readAllLines(File,Charset=)': (file, charset = 'UTF-8') => linesOf(file, charset),
    'static void write(File,byte[],FileOption...)': (file, bytes, options) =>
      fs.writeFileSync(file.changed, bytes, { flag: options.includes('APPEND') ? 'a' : 'w' }),
    'static File copy(File,File,FileOption...)': copy,
    'static File move(File,File,FileOption...)': moveFile,
    'static void createDirectories(File)': (file) => fs.mkdirSync(file.changed, { recursive: true }),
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
      fs.writeFileSync(file.prepared(), bytesOf(text, charset), { flag: appends ? 'a' : 'w' }),
    'static void writeByteArrayToFile(File,byte[])': (file, bytes) => fs.writeFileSync(file.prepared(), bytes),
    'static void copyFile(File,File)': (source, target) => fs.copyFileSync(source.local, target.prepared()),
    'static void moveFile(File,File)': (source, target) => moveFile(source, new File(target.prepared()), []),
    'static void forceMkdir(File)': (file) => fs.mkdirSync(file.changed, { recursive: true }),
  },
);
