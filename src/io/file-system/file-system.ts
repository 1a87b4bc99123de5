import { dirname } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { archiveOf, ArchiveProvider, archiveSchemes, readOnlyError } from './archive-provider.js';
import { readChunks, type InputFile } from './input-file.js';
import { lazyProvider } from './lazy-provider.js';
import { byUrl, isWanted, wildcardMatcher, type FileList, type FileSelection, type Wanted } from './listing.js';
import type { LocalCopies } from './local-copies.js';
import { LocalProvider } from './local/local-provider.js';
import { absolutePath, mappedPath, normalizeName, refuseWindowsPath, schemeOf, unsupportedScheme } from './names.js';
import type { FileSink, OutputOptions, Provider } from './provider.js';
import { RamProvider } from './ram-provider.js';
import { remotePath, remoteSchemeOf, type RemoteScheme } from './remote-names.js';

/** The content for a file. A string is written as UTF-8. */
export type Content = string | Uint8Array | AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

/** Gives the provider of a remote scheme. `overrides` are variables that count before the run's. */
export type LoadProvider = (scheme: RemoteScheme, overrides: Record<string, string>) => Promise<Provider>;

const notConnected: LoadProvider = (scheme) =>
  Promise.reject(new Error(`A file on "${scheme}:" can be reached only by a run.`));

/**
 * All the files that a run can name, whatever their scheme.
 *
 * A *name* is what a Kettle file says, with its variables replaced. A *path* is what `resolve` makes of a name: an
 * absolute local path, or a URL. Only `resolve`, `localPath`, `find` and `listFiles` take names.
 */
