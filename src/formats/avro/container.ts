// Avro's container file: a header with the schema, and then blocks of records that each end in the header's marker.
import { randomBytes } from 'node:crypto';
import { crc32, deflateRawSync, inflateRawSync } from 'node:zlib';
import snappy from 'snappyjs';
import { MAX_RECORD_BYTES, recordChunks, type Chunks } from '../../io/streams/chunks.js';
import { UnsupportedError } from '../../values/errors.js';
import { loadZstd, unzstd } from '../../io/streams/zstd.js';
import { typeOf, type AvroType } from './avro-types.js';

export const MAGIC = Buffer.from('Obj\x01', 'latin1');
const MARKER_BYTES = 16;
const CHECKSUM_BYTES = 4;

const fixed = (name: string, size: number): unknown => ({ name, type: { name, type: 'fixed', size } });

interface Header {
  meta: Partial<Record<string, Buffer>>;
  marker: Buffer;
}

const headerType = typeOf({
  name: 'Header',
  type: 'record',
  fields: [
    fixed('magic', MAGIC.length),
    { name: 'meta', type: { type: 'map', values: 'bytes' } },
    fixed('marker', MARKER_BYTES),
  ],
});

export interface Block {
  count: number;
  bytes: Buffer;
}

const blockType = typeOf({
  name: 'Block',
  type: 'record',
  fields: [{ name: 'count', type: 'long' }, { name: 'bytes', type: 'bytes' }, fixed('marker', MARKER_BYTES)],
});

const damaged = (): Error => new Error('It is damaged, or its end is missing.');

/** A block of Snappy ends in the checksum of what it holds. */
function unsnappy(packed: Buffer): Buffer {
  const bytes = snappy.uncompress(packed.subarray(0, -CHECKSUM_BYTES), MAX_RECORD_BYTES);
  if (crc32(bytes) !== packed.readUInt32BE(packed.length - CHECKSUM_BYTES)) throw damaged();
  return bytes;
}

function snappied(bytes: Buffer): Buffer {
  const checksum = Buffer.alloc(CHECKSUM_BYTES);
  checksum.writeUInt32BE(crc32(bytes));
  return Buffer.concat([snappy.compress(bytes), checksum]);
}

const decompressors: Partial<Record<string, (packed: Buffer) => Buffer>> = {
  null: (bytes) => bytes,
  deflate: (packed) => inflateRawSync(packed, { maxOutputLength: MAX_RECORD_BYTES }),
  snappy: unsnappy,
  zstandard: (packed) => Buffer.concat([...unzstd(packed, damaged)]),
};

const compressors = {
  null: (bytes: Buffer) => bytes,
  deflate: (bytes: Buffer) => deflateRawSync(bytes),
  snappy: snappied,
};

export type Codec = keyof typeof compressors;

/** The values that follow each other in a stream. `typeAt` gives the type of each, by its number. */
export async function* binaryValues(chunks: Chunks, typeAt: (index: number) => AvroType): AsyncGenerator<unknown[]> {
  let count = 0;
  let values: unknown[] = [];
  function decodeWhole(bytes: Buffer): number {
    let at = 0;
    while (at < bytes.length) {
      const decoded = typeAt(count).decode(bytes, at);
      if (decoded.offset <= at) break;
      values.push(decoded.value);
      count++;
      at = decoded.offset;
    }
    return at;
  }
  const tooLong = `A block or record is over ${MAX_RECORD_BYTES >> 20} MB, or the file is damaged.`;
  for await (const bytes of recordChunks(chunks, decodeWhole, tooLong)) {
    // The last bytes come without having been decoded.
    if (!values.length && decodeWhole(bytes) < bytes.length) throw damaged();
    yield values;
    values = [];
  }
}

/** Each block of a container, unpacked, with the text of the schema that it was written by. */
export async function* blocksOf(chunks: Chunks): AsyncGenerator<Block & { schema: string }> {
  let header: Header | undefined;
  for await (const values of binaryValues(chunks, (index) => (index ? blockType : headerType))) {
    header ??= values.shift() as Header;
    const codec = header.meta['avro.codec']?.toString() ?? 'null';
    const schema = header.meta['avro.schema']?.toString() ?? '';
    const decompress = Object.hasOwn(decompressors, codec) && decompressors[codec];
    if (!decompress) throw new UnsupportedError(`The compression "${codec}"`);
    if (codec === 'zstandard') await loadZstd();
    for (const { count, bytes, marker } of values as (Block & Header)[]) {
      if (!marker.equals(header.marker)) throw damaged();
      yield { count, bytes: decompress(bytes), schema };
    }
  }
}

/** The header of a new container, and the function that makes its blocks. */
export function newContainer(schema: string, codec: Codec): { header: Buffer; block: (block: Block) => Buffer } {
  const marker = randomBytes(MARKER_BYTES);
  const meta = { 'avro.schema': Buffer.from(schema), 'avro.codec': Buffer.from(codec) };
  return {
    header: headerType.toBuffer({ magic: MAGIC, meta, marker }),
    block: ({ count, bytes }) => blockType.toBuffer({ count, bytes: compressors[codec](bytes), marker }),
  };
}
