import { inflateSync } from 'node:zlib';
import { unzstd } from '../../../io/streams/zstd.js';
import { HEADER } from './dump.js';

export { loadZstd } from '../../../io/streams/zstd.js';

/** Decompresses the end of one of MariaDB's events. Its first byte gives the length of the size that follows it. */
export const inflated = (bytes: Buffer): Buffer => inflateSync(bytes.subarray(1 + (bytes[0] & 7)));

const damaged = (): Error => new Error('The binary log has a compressed transaction that cannot be unpacked.');

/** The events of one of MySQL's transaction payloads, which are unpacked a chunk at a time. They have no checksums. */
export function* eventsIn(payload: Buffer, isCompressed: boolean): Generator<Buffer> {
  let held: Uint8Array[] = [];
  let heldBytes = 0;
  let wanted = HEADER.bytes;
  for (const chunk of isCompressed ? unzstd(payload, damaged) : [payload]) {
    held.push(chunk);
    heldBytes += chunk.length;
    if (heldBytes < wanted) continue;
    let rest = Buffer.concat(held);
    for (;;) {
      wanted = rest.length < HEADER.bytes ? HEADER.bytes : rest.readUInt32LE(HEADER.size);
      if (wanted < HEADER.bytes) throw damaged();
      if (rest.length < wanted) break;
      yield rest.subarray(0, wanted);
      rest = rest.subarray(wanted);
    }
    held = [rest];
    heldBytes = rest.length;
  }
  if (heldBytes) throw damaged();
}