export class FileSystem {
  readonly #local = new LocalProvider();
  readonly #archives = new ArchiveProvider({
    find: (name) => this.stat(this.resolve(name)),
    canRead: (file) => this.canRead(file),
    localCopy: (file) => this.localCopy(file),
  });
  readonly #providers: Map<string, Provider>;
  #copies: Promise<LocalCopies> | undefined;

  /** `added` are more schemes, each under its name in lower case. Without `loadProvider`, no server is reached. */
  constructor(
    private readonly added: Record<string, Provider> = {},
    private readonly loadProvider = notConnected,
  ) {
    this.#providers = new Map(Object.entries({ ram: new RamProvider(), ...added }));
  }

  /** The same files for one run, which reaches servers with its own variables. */
  forRun(loadProvider: LoadProvider): FileSystem {
    return new FileSystem(this.added, loadProvider);
  }

  /** The same files for a step that has its own values for some `vfs.*` variables. */
  withVariables(overrides: Record<string, string>): FileSystem {
    return this.forRun((scheme) => this.loadProvider(scheme, overrides));
  }

  /** The path for a name, so that the file can be written, moved or removed. A name inside an archive is refused. */
  resolve(name: string): string {
    if (!name.trim()) throw new Error('The file name is empty.');
    const normalized = normalizeName(name);
    const mapped = mappedPath(normalized);
    if (mapped !== undefined) return absolutePath(mapped);

    const scheme = schemeOf(normalized);
    if (!scheme) {
      refuseWindowsPath(name);
      return this.#local.resolve(normalized);
    }
    const provider = this.#providerOf(normalized);
    if (provider === this.#local || provider === this.#archives) throw unsupportedScheme(scheme, name);
    return provider.resolve(normalized);
  }

  /** The path on this machine for a name, where a program, a server or a library needs one. Other schemes are refused. */
  localPath(name: string): string {
    const path = this.resolve(name);
    const scheme = schemeOf(path);
    if (scheme) throw unsupportedScheme(scheme, name);
    return path;
  }

  /** Looks up a name, so that the file can be read or listed. The file may be missing, or inside an archive. */
  async find(name: string): Promise<InputFile> {
    return archiveOf(name) === undefined ? this.stat(this.resolve(name)) : this.#archives.stat(name);
  }

  /** Looks up a path. The file may be missing. */
  stat(path: string): Promise<InputFile> {
    return this.#providerOf(path).stat(path);
  }

  /** The path of a file's content on this machine. A file that is not local is copied, and kept until the run ends. */
  async localCopy(file: InputFile): Promise<string> {
    if (file.localPath) return file.localPath;
    this.#copies ??= import('./local-copies.js').then(({ LocalCopies }) => new LocalCopies());
    return (await this.#copies).pathOf(file);
  }

  async removeLocalCopies(): Promise<void> {
    await (await this.#copies)?.removeAll();
  }

  exists(path: string): Promise<boolean> {
    const provider = this.#providerOf(path);
    return provider.exists?.(path) ?? provider.stat(path).then(({ kind }) => kind !== 'missing');
  }

  canRead(file: InputFile): Promise<boolean> {
    return this.#providerOf(file.path).canAccess(file, 'read');
  }

  canWrite(file: InputFile): Promise<boolean> {
    return this.#providerOf(file.path).canAccess(file, 'write');
  }

  /** The path of an existing file, with every symbolic link followed. */
  async realPath(path: string): Promise<string> {
    return this.#providerOf(path).realPath?.(path) ?? path;
  }

  /** Whether a path is a symbolic link, also one that leads nowhere. */
  async isLink(path: string): Promise<boolean> {
    return this.#providerOf(path).isLink?.(path) ?? false;
  }

  /** Whether two paths lead to the same existing file. */
  async isSameFile(path: string, other: string): Promise<boolean> {
    if (!(await this.exists(path)) || !(await this.exists(other))) return false;
    return (await this.realPath(path)) === (await this.realPath(other));
  }

  /** The files and folders in a folder, sorted by their full names. */
  async list(folder: InputFile, includesSubfolders = false): Promise<InputFile[]> {
    const contents = await this.#providerOf(folder.path).list(folder, includesSubfolders);
    return contents.sort(byUrl);
  }

  /** Whether a folder holds nothing at all, not even something that `list` leaves out. */
  isEmptyFolder(path: string): Promise<boolean> {
    return this.#providerOf(path).isEmptyFolder(path);
  }

  /** As in Kettle, files that are named one by one keep their order, and each folder sorts all that was found so far. */
  async listFiles(selections: readonly FileSelection[], wanted: Wanted = 'files'): Promise<FileList> {
    const list: Required<FileList> = { files: [], missing: [], inaccessible: [], withoutMatch: [] };
    for (const { name, wildcard = '', exclusion = '', isRequired, includesSubfolders } of selections) {
      if (!name) continue;
      const file = await this.find(name);
      if (file.kind === 'missing') {
        if (isRequired) list.missing.push(file);
      } else if (!(await this.canRead(file))) {
        if (isRequired) list.inaccessible.push(file);
      } else if (file.kind === 'file') {
        list.files.push(file);
      } else {
        const matches = wildcardMatcher(wildcard, exclusion);
        const contents = await this.list(file, includesSubfolders);
        const found = contents.filter((each) => isWanted(each, wanted) && matches(each.baseName));
        if (isRequired && !found.length) {
          list.inaccessible.push(file);
          list.withoutMatch.push(file);
        }
        list.files = list.files.concat(found).sort(byUrl);
      }
    }
    return list;
  }

  /** Opens a file for writing. Unless it is appended to, it appears only at `commit`, and whole. */
  openOutput(path: string, options: OutputOptions = {}): Promise<FileSink> {
    return this.#providerOf(path).openOutput(path, options);
  }

  /** Writes a file, which appears whole or not at all. With a `signal`, it can be stopped after each chunk. */
  async write(path: string, content: Content, options: OutputOptions = {}): Promise<void> {
    const { signal } = options;
    const output = await this.openOutput(path, options);
    try {
      if (typeof content === 'string') await output.write(Buffer.from(content));
      else if (content instanceof Uint8Array) await output.write(content);
      else {
        for await (const chunk of content) {
          await output.write(chunk);
          if (signal) await nextTurn(undefined, { signal });
        }
      }
      await output.commit();
    } finally {
      output.discard();
    }
  }

  async copy(file: InputFile, target: string, options?: OutputOptions): Promise<void> {
    await this.write(target, readChunks(file), options);
  }

  /** Renames a file. If the target is on another file system, it copies the file and then removes it. */
  async move(path: string, target: string, options: Omit<OutputOptions, 'append' | 'hold'> = {}): Promise<void> {
    const provider = this.#providerOf(path);
    if (provider === this.#archives) throw readOnlyError(path);
    if (options.createFolder) await this.makeFolder(dirname(target));
    if (provider === this.#providerOf(target) && (await provider.rename(path, target))) return;
    // Removing the source after a copy onto itself would lose the file.
    if (path === target || (await this.isSameFile(path, target))) return;
    await this.copy(await this.stat(path), target, options);
    await provider.remove(path);
  }

  /** Removes a file or a link. */
  remove(path: string): Promise<void> {
    return this.#providerOf(path).remove(path);
  }

  /** Removes an empty folder, or with `recursive` any folder. Links in it are removed and not followed. */
  removeFolder(path: string, { recursive = false } = {}): Promise<void> {
    return this.#providerOf(path).removeFolder(path, recursive);
  }

  /** Makes a folder and any missing folders above it. The folder may exist already. */
  makeFolder(path: string): Promise<void> {
    return this.#providerOf(path).makeFolder(path);
  }

  /** Makes the folder of a file if `creates` is true. Otherwise it throws if that folder is missing. */
  async requireFolderOf(path: string, creates: boolean): Promise<void> {
    const folder = dirname(path);
    if (creates) await this.makeFolder(folder);
    else if (!(await this.exists(folder))) throw new Error(`The folder ${folder} does not exist.`);
  }

  setModified(path: string, time: number): Promise<void> {
    return this.#providerOf(path).setModified(path, time);
  }

  /** Makes sure that a written file outlasts a crash, such as before its only other copy is deleted. */
  async flush(path: string): Promise<void> {
    await this.#providerOf(path).flush?.(path);
  }

  #providerOf(path: string): Provider {
    const scheme = schemeOf(path)?.toLowerCase();
    if (!scheme) return this.#local;
    if (archiveSchemes.includes(scheme)) return this.#archives;
    const remote = remoteSchemeOf(path);
    if (remote && !this.#providers.has(remote)) {
      let loaded: Promise<Provider> | undefined;
      this.#providers.set(
        remote,
        lazyProvider(remotePath, () => (loaded ??= this.loadProvider(remote, {}))),
      );
    }
    return this.#providers.get(scheme) ?? this.#local;
  }
}

const builtInFiles = new FileSystem();

/** `FileSystem.resolve` for code that belongs to no run. */
export const resolvePath = (name: string): string => builtInFiles.resolve(name);

/** `FileSystem.localPath` for code that belongs to no run, or that only ever takes local files, such as certificates. */
export const resolveLocalPath = (name: string): string => builtInFiles.localPath(name);
