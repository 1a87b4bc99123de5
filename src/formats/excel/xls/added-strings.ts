import { recordBytes, StringRecordWriter } from './xls-records.js';
import { Spool, type LazyBytes } from './spool.js';

/** A text that first comes after so many others is stored again for each use, so that memory stays flat. */
const REMEMBERED_TEXTS = 100_000;

/** The texts that an edit adds to a workbook's table of shared strings, as CONTINUE records. */
export class AddedStrings {
  count = 0;
  uses = 0;
  /** Whether `texts` will be called. */
  remembersAll = false;
  readonly #indexes = new Map<string, number>();
  readonly #records = new Spool();
  readonly #writer = new StringRecordWriter((record) => {
    this.#records.latest.append(recordBytes([record]));
    this.#records.makeRoom();
  });

  /** Adds a use of a text, and gives its place among the added ones. */
  indexOf(text: string): number {
    this.uses++;
    const known = this.#indexes.get(text);
    if (known !== undefined) return known;
    // A slice would keep all the text that it is from in memory.
    if (this.count < REMEMBERED_TEXTS || this.remembersAll) this.#indexes.set(structuredClone(text), this.count);
    this.#writer.write(text);
    return this.count++;
  }

  texts(): string[] {
    return [...this.#indexes.keys()];
  }

  records(): LazyBytes {
    this.#writer.endRecord();
    return this.#records.range(0, this.#records.length);
  }

  close(): void {
    this.#records.close();
  }
}
