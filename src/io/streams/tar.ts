// Lists a tar file by seeking from header to header. It knows the POSIX, pax and GNU forms.
import { localFileChunks, localFileSize } from '../local-files.js';
import type { ArchiveEntry } from './archive.js';

const BLOCK = 512;
const MAX_EXTENSION_BYTES = 1 << 20;

const textAt = (bytes: Buffer, start: number, length: number): string =>
  bytes.toString('utf8', start, start + length).split('\0')[0];

/** A number is octal text, or binary where its first bit is set. */
function numberAt(header: Buffer, start: number, length: number): number {
  if (header[start] & 0x80) return header.readUIntBE(start + length - 6, 6);
  return parseInt(textAt(header, start, length).trim() || '0', 8);
}

/** The checksum counts its own place as spaces. */
const isIntact = (header: Buffer): boolean =>
  header.reduce((sum, byte, at) => sum + (at >= 148 && at < 156 ? 32 : byte), 0) === numberAt(header, 148, 8);

function nameIn(header: Buffer): string {
  const prefix = textAt(header, 257, 6) === 'ustar' ? textAt(header, 345, 155) : '';
  return (prefix && `${prefix}/`) + textAt(header, 0, 100);
}

/** Each pax record is "LENGTH key=value" and a line end, where the length counts all of that. */
function paxRecords(bytes: Buffer): Record<string, string> {
  const records: Record<string, string> = {};
  for (let at = 0, length; (length = parseInt(textAt(bytes, at, 20))) > 0; at += length) {
    const [, key, value] = /^\d+ ([^=]*)=(.*)\n$/s.exec(bytes.toString('utf8', at, at + length)) ?? [];
    if (key) records[key] = value;
  }
  return records;
}

/** The files and folders of a local tar file. Symbolic links and devices are left out. `shownName` is for errors. */
export function* tarEntries(file: string, shownName: string): Generator<ArchiveEntry> {
  const fileSize = localFileSize(file);
  const read = (start: number, size: number): Buffer =>
    Buffer.concat([...localFileChunks(file, { start, end: start + size })]);
  const damaged = (): Error => new Error(`${shownName} is damaged, or is not a tar file.`);
  const files = new Map<string, ArchiveEntry>();
  /** What the headers so far have said of the next entry. */
  let extended: Record<string, string | undefined> = {};

  for (let at = 0; at < fileSize;) {
    const header = read(at, BLOCK);
    if (header.every((byte) => byte === 0)) return;
    if (header.length < BLOCK || !isIntact(header)) throw damaged();
    const type = textAt(header, 156, 1) || '0';
    const isExtension = 'xgLK'.includes(type);
    const size = Number((isExtension ? undefined : extended.size) ?? numberAt(header, 124, 12));
    const start = at + BLOCK;
    if (!(size >= 0 && start + size <= fileSize) || (isExtension && size > MAX_EXTENSION_BYTES)) throw damaged();
    at = start + Math.ceil(size / BLOCK) * BLOCK;

    if (type === 'x') Object.assign(extended, paxRecords(read(start, size)));
    if (type === 'L') extended.path = textAt(read(start, size), 0, size);
    if (type === 'K') extended.linkpath = textAt(read(start, size), 0, size);
    if (isExtension) continue;

    const stored = extended.path ?? nameIn(header);
    if (type === 'S' || Object.keys(extended).some((key) => key.startsWith('GNU.sparse')))
      throw new Error(`${stored} in ${shownName} is a sparse file, which cannot be read.`);
    const name = plainPath(stored, shownName);
    const isFolder = type === '5' || stored.endsWith('/');
    const modified = Math.floor(1000 * Number(extended.mtime ?? numberAt(header, 136, 12)));
    const chunks = (): Generator<Buffer> => localFileChunks(file, { start, end: start + size });
    const linked = type === '1' && files.get(plainPath(extended.linkpath ?? textAt(header, 157, 100), shownName));
    extended = {};

    if (linked) yield { ...linked, name };
    else if (name && '057'.includes(type)) {
      const entry = { name, isFolder, size, modified, chunks };
      files.set(name, entry);
      yield entry;
    }
  }
}

function plainPath(stored: string, archive: string): string {
  const parts = stored.split(/[/\\]/).filter((part) => part !== '' && part !== '.');
  if (parts.includes('..')) throw new Error(`${stored} in ${archive} leads out of the archive.`);
  return parts.join('/');
}
