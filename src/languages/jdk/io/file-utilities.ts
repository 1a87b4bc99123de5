// java.nio's Files, and the same work in Apache Commons IO.
import {
  copyLocalFile,
  localFileSize,
  makeLocalFolder,
  setLocalModified,
  writeLocalFileInPlace,
} from '../../../io/local-files.js';
import { attempt } from '../../../values/errors.js';
import { List } from '../collections.js';
import { onText } from '../commons-lang.js';
import { raise, textOf } from '../objects.js';
import { bytesOf } from '../strings.js';
import { defineClass, namedConstants } from '../types.js';
import { Sink, Source } from './byte-streams.js';
import { canAccess, File, move, remove, temporaryFile } from './file.js';
import { Reader, Writer } from './text-streams.js';

declare module '../signatures.js' {
  interface Held {
    FileOption: string;
  }
}

const contentOf = (file: File, charset?: string): string => Reader.over(Source.of(file.read()), charset).take();
const linesOf = (file: File, charset?: string): List => new List(Reader.open(file, charset).readLines());
const childrenOf = (folder: File): File[] => folder.children?.map((name) => new File(folder.name, name)) ?? [];
const treeOf = (file: File): File[] => [file, ...childrenOf(file).flatMap(treeOf)];
const joinedLines = (lines: readonly unknown[]): string => lines.map((line) => `${textOf(line)}\n`).join('');

function haveSameContent(first: File, second: File): boolean {
  if (!first.stats || !second.stats) return first.stats === second.stats;
  const [one, other] = [first.read(), second.read()];
  return one.length === other.length && one.every((byte, index) => byte === other[index]);
}

function requireFree(target: File, options: string[]): void {
  if (target.stats && !options.includes('REPLACE_EXISTING')) raise('FileAlreadyExistsException', target.name);
}

function copy(source: File, target: File, options: string[]): File {
  requireFree(target, options);
  const { changed } = target;
  copyLocalFile(source.local, changed);
  if (options.includes('COPY_ATTRIBUTES')) setLocalModified(changed, source.stats?.modified ?? 0);
  return target;
}

function moveFile(source: File, target: File, options: string[]): File {
  if (!options.includes('ATOMIC_MOVE')) requireFree(target, options);
  move(source.changed, target.changed);
  return target;
}

function sinkFor(file: File, options: string[]): Sink {
  if (options.includes('CREATE_NEW')) requireFree(file, []);
  return Sink.open(file, options.includes('APPEND'));
}

function write(file: File, bytes: Int8Array, options: string[] = []): File {
  const sink = sinkFor(file, options);
  sink.write(bytes);
  sink.close();
  return file;
}

function save(source: Source, target: File): number {
  const sink = Sink.open(target);
  const count = source.copyTo(sink);
  sink.close();
  return count;
}

function created(file: File, create: (local: string) => void): File {
  create(file.changed);
  return file;
}

defineClass(
  'FileOption',
  ['java.nio.file.StandardCopyOption', 'java.nio.file.StandardOpenOption'],
  {},
  namedConstants('FileOption', [
    ...['REPLACE_EXISTING', 'COPY_ATTRIBUTES', 'ATOMIC_MOVE'],
    ...['READ', 'WRITE', 'APPEND', 'CREATE', 'CREATE_NEW', 'TRUNCATE_EXISTING'],
  ]),
);

