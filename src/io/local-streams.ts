// Local files that stay open, for code that cannot wait: log files and users' scripts.
import fs from 'node:fs';

/** Writes straight into a file, with no draft and no buffer. */
export class LocalWriter {
  #descriptor: number | undefined;

  constructor(file: string, { append = false } = {}) {
    this.#descriptor = fs.openSync(file, append ? 'a' : 'w');
  }

  write(content: string | NodeJS.ArrayBufferView): void {
    if (this.#descriptor === undefined) throw new Error('The file has been closed.');
    fs.writeFileSync(this.#descriptor, content);
  }

  /** Later calls are ignored. */
  close(): void {
    if (this.#descriptor !== undefined) fs.closeSync(this.#descriptor);
    this.#descriptor = undefined;
  }
}
