import { Readable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { dateInRunZone } from '../../values/zoned-date.js';
import type { Chunks } from './chunks.js';

/** A file or folder that goes into a zip archive. */
export interface ZipMember {
  name: string;
  isFolder?: boolean;
  modified: number;
  chunks: () => Chunks;
}

/** The bytes of a zip archive. Its members are read one at a time, as the bytes are taken. */
export async function* zipChunks(
  members: Iterable<ZipMember> | AsyncIterable<ZipMember>,
  compressionLevel?: number,
): AsyncGenerator<Buffer> {
  const { ZipFile } = await import('yazl');
  const zip = new ZipFile();
  const output = zip.outputStream as Readable;
  const fail = (error: Error): unknown => output.destroy(error);

  async function add({ name, isFolder, modified, chunks }: ZipMember): Promise<void> {
    const mtime = dateInRunZone(modified);
    if (isFolder) return zip.addEmptyDirectory(name, { mtime });
    const input = Readable.from(chunks(), { objectMode: false });
    const closeInput = (): unknown => input.destroy();
    output.once('close', closeInput);
    zip.addReadStream(input, name, { mtime, compressionLevel });
    await finished(input);
    output.off('close', closeInput);
  }

  async function addAll(): Promise<void> {
    for await (const member of members) await add(member);
    zip.end();
  }

  zip.on('error', fail);
  addAll().catch(fail);
  yield* output as AsyncIterable<Buffer>;
}
