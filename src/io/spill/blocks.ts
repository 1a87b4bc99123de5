import type { ByteWriter } from '../../values/byte-writer.js';
import type { Claim } from './budget.js';
import type { Extent } from './spill-file.js';

/** A run of bytes that is either in memory or in the spill file of its claim. */
export type Block = Buffer | Extent;

/** Stores the writer's bytes, in memory if the budget allows, and empties the writer. */
export function keepBlock(written: ByteWriter, claim: Claim): Block {
  if (claim.take(written.length)) return written.take();
  const extent = claim.file.append(written.bytes.subarray(0, written.length));
  written.length = 0;
  return extent;
}

export const readBlock = (block: Block, claim: Claim): Buffer => ('position' in block ? claim.file.read(block) : block);

/** Reads a block for the last time, and returns its memory to the budget. */
export function takeBlock(block: Block, claim: Claim): Buffer {
  if (!('position' in block)) claim.giveBack(block.length);
  return readBlock(block, claim);
}
