import path from 'node:path';
import { gunzipped, zipEntries } from '../streams/archive.js';
import type { InputFile } from './input-file.js';
import type { Provider } from './provider.js';

const ARCHIVE_URL = /^(zip|gz):([^!]*)(?:!(.*))?$/i;

/** The name of the archive that a `zip:` or `gz:` URL leads into. */
export const archiveOf = (name: string): string | undefined => ARCHIVE_URL.exec(name)?.[2];

type Facts = Pick<InputFile, 'kind' | 'size' | 'modified' | 'chunks'>;

const MISSING: Facts = { kind: 'missing', size: 0, modified: 0, chunks: () => [] };
const FOLDER: Facts = { ...MISSING, kind: 'folder' };

/** `entry` is empty for the root of the archive. */
function fileIn(archive: InputFile, rootUrl: string, entry: string, facts: Facts): InputFile {
  const url = rootUrl + entry;
  return { path: url, url, rootUrl, baseName: path.posix.basename(entry), archive, ...facts };
}

function gzipFacts(archive: InputFile): Facts {
  return { kind: 'file', size: archive.size, modified: archive.modified, chunks: () => gunzipped(archive.chunks()) };
}

/** Everything in an archive, with the folders that the names of its entries imply. */
async function contentsOf(archive: InputFile, rootUrl: string): Promise<InputFile[]> {
  if (rootUrl.startsWith('gz:'))
    return [fileIn(archive, rootUrl, path.parse(archive.baseName).name, gzipFacts(archive))];

  const contents = new Map<string, Facts>();
  for await (const { name, isFolder, size, modified, chunks } of zipEntries(archive)) {
    for (let end = name.indexOf('/'); end > 0; end = name.indexOf('/', end + 1))
      contents.set(name.slice(0, end), FOLDER);
    contents.set(name, isFolder ? FOLDER : { kind: 'file', size, modified, chunks });
  }
  return [...contents].map(([entry, facts]) => fileIn(archive, rootUrl, entry, facts));
}

export const readOnlyError = (url: string): Error => new Error(`${url} is in an archive, which can only be read.`);

const refuse = (url: string): Promise<never> => Promise.reject(readOnlyError(url));

/** The way to the archives themselves, which may be of any other scheme. */
interface OuterFiles {
  find(name: string): Promise<InputFile>;
  canRead(file: InputFile): Promise<boolean>;
}

/** The files inside zip and gzip archives, with names such as `zip:file:///data/in.zip!/a.csv`. They can only be read. */
export class ArchiveProvider implements Provider {
  constructor(private readonly outer: OuterFiles) {}

  resolve(name: string): string {
    throw readOnlyError(name);
  }

  async stat(url: string): Promise<InputFile> {
    const [, scheme = '', archiveName = url, inner = ''] = ARCHIVE_URL.exec(url) ?? [];
    const archive = await this.outer.find(archiveName);
    const rootUrl = `${scheme.toLowerCase()}:${archive.url}!/`;
    const entry = inner.replaceAll('\\', '/').replace(/^\/+|\/+$/g, '');
    const withFacts = (facts: Facts): InputFile => fileIn(archive, rootUrl, entry, facts);

    if (archive.kind !== 'file') return withFacts(MISSING);
    if (!entry) return withFacts(FOLDER);
    // A gzip file holds one file, which answers to any name.
    if (rootUrl.startsWith('gz:')) return withFacts(gzipFacts(archive));
    const contents = await contentsOf(archive, rootUrl);
    return contents.find((file) => file.url === rootUrl + entry) ?? withFacts(MISSING);
  }

  async list({ archive, rootUrl, url }: InputFile, includesSubfolders: boolean): Promise<InputFile[]> {
    const prefix = url.replace(/\/?$/, '/');
    const isInside = (file: InputFile): boolean =>
      file.url.startsWith(prefix) && (includesSubfolders || !file.url.includes('/', prefix.length));
    return archive ? (await contentsOf(archive, rootUrl)).filter(isInside) : [];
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
}
