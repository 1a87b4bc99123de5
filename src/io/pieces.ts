import { closeSync, openSync, readSync } from 'node:fs';
import { tuning } from './tuning.js';

export const MAX_RECORD_BYTES = 128 << 20;

/** Room before a file's chunk for the record that the last one cut, which spares copying the chunk. */
const MARGIN = 2048;
const withMargin = new WeakSet<Buffer>();

/** A file's bytes, a part at a time. */
export function* fileChunks(path: string): Generator<Buffer> {
  const descriptor = openSync(path, 'r');
  const size = tuning.pieceBytes;
  try {
    for (;;) {
      const memory = Buffer.allocUnsafeSlow(MARGIN + size);
      const chunk = memory.subarray(MARGIN, MARGIN + readSync(descriptor, memory, MARGIN, size, null));
      if (!chunk.length) return;
      withMargin.add(chunk);
      yield chunk;
    }
  } finally {
    closeSync(descriptor);
  }
}

function joined(parts: Buffer[]): Buffer {
  const [first, second] = parts;
  if (parts.length === 1) return first;
  if (parts.length > 2 || first.length > MARGIN || !withMargin.delete(second)) return Buffer.concat(parts);
  const bytes = Buffer.from(second.buffer, MARGIN - first.length, first.length + second.length);
  bytes.set(first);
  return bytes;
}

/** Cuts a stream anew into pieces of whole records. `wholeLength` tells how much of some bytes those take up. */
export async function* wholePieces(
  chunks: AsyncIterable<Buffer> | Iterable<Buffer>,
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
