import { closeSync, openSync, readSync, unlinkSync, writeFileSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { messageOf } from '../../values/errors.js';
import { ByteWriter } from '../../values/byte-writer.js';
import { platform } from '../../values/platform.js';
import type { Row } from '../../values/value.js';
import { RowReader, writeRow } from './row-codec.js';

export const temporaryFolder = (): string => platform.property('java.io.tmpdir') || os.tmpdir();

/** A part of a file name that no other run will pick. */
export const uniqueSuffix = (): string => `${process.pid}-${Math.random().toString(36).slice(2, 10)}`;

/** The system's message names no file, or a draft that the user has never heard of. */
export function cannotWrite(what: string, error: unknown): Error {
  if (error instanceof Error && error.name === 'AbortError') return error;
  const cause = messageOf(error).replace(/, (write|close|open|rename)\b.*/s, '');
  return new Error(`Could not write to ${what}: ${cause}`, { cause: error });
}

/** Where some bytes lie in a spill file. */
export interface Extent {
  position: number;
  length: number;
}

const encoded = new ByteWriter();

/** Private scratch space on disk. It has no name once it is open, so not even `kill -9` leaves it behind. */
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
    return new RowReader(this.read(extent)).rows();
  }

  close(): void {
    closeSync(this.#descriptor);
  }
}
