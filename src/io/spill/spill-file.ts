import { closeSync, openSync, readSync, unlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { ByteWriter } from '../../values/byte-writer.js';
import type { Row } from '../../values/value.js';
import { temporaryFolder, uniqueSuffix } from '../process/temporary.js';
import { cannotWrite } from '../streams/write-error.js';
import { RowReader, writeRow } from './row-codec.js';

/** The place of a run of bytes in a spill file. */
export interface Extent {
  position: number;
  length: number;
}

const encoded = new ByteWriter();

/** A private temporary file. It has no name once it is open, so not even `kill -9` leaves it behind. */
export class SpillFile {
  readonly #descriptor: number;
  readonly #what: string;
  #size = 0;

  constructor(folder = temporaryFolder()) {
    const file = path.join(folder, `samovar-${uniqueSuffix()}.spill`);
    this.#what = `a temporary file in ${folder}`;
    try {
      this.#descriptor = openSync(file, 'wx+', 0o600);
    } catch (error) {
      throw cannotWrite(this.#what, error);
    }
    unlinkSync(file);
  }

  append(bytes: Uint8Array): Extent {
    try {
      writeFileSync(this.#descriptor, bytes);
    } catch (error) {
      throw cannotWrite(this.#what, error);
    }
    this.#size += bytes.length;
    return { position: this.#size - bytes.length, length: bytes.length };
  }

  read({ position, length }: Extent): Buffer {
    const bytes = Buffer.allocUnsafe(length);
    readSync(this.#descriptor, bytes, 0, length, position);
    return bytes;
  }

  appendRows(rows: readonly Row[]): Extent {
    encoded.length = 0;
    for (const row of rows) writeRow(row, encoded);
    return this.append(encoded.bytes.subarray(0, encoded.length));
  }

  readRows(extent: Extent): Row[] {
    return new RowReader(this.read(extent), { slicesText: true }).rows();
  }

  close(): void {
    closeSync(this.#descriptor);
  }
}
