export type Chunks = AsyncIterable<Buffer> | Iterable<Buffer>;

/** The bytes from `start` up to, but not including, `end`. */
export interface ByteRange {
  start: number;
  end: number;
}

export const MAX_RECORD_BYTES = 128 << 20;

/** The room before a chunk for the start of a record that began in the previous one. It saves copying the chunk. */
const MARGIN = 2048;
const withMargin = new WeakSet<Buffer>();

/** Makes a chunk of up to `size` bytes. `fill` writes them into the memory at an offset, and gives their number. */
export function newChunk(size: number, fill: (memory: Buffer, offset: number) => number): Buffer {
  const memory = Buffer.allocUnsafeSlow(MARGIN + size);
  const chunk = memory.subarray(MARGIN, MARGIN + fill(memory, MARGIN));
  withMargin.add(chunk);
  return chunk;
}

function joined(parts: Buffer[]): Buffer {
  const [first, second] = parts;
  if (parts.length === 1) return first;
  if (parts.length > 2 || first.length > MARGIN || !withMargin.delete(second)) return Buffer.concat(parts);
  const bytes = Buffer.from(second.buffer, MARGIN - first.length, first.length + second.length);
  bytes.set(first);
  return bytes;
}

/** Cuts a stream into chunks of whole records. `wholeLength` tells how many of the given bytes are whole records. */
export async function* recordChunks(
  chunks: Chunks,
  wholeLength: (bytes: Buffer) => number,
  tooLong = `A line or record is over ${MAX_RECORD_BYTES >> 20} MB. Is an enclosure left open?`,
  maxBytes = MAX_RECORD_BYTES,
): AsyncGenerator<Buffer> {
  let held: Buffer[] = [];
  let heldLength = 0;
  let scannedLength = 0;
  for await (const chunk of chunks) {
    held.push(chunk);
    heldLength += chunk.length;
    // A long record is scanned again only each time it has doubled.
    if (heldLength < 2 * scannedLength && heldLength <= maxBytes) continue;
    const bytes = joined(held);
    const cut = wholeLength(bytes);
    held = cut < bytes.length ? [bytes.subarray(cut)] : [];
    heldLength = bytes.length - cut;
    scannedLength = cut ? 0 : heldLength;
    if (heldLength > maxBytes) throw new Error(tooLong);
    if (cut) yield bytes.subarray(0, cut);
  }
  if (heldLength) yield Buffer.concat(held);
}
