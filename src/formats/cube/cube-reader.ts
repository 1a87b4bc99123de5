import { readChunks, type InputFile } from '../../io/file-system/input-file.js';
import { gunzipped } from '../../io/streams/archive.js';
import { MAX_RECORD_BYTES } from '../../io/streams/chunks.js';
import { FileError, messageOf, UnsupportedError } from '../../values/errors.js';
import { DataReader, OutOfBytes } from './java-data.js';

/** Reads the items of a cube file, which are its layout and then its rows. */
export class CubeReader {
  readonly #chunks: AsyncGenerator<Buffer>;
  #data = new DataReader(Buffer.alloc(0));

  constructor(private readonly file: InputFile) {
    this.#chunks = gunzipped(readChunks(file));
  }

  /** Reads up to `count` items. It returns none only at the end of the file. */
  async take<T>(read: (data: DataReader) => T, count: number): Promise<T[]> {
    try {
      for (;;) {
        const items = this.#takeComplete(read, count);
        if (items.length || !(await this.#refill())) return items;
      }
    } catch (error) {
      throw error instanceof UnsupportedError ? error : new FileError({ file: this.file.path }, messageOf(error));
    }
  }

  async close(): Promise<void> {
    await this.#chunks.return(undefined);
  }

  #takeComplete<T>(read: (data: DataReader) => T, count: number): T[] {
    const items: T[] = [];
    const data = this.#data;
    let start = data.at;
    try {
      for (; items.length < count; start = data.at) items.push(read(data));
    } catch (error) {
      if (!(error instanceof OutOfBytes)) throw error;
      data.at = start;
    }
    return items;
  }

  /** Adds more bytes than are left unread, so that a long item is not parsed again many times. */
  async #refill(): Promise<boolean> {
    const rest = this.#data.bytes.subarray(this.#data.at);
    if (rest.length > MAX_RECORD_BYTES) throw new Error(`A row is over ${MAX_RECORD_BYTES >> 20} MB.`);
    const parts = [rest];
    for (let added = 0; added <= rest.length; added += parts[parts.length - 1].length) {
      const next = await this.#chunks.next();
      if (next.done) break;
      parts.push(next.value);
    }
    if (parts.length === 1 && rest.length) throw new Error('It ends in the middle of a row.');
    this.#data = new DataReader(Buffer.concat(parts));
    return parts.length > 1;
  }
}
