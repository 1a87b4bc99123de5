import { pipeline, Readable } from 'node:stream';
import type { Entry, ZipFile } from 'yauzl';
import { zlibModule } from '../../values/checksum.js';
import { platform } from '../../values/platform.js';
import { zoneNamed } from '../../values/zone.js';
import { instantInJavaScript } from '../../values/zoned-date.js';
import { tuning } from '../tuning.js';
import type { Chunks } from './chunks.js';

/** Any archive may expand to this size. `tuning.maxExpansion` limits only those that expand further. */
const FREE_BYTES = 64 << 20;

/** Throws for an archive that expands far more than real data does. */
export function checkExpansion(packedBytes: number, expandedBytes: number): void {
  if (expandedBytes <= FREE_BYTES || expandedBytes <= packedBytes * tuning.maxExpansion) return;
  throw new Error(`It expands to over ${tuning.maxExpansion} times its size. SAMOVAR_MAX_EXPANSION raises that limit.`);
}

export async function* gunzipped(chunks: Chunks): AsyncGenerator<Buffer> {
  const gunzip = zlibModule().createGunzip({ chunkSize: Math.max(64, tuning.chunkBytes) });
  let expanded = 0;
  // A failure at either end reaches the loop, since the pipeline destroys its last stream with it.
  for await (const chunk of pipeline(Readable.from(chunks), gunzip, () => undefined) as AsyncIterable<Buffer>) {
    expanded += chunk.length;
    checkExpansion(gunzip.bytesWritten, expanded);
    yield chunk;
  }
}

export interface ArchiveEntry {
  /** Its path in the archive, with no slash at either end. */
  name: string;
  isFolder: boolean;
  size: number;
  modified: number;
  chunks: () => Chunks;
}

export interface ZipEntry extends ArchiveEntry {
  chunks: () => AsyncGenerator<Buffer>;
}

/** The entries of a zip file, in the order in which they are stored. The source is a local path or the bytes. */
export async function* zipEntries(source: string | Buffer): AsyncGenerator<ZipEntry> {
  const yauzl = await import('yauzl');
  // The file is opened again for each entry, which may be read after the listing has ended.
  const open = (): Promise<ZipFile> =>
    typeof source === 'string' ? yauzl.openPromise(source, { autoClose: false }) : yauzl.fromBufferPromise(source);
  const zip = await open();
  let expanded = 0;
  async function* chunksOf(entry: Entry): AsyncGenerator<Buffer> {
    // The library refuses an entry that is larger than its declared size.
    checkExpansion(zip.fileSize, expanded);
    const reopened = await open();
    try {
      let checksum = 0;
      for await (const chunk of (await reopened.openReadStreamPromise(entry)) as AsyncIterable<Buffer>) {
        checksum = zlibModule().crc32(chunk, checksum);
        yield chunk;
      }
      if (checksum !== entry.crc32) throw new Error(`The archive is damaged: ${entry.fileName} fails its checksum.`);
    } finally {
      reopened.close();
    }
  }
  try {
    for await (const entry of zip.eachEntry()) {
      expanded += entry.uncompressedSize;
      yield {
        name: entry.fileName.replace(/\/$/, ''),
        isFolder: entry.fileName.endsWith('/'),
        size: entry.uncompressedSize,
        modified: modifiedTime(entry),
        chunks: () => chunksOf(entry),
      };
    }
  } finally {
    zip.close();
  }
}

/** The ids of the extra fields, of Unix and of NTFS, that hold an entry's time in UTC. */
const UTC_TIME_FIELDS = [0x5455, 0x000a];

/** Without such a field, the time is local, and the library would read it in the zone of the process. */
function modifiedTime(entry: Entry): number {
  if (!platform.settings.hasOwnZone || entry.extraFields.some(({ id }) => UTC_TIME_FIELDS.includes(id)))
    return entry.getLastModDate().getTime();
  return instantInJavaScript(zoneNamed(), entry.getLastModDate({ timezone: 'UTC' }).getTime());
}
