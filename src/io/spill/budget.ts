import { SpillFile } from './spill-file.js';
import { tuning } from '../tuning.js';

/** What all the collections of this process hold in memory. */
let heldBytes = 0;

/** However much the others hold, a collection gets this part of the budget, so that small ones stay off the disk. */
const LEAST_SHARE = 1 / 32;

/** One collection's part of the memory budget, and the file for what does not fit. */
export class Claim {
  readonly limit = tuning.memoryBytes;
  #bytes = 0;
  #file: SpillFile | undefined;

  constructor(private readonly folder: () => string | undefined) {}

  get file(): SpillFile {
    return (this.#file ??= new SpillFile(this.folder()));
  }

  /** Takes some memory if the budget has it. */
  take(bytes: number): boolean {
    if (heldBytes + bytes > this.limit && this.#bytes + bytes > this.limit * LEAST_SHARE) return false;
    this.#bytes += bytes;
    heldBytes += bytes;
    return true;
  }

  giveBack(bytes: number): void {
    this.#bytes -= bytes;
    heldBytes -= bytes;
  }

  /** Gives back all its memory and drops its file. It can be used again. */
  release(): void {
    this.giveBack(this.#bytes);
    this.#file?.close();
    this.#file = undefined;
  }
}

/** Where one owner's collections hold their rows. Closing it frees them all. */
export class Storage {
  readonly #claims: Claim[] = [];

  /** `folder` is asked only when something spills. The default is the temporary folder. */
  constructor(private readonly folder: () => string | undefined = () => undefined) {}

  claim(): Claim {
    const claim = new Claim(this.folder);
    this.#claims.push(claim);
    return claim;
  }

  close(): void {
    for (const claim of this.#claims) claim.release();
  }
}
