import { constants } from 'node:buffer';
import path from 'node:path';
import type { ByteRange, Chunks } from '../streams/chunks.js';

/** A file or folder of any scheme, as it was when it was looked up. */
export interface InputFile {
  /** The absolute path of a local file, and the URL of any other. */
  path: string;
  url: string;
  /** The URL of the root folder of its file system. */
  rootUrl: string;
  baseName: string;
  kind: 'file' | 'folder' | 'missing';
  /** -1 if a web server does not tell. */
  size: number;
  modified: number;
  /** Changes with the content, where a server says so. */
  version?: string;
  /** Set only for a file on this machine. */
  localPath?: string;
  /** The archive that holds it. */
  archive?: InputFile;
  /** Reads it from the start. Call `readChunks`, which first checks that it is a file. */
  chunks: () => Chunks;
  /** Reads a part of it, where that is possible without reading what comes before. */
  range?: (range: ByteRange) => Chunks;
}

/** The rest of a name after its last dot, unless that dot is its first character. */
export const extensionOf = ({ baseName }: InputFile): string => path.extname(baseName).slice(1);

/** Kettle puts a name into a field with the blanks and `#` of a URL escaped. A web server's URL stays as it was given. */
const asInField = (name: string): string =>
  /^(?!https?:)\w{2,}:/i.test(name) ? name.replace(/[ #]/g, encodeURIComponent) : name;

export const fileNameOf = (file: InputFile): string => asInField(file.path);

export function folderOf(file: InputFile): string {
  const folder = path.dirname(file.path);
  return asInField(`${folder}/` === file.rootUrl ? file.rootUrl : folder);
}

/** The URI as Kettle puts it in a field, where a percent sign is not escaped. */
export const uriOf = ({ url }: InputFile): string => url.replaceAll('%25', '%');

export const isHidden = (file: InputFile): boolean => !file.archive && file.baseName.startsWith('.');

export function requireFile(file: InputFile): void {
  if (file.kind === 'missing') throw new Error(`The file ${file.path} does not exist.`);
  if (file.kind === 'folder') throw new Error(`${file.path} is a folder, not a file.`);
}

/** A file's bytes, a chunk at a time. */
export function readChunks(file: InputFile): Chunks {
  requireFile(file);
  return file.chunks();
}

/** Joins all chunks, for formats that cannot be read in parts. Throws `tooLarge` if they would not fit in a string. */
export async function wholeBytes(chunks: Chunks, tooLarge: string): Promise<Buffer> {
  const parts: Buffer[] = [];
  let length = 0;
  for await (const chunk of chunks) {
    parts.push(chunk);
    length += chunk.length;
    if (length > constants.MAX_STRING_LENGTH) throw new Error(tooLarge);
  }
  return Buffer.concat(parts, length);
}

export const readWhole = async (file: InputFile): Promise<Buffer> =>
  wholeBytes(readChunks(file), `${file.path} is over 512 MB, which is too large to read whole.`);
