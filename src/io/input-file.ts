import { constants } from 'node:buffer';
import fs from 'node:fs';
import path from 'node:path';
import { gunzipped, zipEntries, type Chunks } from './archive.js';
import { fileUrl, resolvePath } from './paths.js';
import { fileChunks } from './pieces.js';

/** A file or folder to read, on disk or in an archive, as it was when it was looked up. */
export interface InputFile {
  /** Absolute; inside an archive, its URL. */
  path: string;
  url: string;
  baseName: string;
  kind: 'file' | 'folder' | 'missing';
  size: number;
  modified: number;
  /** `entry` is '' for the archive's root. */
  archive?: { scheme: 'zip' | 'gz'; path: string; entry: string };
  /** Reads an entry of a zip file, or a pipe. */
  chunks?: () => Chunks;
}

type Archive = NonNullable<InputFile['archive']>;
type Facts = Pick<InputFile, 'kind' | 'size' | 'modified' | 'chunks'>;

const MISSING: Facts = { kind: 'missing', size: 0, modified: 0 };
const FOLDER: Facts = { ...MISSING, kind: 'folder' };

export function localFile(absolute: string): InputFile {
  const stats = fs.existsSync(absolute) ? fs.statSync(absolute) : undefined;
  const facts: Facts = stats
    ? { kind: stats.isDirectory() ? 'folder' : 'file', size: stats.size, modified: Math.floor(stats.mtimeMs) }
    : MISSING;
  if (stats?.isFIFO() && process.platform === 'linux') facts.chunks = () => pipeChunks(absolute);
  return { path: absolute, url: fileUrl(absolute), baseName: path.basename(absolute), ...facts };
}

/** A blocking read would hold up every step, and signals too. Only Linux lets this kind wait for a writer to come. */
async function* pipeChunks(pipe: string): AsyncGenerator<Buffer> {
  const { Socket } = await import('node:net');
  yield* new Socket({ fd: fs.openSync(pipe, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK), writable: false });
}

function archivedFile(archive: Archive, { kind, size, modified, chunks }: Facts): InputFile {
  const url = `${archive.scheme}:${fileUrl(archive.path)}!/${archive.entry}`;
  return { path: url, url, baseName: path.posix.basename(archive.entry), kind, size, modified, chunks, archive };
}

/** Everything in an archive, with the folders that its entries' names imply. */
export async function archiveContents(archive: Archive): Promise<InputFile[]> {
  if (archive.scheme === 'gz') {
    const entry = path.basename(archive.path, path.extname(archive.path));
    return [archivedFile({ ...archive, entry }, localFile(archive.path))];
  }
  const contents = new Map<string, Facts>();
  for await (const { name, isFolder, size, modified, chunks } of zipEntries(archive.path)) {
    for (let end = name.indexOf('/'); end > 0; end = name.indexOf('/', end + 1))
      contents.set(name.slice(0, end), FOLDER);
    contents.set(name, isFolder ? FOLDER : { kind: 'file', size, modified, chunks });
  }
  return [...contents].map(([entry, facts]) => archivedFile({ ...archive, entry }, facts));
}

const ARCHIVE_URL = /^(zip|gz):([^!]*)(?:!(.*))?$/i;

/** The name of the archive that a `zip:` or `gz:` URL leads into. */
export const archiveOf = (name: string): string | undefined => ARCHIVE_URL.exec(name)?.[2];

/** Looks up a name from a Kettle file: a path, or a `file:`, `zip:` or `gz:` URL. */
export async function inputFile(name: string): Promise<InputFile> {
  const match = ARCHIVE_URL.exec(name);
  if (!match) return localFile(resolvePath(name));
  const [, scheme, outer, inner = ''] = match;
  const entry = inner.replaceAll('\\', '/').replace(/^\/+|\/+$/g, '');
  const archive: Archive = { scheme: scheme.toLowerCase() as Archive['scheme'], path: resolvePath(outer), entry };
  const packed = localFile(archive.path);
  if (packed.kind !== 'file') return archivedFile(archive, MISSING);
  if (!entry) return archivedFile(archive, FOLDER);
  if (archive.scheme === 'gz') return archivedFile(archive, packed);
  const contents = await archiveContents(archive);
  return contents.find((file) => file.archive?.entry === entry) ?? archivedFile(archive, MISSING);
}

/** Whether this process may use a file in one of the ways of `fs.constants`. */
export function isAccessible(file: InputFile, mode = fs.constants.R_OK): boolean {
  try {
    fs.accessSync(file.archive?.path ?? file.path, mode);
    return true;
  } catch {
    return false;
  }
}

/** The rest of a name after its last dot, unless that is its first character. */
export const extensionOf = ({ baseName }: InputFile): string => path.extname(baseName).slice(1);

export const folderOf = (file: InputFile): string => path.dirname(file.path);

/** The URI as Kettle puts it in a field, where a percent sign is not escaped. */
export const uriOf = ({ url }: InputFile): string => url.replaceAll('%25', '%');

export const rootUrlOf = ({ archive }: InputFile): string =>
  archive ? `${archive.scheme}:${fileUrl(archive.path)}!/` : 'file:///';

export const isHidden = (file: InputFile): boolean => !file.archive && file.baseName.startsWith('.');

export function requireFile(file: InputFile): void {
  if (file.kind === 'missing') throw new Error(`The file ${file.path} does not exist.`);
  if (file.kind === 'folder') throw new Error(`${file.path} is a folder, not a file.`);
}

/** A file's bytes, a part at a time. */
export function readChunks(file: InputFile): Chunks {
  requireFile(file);
  if (file.chunks) return file.chunks();
  return file.archive ? gunzipped(fileChunks(file.archive.path)) : fileChunks(file.path);
}

/** All of some bytes, for formats that cannot be read in parts. */
export async function wholeBytes(chunks: Chunks, tooLarge: string): Promise<Buffer> {
  const parts: Buffer[] = [];
  let length = 0;
  for await (const chunk of chunks) {
    parts.push(chunk);
    if ((length += chunk.length) > constants.MAX_STRING_LENGTH) throw new Error(tooLarge);
  }
  return Buffer.concat(parts, length);
}

export const readWhole = async (file: InputFile): Promise<Buffer> =>
  wholeBytes(readChunks(file), `${file.path} is over 512 MB, which is too large to read whole.`);
