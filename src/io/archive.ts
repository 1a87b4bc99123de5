import { pipeline, Readable } from 'node:stream';
import type { Entry, ZipFile } from 'yauzl';
import { zlibModule } from '../values/checksum.js';
import { tuning } from './tuning.js';

export type Chunks = AsyncIterable<Buffer> | Iterable<Buffer>;

/** Anything may expand to this much; only more is held against `tuning.maxExpansion`. */
const FREE_BYTES = 64 << 20;

/** Stops an archive that expands out of all proportion. */
export function checkExpansion(packedBytes: number, expandedBytes: number): void {
  if (expandedBytes <= FREE_BYTES || expandedBytes <= packedBytes * tuning.maxExpansion) return;
  throw new Error(`It expands to over ${tuning.maxExpansion} times its size. SAMOVAR_MAX_EXPANSION raises that limit.`);
}

export async function* gunzipped(chunks: Chunks): AsyncGenerator<Buffer> {
  const gunzip = zlibModule().createGunzip({ chunkSize: Math.max(64, tuning.pieceBytes) });
  let expanded = 0;
  // A failure at either end reaches the loop, since the pipeline destroys its last stream with it.
  for await (const chunk of pipeline(Readable.from(chunks), gunzip, () => undefined) as AsyncIterable<Buffer>) {
    checkExpansion(gunzip.bytesWritten, (expanded += chunk.length));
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

/** The entries of a zip file, given by its path or its bytes, in the order they are stored. */
export async function* zipEntries(source: string | Buffer): AsyncGenerator<ZipEntry> {
  const { fromBufferPromise, openPromise } = await import('yauzl');
  const open = (): Promise<ZipFile> =>
    typeof source === 'string' ? openPromise(source, { autoClose: false }) : fromBufferPromise(source);
  const zip = await open();
  let expanded = 0;
  async function* chunksOf(entry: Entry): AsyncGenerator<Buffer> {
    // The library holds each entry to its declared size.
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
        modified: entry.getLastModDate().getTime(),
        chunks: () => chunksOf(entry),
      };
    }
  } finally {
    zip.close();
  }
}
