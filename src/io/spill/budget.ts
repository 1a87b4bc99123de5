import { tuning } from '../tuning.js';
import { SpillFile } from './spill-file.js';

/** The bytes that all collections on this thread hold in memory. */
let heldBytes = 0;

/** A collection always gets this share of the budget, whatever the others hold, so that small ones do not spill. */
const MIN_SHARE = 1 / 32;

/** One collection's part of the memory budget, and the file for what does not fit. */
export class Claim {
  readonly limit = tuning.memoryBytes;
  #bytes = 0;
  #file: SpillFile | undefined;

  constructor(private readonly folder: () => string | undefined) {}

  get file(): SpillFile {
    return (this.#file ??= new SpillFile(this.folder()));
  }

  /** Reserves memory. Gives false if the budget has no room for it. */
  take(bytes: number): boolean {
    if (heldBytes + bytes > this.limit && this.#bytes + bytes > this.limit * MIN_SHARE) return false;
    this.#bytes += bytes;
    heldBytes += bytes;
    return true;
  }

  giveBack(bytes: number): void {
    this.#bytes -= bytes;
    heldBytes -= bytes;
  }

  /** Returns all its memory and drops its file. The claim can then be used again. */
  release(): void {
    this.giveBack(this.#bytes);
    this.#file?.close();
    this.#file = undefined;
  }
}

/** The claims of the collections that belong together, such as those of one step. Closing it releases them all. */
export class Storage {
  readonly #claims: Claim[] = [];

  /** `folder` is called only when something spills. The default is the temporary folder. */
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