defineClass(
  'Files',
  'java.nio.file.Files',
  { hasEffects: true },
  {
    'static boolean exists(File)': (file) => file.stats !== undefined,
    'static boolean notExists(File)': (file) => file.stats === undefined,
    'static boolean isDirectory(File)': (file) => file.stats?.isFolder ?? false,
    'static boolean isRegularFile(File)': (file) => file.stats?.isFile ?? false,
    'static boolean isReadable(File)': (file) => canAccess(file, 'read'),
    'static boolean isWritable(File)': (file) => canAccess(file, 'write'),
    'static long size(File)': (file) => localFileSize(file.local),
    'static byte[] readAllBytes(File)': (file) => file.read(),
    'static String readString(File,Charset=)': (file, charset = 'UTF-8') => contentOf(file, charset),
    'static List readAllLines(File,Charset=)': (file, charset = 'UTF-8') => linesOf(file, charset),
    'static Stream lines(File,Charset=)': (file, charset = 'UTF-8') => new List(linesOf(file, charset).items, 'Stream'),
    'static Stream list(File)': (folder) => new List(childrenOf(folder), 'Stream'),
    'static Stream walk(File)': (folder) => new List(treeOf(folder), 'Stream'),
    'static InputStream newInputStream(File,FileOption...)': (file) => Source.open(file),
    'static OutputStream newOutputStream(File,FileOption...)': sinkFor,
    'static Reader newBufferedReader(File,Charset=)': (file, charset = 'UTF-8') => Reader.open(file, charset),
    'static Writer newBufferedWriter(File,FileOption...)': (file, options) =>
      Writer.over(sinkFor(file, options), 'UTF-8'),
    'static Writer newBufferedWriter(File,Charset,FileOption...)': (file, charset, options) =>
      Writer.over(sinkFor(file, options), charset),
    'static File write(File,byte[],FileOption...)': write,
    'static File write(File,Iterable,FileOption...)': (file, { items }, options) =>
      write(file, bytesOf(joinedLines(items), 'UTF-8'), options),
    'static File write(File,Iterable,Charset,FileOption...)': (file, { items }, charset, options) =>
      write(file, bytesOf(joinedLines(items), charset), options),
    'static File writeString(File,CharSequence,FileOption...)': (file, text, options) =>
      write(file, bytesOf(String(text), 'UTF-8'), options),
    'static File copy(File,File,FileOption...)': copy,
    'static long copy(InputStream,File,FileOption...)'(source, target, options) {
      requireFree(target, options);
      return save(source, target);
    },
    'static File move(File,File,FileOption...)': moveFile,
    'static File createFile(File)': (file) => write(file, new Int8Array(), ['CREATE_NEW']),
    'static File createTempFile(String?,String?)': temporaryFile,
    'static File createDirectory(File)': (file) =>
      created(file, (local) => makeLocalFolder(local, { recursive: false })),
    'static File createDirectories(File)': (file) => created(file, makeLocalFolder),
    'static void delete(File)': remove,
    'static boolean deleteIfExists(File)': (file) => file.stats !== undefined && remove(file) === undefined,
  },
);

function writeText(file: File, text: string, charset?: string, appends?: boolean): void {
  writeLocalFileInPlace(file.prepared(), bytesOf(text, charset), { append: appends });
}

defineClass(
  'FileUtils',
  'org.apache.commons.io.FileUtils',
  { hasEffects: true },
  {
    'static String readFileToString(File,String=)': contentOf,
    'static String readFileToString(File,Charset)': contentOf,
    'static byte[] readFileToByteArray(File)': (file) => file.read(),
    'static List readLines(File,String=)': linesOf,
    'static void writeStringToFile|write(File,String,String=,boolean=)': writeText,
    'static void writeStringToFile|write(File,String,Charset,boolean=)': writeText,
    'static void writeLines(File,Collection)': (file, { items }) => writeText(file, joinedLines(items)),
    'static void writeByteArrayToFile(File,byte[])': (file, bytes) => writeLocalFileInPlace(file.prepared(), bytes),
    'static void copyFile(File,File)': (source, target) => copyLocalFile(source.local, target.prepared()),
    'static void copyInputStreamToFile(InputStream,File)': (source, target) =>
      save(source, new File(target.prepared())),
    'static void moveFile(File,File)': (source, target) => moveFile(source, new File(target.prepared()), []),
    'static boolean contentEquals(File,File)': haveSameContent,
    'static void forceMkdir(File)': (file) => makeLocalFolder(file.changed),
    'static long sizeOf(File)': (file) =>
      treeOf(file).reduce((sum, { stats }) => sum + (stats?.isFile ? stats.size : 0), 0),
  },
);

defineClass(
  'IOUtils',
  'org.apache.commons.io.IOUtils',
  { hasEffects: true },
  {
    'static String toString(InputStream,String=)': (source, charset) => Reader.over(source, charset).take(),
    'static String toString(InputStream,Charset)': (source, charset) => Reader.over(source, charset).take(),
    'static String toString(Reader)': (reader) => reader.take(),
    'static byte[] toByteArray(InputStream)': (source) => source.take(),
    'static InputStream toInputStream(String,String=)': (text, charset) => Source.of(bytesOf(text, charset)),
    'static List readLines(InputStream,String=)': (source, charset) =>
      new List(Reader.over(source, charset).readLines()),
    'static int copy(InputStream,OutputStream)': (source, sink) => source.copyTo(sink),
    'static void closeQuietly(Object)': (stream) => attempt(() => (stream as Source | null)?.close()),
  },
);

const nameIn = (path: string): string => path.replace(/^.*[/\\]/s, '');
const withoutExtension = (path: string): string => path.replace(/\.[^./\\]*$/, '');

defineClass(
  'FilenameUtils',
  'org.apache.commons.io.FilenameUtils',
  {},
  {
    'static String getName(String?)': onText(nameIn),
    'static String getBaseName(String?)': onText((path) => withoutExtension(nameIn(path))),
    'static String getExtension(String?)': onText((path) => path.slice(withoutExtension(path).length + 1)),
    'static String removeExtension(String?)': onText(withoutExtension),
    'static String getFullPath(String?)': onText((path) => path.slice(0, path.length - nameIn(path).length)),
    'static String separatorsToUnix(String?)': onText((path) => path.replaceAll('\\', '/')),
  },
);
