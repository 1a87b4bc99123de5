import { defineStep, flag, integer, path, readsFile, required } from '../../sdk/index.js';
import { gunzipped } from '../../io/archive.js';
import { readChunks, type InputFile } from '../../io/input-file.js';
import { MAX_RECORD_BYTES } from '../../io/pieces.js';
import { FileError, messageOf, UnsupportedError } from '../../values/errors.js';
import { addReadFile } from '../shared/input-files.js';
import { readLayout, rowReader } from '../../formats/cube/cube-format.js';
import { existingFile } from '../shared/text/file-source.js';
import { DataReader, OutOfBytes } from '../../formats/cube/java-data.js';

/** Reads one item after another from a gzipped file. */
class ItemReader {
  readonly chunks: AsyncGenerator<Buffer>;
  #data = new DataReader(Buffer.alloc(0));

  constructor(private readonly file: InputFile) {
    this.chunks = gunzipped(readChunks(file));
  }

  /** Up to `count` items; none only at the end of the file. */
  async take<T>(read: (data: DataReader) => T, count: number): Promise<T[]> {
    try {
      for (;;) {
        const items = this.#whole(read, count);
        if (items.length || !(await this.#refill())) return items;
      }
    } catch (error) {
      throw error instanceof UnsupportedError ? error : new FileError({ file: this.file.path }, messageOf(error));
    }
  }

  #whole<T>(read: (data: DataReader) => T, count: number): T[] {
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

  /** At least doubles what is left, so that a long item is not read over and over. */
  async #refill(): Promise<boolean> {
    const rest = this.#data.bytes.subarray(this.#data.at);
    if (rest.length > MAX_RECORD_BYTES) throw new Error(`A row is over ${MAX_RECORD_BYTES >> 20} MB.`);
    const parts = [rest];
    for (let added = 0; added <= rest.length; added += parts[parts.length - 1].length) {
      const next = await this.chunks.next();
      if (next.done) break;
      parts.push(next.value);
    }
    if (parts.length === 1 && rest.length) throw new Error('It ends in the middle of a row.');
    this.#data = new DataReader(Buffer.concat(parts));
    return parts.length > 1;
  }
}

export default defineStep({
  type: 'CubeInput',
  name: 'De-serialize from file',
  kind: 'source',
  summary: 'Reads a file that a Serialize to file step wrote. The file itself defines the fields.',
  differences: ['A file that ends in the middle of a row fails the step.'],
  settings: {
    file: required(path('file/name', { label: 'Filename' })),
    limit: integer('limit', {
      label: 'Limit size',
      default: 0,
      about: 'The most rows to read. With 0, there is no limit.',
    }),
    addsToResult: flag('addfilenameresult', { label: 'Add filename to result' }),
  },
  flow: () => ({ keeps: [] }),
  effects: ({ file }) => [readsFile(file)],
  async start({ settings, step }) {
    const file = await existingFile(settings.file);
    if (settings.addsToResult) addReadFile(step, file);
    const reader = new ItemReader(file);
    step.onClose(() => reader.chunks.return(undefined));
    const [layout] = await reader.take(readLayout, 1);
    if (!layout) throw new FileError({ file: file.path }, 'It is empty.');
    return { reader, layout };
  },
  async check({ settings, fileAt }) {
    if (!fileAt(settings.file, 'cube file')) return;
    const reader = new ItemReader(await existingFile(settings.file));
    await reader.take(readLayout, 1).finally(() => reader.chunks.return(undefined));
  },
  layout: () => undefined,
  create({ settings, started: { reader, layout }, step }) {
    step.announce(layout);
    const readRow = rowReader(layout);
    const limit = settings.limit > 0 ? settings.limit : Infinity;
    return {
      async run() {
        while (step.counters.input < limit) {
          const rows = await reader.take(readRow, Math.min(step.batchRows, limit - step.counters.input));
          if (!rows.length) return;
          step.counters.input += rows.length;
          await step.send(rows);
        }
      },
    };
  },
});
