import path from 'node:path';
import { gunzipped, zipEntries, type ArchiveEntry } from '../streams/archive.js';
import type { InputFile } from './input-file.js';
import type { Provider } from './provider.js';
import { unescaped } from './remote-names.js';

export const archiveSchemes = ['zip', 'jar', 'gz', 'tar', 'tgz'];

/** The layers, the archive's name and the names inside it. A `!` in the archive's login ends nothing. */
const ARCHIVE_URL = new RegExp(`^((?:(?:${archiveSchemes.join('|')}):)+)((?:\\w+://[^/]*@)?[^!]*)(?:!(.*))?$`, 'is');

/** The name of the outermost archive that a URL such as `zip:` or `tar:gz:` leads into. */
export const archiveOf = (name: string): string | undefined => ARCHIVE_URL.exec(name)?.[2];

type Facts = Pick<InputFile, 'kind' | 'size' | 'modified' | 'chunks'>;

const MISSING: Facts = { kind: 'missing', size: 0, modified: 0, chunks: () => [] };
const FOLDER: Facts = { ...MISSING, kind: 'folder' };

/** `entry` is empty for the root of the archive. */
function fileIn(archive: InputFile, rootUrl: string, entry: string, facts: Facts): InputFile {
  const url = rootUrl + entry;
  return { path: url, url, rootUrl, baseName: path.posix.basename(entry), archive, version: archive.version, ...facts };
}

/** The one file that a gzip file holds. It answers to any name. */
function gzipContent(archive: InputFile, entry = path.parse(archive.baseName).name): InputFile {
  const { size, modified } = archive;
  const chunks = (): AsyncGenerator<Buffer> => gunzipped(archive.chunks());
  return fileIn(archive, `gz:${archive.url}!/`, entry, { kind: 'file', size, modified, chunks });
}

export const readOnlyError = (url: string): Error => new Error(`${url} is in an archive, which can only be read.`);

const refuse = (url: string): Promise<never> => Promise.reject(readOnlyError(url));

/** The way to the archives themselves, which may be of any other scheme. */
interface OuterFiles {
  find(name: string): Promise<InputFile>;
  canRead(file: InputFile): Promise<boolean>;
  localCopy(file: InputFile): Promise<string>;
}

/** The files inside archives, with names such as `zip:file:///data/in.zip!/a.csv`. They can only be read. */
export class ArchiveProvider implements Provider {
  constructor(private readonly outer: OuterFiles) {}

  resolve(name: string): string {
    throw readOnlyError(name);
  }

  async stat(url: string): Promise<InputFile> {
    const [, layers = '', archiveName = url, inner = ''] = ARCHIVE_URL.exec(url) ?? [];
    const [outermost, ...nested] = layers.toLowerCase().split(':').slice(0, -1).reverse();
    const entries = inner.split('!');
    let scheme = outermost;
    let archive = await this.outer.find(archiveName);
    for (const next of nested) {
      // In `tar:gz:a.tgz!/b.csv`, the one file of the gzip layer goes without a name.
      const isNameless = scheme === 'gz' && entries.length === 1;
      archive = await this.#entryOf(archive, scheme, isNameless ? 'content' : (entries.shift() ?? ''));
      scheme = next;
    }
    return this.#entryOf(archive, scheme, entries.join('!'));
  }

  async list({ archive, rootUrl, url }: InputFile, includesSubfolders: boolean): Promise<InputFile[]> {
    const prefix = url.replace(/\/?$/, '/');
    const isInside = (file: InputFile): boolean =>
      file.url.startsWith(prefix) && (includesSubfolders || !file.url.includes('/', prefix.length));
    return archive ? (await this.#contentsOf(archive, rootUrl.split(':')[0])).filter(isInside) : [];
  }

  async isEmptyFolder(url: string): Promise<boolean> {
    return (await this.list(await this.stat(url), false)).length === 0;
  }

  async canAccess({ archive }: InputFile, access: 'read' | 'write'): Promise<boolean> {
    return access === 'read' && archive !== undefined && this.outer.canRead(archive);
  }

  readonly openOutput = refuse;
  readonly makeFolder = refuse;
  readonly remove = refuse;
  readonly removeFolder = refuse;
  readonly rename = refuse;
  readonly setModified = refuse;

  async #entryOf(archive: InputFile, scheme: string, name: string): Promise<InputFile> {
    const rootUrl = `${scheme}:${archive.url}!/`;
    const entry = name.replaceAll('\\', '/').replace(/^\/+|\/+$/g, '');
    if (archive.kind !== 'file') return fileIn(archive, rootUrl, entry, MISSING);
    if (!entry) return fileIn(archive, rootUrl, entry, FOLDER);
    if (scheme === 'gz') return gzipContent(archive, entry);
    const contents = await this.#contentsOf(archive, scheme);
    const named = (wanted: string): InputFile | undefined => contents.find(({ url }) => url === rootUrl + wanted);
    return named(entry) ?? named(unescaped(entry)) ?? fileIn(archive, rootUrl, entry, MISSING);
  }

  /** Everything in an archive, with the folders that the names of its entries imply. */
  async #contentsOf(archive: InputFile, scheme: string): Promise<InputFile[]> {
    if (scheme === 'gz') return [gzipContent(archive)];
    const contents = new Map<string, Facts>();
    for await (const { name, isFolder, size, modified, chunks } of await this.#entriesOf(archive, scheme)) {
      for (let end = name.indexOf('/'); end > 0; end = name.indexOf('/', end + 1))
        contents.set(name.slice(0, end), FOLDER);
      contents.set(name, isFolder ? FOLDER : { kind: 'file', size, modified, chunks });
    }
    return [...contents].map(([entry, facts]) => fileIn(archive, `${scheme}:${archive.url}!/`, entry, facts));
  }

  /** Entries are read by seeking, which takes a local file. */
  async #entriesOf(archive: InputFile, scheme: string): Promise<AsyncIterable<ArchiveEntry> | Iterable<ArchiveEntry>> {
    const local = await this.outer.localCopy(scheme === 'tgz' ? gzipContent(archive) : archive);
    if (scheme === 'zip' || scheme === 'jar') return zipEntries(local);
    return (await import('../streams/tar.js')).tarEntries(local, archive.path);
  }
}
