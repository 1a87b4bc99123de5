import { randomBytes } from 'node:crypto';
import path from 'node:path';
import {
  canAccessLocal,
  copyLocalFile,
  createPrivateFile,
  listLocalFolder,
  localStats,
  makeLocalFolder,
  readLocalFile,
  removeLocalFile,
  removeLocalFolder,
  renameLocalFile,
  setLocalModified,
  writeLocalFileInPlace,
  type LocalStats,
} from '../../../io/local-files.js';
import { attempt } from '../../../values/errors.js';
import { platform } from '../../../values/platform.js';
import { running } from '../../host/context.js';
import { compareTexts } from '../objects.js';
import { signedBytes } from '../strings.js';
import { constants, defineClass } from '../types.js';

/** Java's File and Path. */
export class File {
  readonly name: string;

  constructor(...parts: string[]) {
    const slashed = parts.join('/').replaceAll(path.sep, '/');
    const name = slashed.replace(/(?<=[^:/]\/)\/+|(?<=.)(?<!^[A-Za-z]:)\/+$/g, '');
    this.name = name.replaceAll('/', path.sep);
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
    const parent = path.dirname(this.name);
    return this.name.includes(path.sep) && parent !== this.name ? new File(parent) : null;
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

  compareTo(other: File): number {
    return compareTexts(this.name, other.name);
  }

  equals(other: unknown): boolean {
    return other instanceof File && other.name === this.name;
  }

  toString(): string {
    return this.name;
  }
}

declare module '../signatures.js' {
  interface Held {
    File: File;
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

export const canAccess = (file: File, access: 'read' | 'write'): boolean =>
  attempt(() => canAccessLocal(file.local, access)) ?? false;

export const remove = (file: File): void => (file.stats?.isFolder ? removeLocalFolder : removeLocalFile)(file.changed);

export function move(source: string, target: string): void {
  if (succeeds(() => renameLocalFile(source, target))) return;
  // A rename cannot cross file systems.
  copyLocalFile(source, target);
  removeLocalFile(source);
}

export function temporaryFile(prefix: string | null, suffix: string | null, folder?: File | null): File {
  const name = `${prefix ?? ''}${randomBytes(8).readBigUInt64BE()}${suffix ?? '.tmp'}`;
  const file = new File(folder?.name ?? platform.property('java.io.tmpdir'), name);
  createPrivateFile(file.changed);
  return file;
}

const resolve = (parent: File, child: string): File =>
  path.isAbsolute(child) ? new File(child) : new File(parent.name, child);

/** The file is deleted when the code ends, not when the process does. */
function deleteAtEnd(file: File): void {
  running.context.open.add({ close: () => succeeds(() => remove(file)) });
}

defineClass(
  'File',
  ['java.io.File', 'java.nio.file.Path'],
  { parents: ['Comparable'], heldBy: File, hasEffects: true },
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
    'File resolve(String)': resolve,
    'File resolve(File)': (self, child) => resolve(self, child.name),
    'File resolveSibling(String)': ({ parent }, name) => (parent ? resolve(parent, name) : new File(name)),
    'File relativize(File)': (self, other) => new File(path.relative(self.name, other.name)),
    'File normalize()': (self) => new File(path.normalize(self.name)),
    'static File createTempFile(String,String?,File?=)': temporaryFile,
    'void deleteOnExit()': deleteAtEnd,
    'boolean isAbsolute()': (self) => path.isAbsolute(self.name),
    'boolean isHidden()': (self) => path.basename(self.name).startsWith('.'),
    'boolean setLastModified(long)': (self, time) => succeeds(() => setLocalModified(self.changed, Number(time))),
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

defineClass(
  'Paths',
  'java.nio.file.Paths',
  { hasEffects: true },
  { 'static File get(String,String...)': (first, more) => new File(first, ...more) },
);
