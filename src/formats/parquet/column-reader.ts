import { brotliDecompressSync, gunzipSync } from 'node:zlib';
import type { ColumnMetaData, Compressors, DecodedArray, SchemaTree } from 'hyparquet';
import { parquetHeader, readPage } from 'hyparquet/src/column.js';
import { convert, DEFAULT_PARSERS } from 'hyparquet/src/convert.js';
import { UnsupportedError } from '../../values/errors.js';
import type { Row, Value } from '../../values/value.js';
import { unzstd } from '../../io/streams/zstd.js';
import { INT96_BYTES } from './int96.js';

/** A column is fetched in pieces of this size, or of a page if that is larger. */
const WINDOW_BYTES = 2 << 20;
/** A page's header does not say how long it is. Only its statistics can make it long. */
const MAX_HEADER_BYTES = 256 << 10;

const damaged = (): Error => new Error('A page is damaged.');

const compressors: Compressors = {
  GZIP: (bytes, size) => gunzipSync(bytes, { maxOutputLength: size + 1 }),
  BROTLI: (bytes, size) => brotliDecompressSync(bytes, { maxOutputLength: size + 1 }),
  ZSTD: (bytes, size) => (size ? Buffer.concat([...unzstd(bytes, damaged)]) : new Uint8Array()),
};

export type ReadRange = (start: number, end: number) => Promise<Buffer>;

export interface ColumnPlan {
  root: SchemaTree;
  column: SchemaTree;
  /** Whether its values are text. */
  isText: boolean;
  read: (raw: unknown) => Value;
  /** Its place in a row. */
  index: number;
}

/** Reads one column of one row group, with only one page decoded at a time. */
export class ColumnReader {
  readonly #decoder: Parameters<typeof readPage>[2];
  readonly #end: number;
  /** Where the fetched bytes end in the file. */
  #fetchedTo: number;
  #bytes: Buffer = Buffer.alloc(0);
  #dictionary: DecodedArray | undefined;
  #values: ArrayLike<unknown> = [];
  #at = 0;

  constructor(
    private readonly plan: ColumnPlan,
    { codec, dictionary_page_offset, data_page_offset, total_compressed_size }: ColumnMetaData,
    private readonly readRange: ReadRange,
  ) {
    if (!['UNCOMPRESSED', 'SNAPPY'].includes(codec) && !(codec in compressors))
      throw new UnsupportedError(`The compression ${codec}`);
    this.#fetchedTo = Number(dictionary_page_offset || data_page_offset);
    this.#end = this.#fetchedTo + Number(total_compressed_size);

    // Without its annotations, the library gives the values as they are stored. It would round decimals and times.
    const { name, repetition_type, type = 'BYTE_ARRAY', type_length } = plan.column.element;
    const physical =
      type === 'INT96' ? ({ type: 'FIXED_LEN_BYTE_ARRAY', type_length: INT96_BYTES } as const) : { type, type_length };
    const element = { name, repetition_type, ...physical };
    this.#decoder = {
      pathInSchema: [name],
      type: element.type,
      element,
      schemaPath: [plan.root, { ...plan.column, element }],
      codec,
      compressors,
      parsers: DEFAULT_PARSERS,
      utf8: plan.isText,
    };
  }

  /** The number of values that `fill` can give now. */
  get available(): number {
    return this.#values.length - this.#at;
  }

  /** Decodes pages until there is a value. */
  async load(): Promise<void> {
    while (!this.available) {
      await this.#fetch(MAX_HEADER_BYTES);
      if (!this.#bytes.length) throw new Error(`The column "${this.#decoder.element.name}" has too few values.`);
      const headerReader = this.#reader(0);
      const header = parquetHeader(headerReader);
      const pageEnd = headerReader.offset + header.compressed_page_size;
      await this.#fetch(pageEnd);
      if (!(pageEnd > 0 && pageEnd <= this.#bytes.length)) throw damaged();

      const { data = [] } = readPage(this.#reader(headerReader.offset), header, this.#decoder, this.#dictionary, 0);
      this.#bytes = this.#bytes.subarray(pageEnd);
      this.#at = 0;
      this.#values = header.type === 'DICTIONARY_PAGE' ? [] : data;
      if (header.type === 'DICTIONARY_PAGE') this.#dictionary = convert(data, this.#decoder);
    }
  }

  /** Puts the next values into the rows. */
  fill(rows: Row[]): void {
    const { read, index } = this.plan;
    const values = this.#values;
    const first = this.#at;
    for (let i = 0; i < rows.length; i++) {
      const raw = values[first + i];
      if (raw !== null) rows[i][index] = read(raw);
    }
    this.#at += rows.length;
  }

  #reader(offset: number): { view: DataView; offset: number } {
    return { view: new DataView(this.#bytes.buffer, this.#bytes.byteOffset, this.#bytes.length), offset };
  }

  async #fetch(least: number): Promise<void> {
    const lacking = least - this.#bytes.length;
    const end = Math.min(this.#end, this.#fetchedTo + Math.max(lacking, WINDOW_BYTES));
    if (lacking <= 0 || end <= this.#fetchedTo) return;
    const fetched = await this.readRange(this.#fetchedTo, end);
    this.#bytes = this.#bytes.length ? Buffer.concat([this.#bytes, fetched]) : fetched;
    this.#fetchedTo = end;
  }
}
