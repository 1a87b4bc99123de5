import { pipeline, Readable } from 'node:stream';
import type { Entry, ZipFile } from 'yauzl';
import { zlibModule } from '../../values/checksum.js';
import { platform } from '../../values/platform.js';
import { zoneNamed } from '../../values/zone.js';
import { instantInJavaScript } from '../../values/zoned-date.js';
import { readWhole, type InputFile } from '../file-system/input-file.js';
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

export interface ZipEntry {
  /** Its path in the archive, with no slash at either end. */
  name: string;
  isFolder: boolean;
  size: number;
  modified: number;
  chunks: () => AsyncGenerator<Buffer>;
}

/** The function that opens a zip file. It is called again for each entry, which may be read after the listing has ended. */
async function zipOpener(source: InputFile | string | Buffer): Promise<() => Promise<ZipFile>> {
  const yauzl = await import('yauzl');
  if (typeof source === 'string') return () => yauzl.openPromise(source, { autoClose: false });
  if (Buffer.isBuffer(source)) return () => yauzl.fromBufferPromise(source);
  if (source.localPath) return zipOpener(source.localPath);

  const { range, size } = source;
  if (!range) return zipOpener(await readWhole(source));
  const readRange = (start: number, end: number): Readable =>
    Readable.from(range({ start, end }), { objectMode: false });
  class RangeReader extends yauzl.RandomAccessReader {
    override _readStreamForRange = readRange;
  }
  return () => yauzl.fromRandomAccessReaderPromise(new RangeReader(), size, { autoClose: false });
}

/** The entries of a zip file, in the order in which they are stored. The source is a file, a local path or the bytes. */
export async function* zipEntries(source: InputFile | string | Buffer): AsyncGenerator<ZipEntry> {
  const open = await zipOpener(source);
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
