import { gzipSync } from 'node:zlib';
import { ByteWriter, ParquetWriter } from 'hyparquet-writer';
import type { Sink } from '../../io/streams/sink.js';
import type { StoredColumn, StoredKind, StoredValue } from '../stored-values.js';
import { INT96_BYTES, int96Of } from './int96.js';

/** A row group is held in memory as values, which take several times their stored size. */
const MAX_GROUP_BYTES = 32 << 20;
const MAX_GROUP_VALUES = 500_000;
const BYTES_OF_A_NUMBER = 8;

type SchemaElement = ParquetWriter['schema'][number];

export interface ParquetColumn extends StoredColumn {
  /** The physical type, where it is not the usual one of the kind. */
  type?: 'INT32' | 'INT64' | 'INT96';
}

export interface ParquetOptions {
  codec: 'UNCOMPRESSED' | 'SNAPPY' | 'GZIP';
  usesDictionary: boolean;
  /** These sizes are in bytes. 0 stands for the usual one. */
  groupSize: number;
  pageSize: number;
  dictionarySize: number;
}

const elements: Record<StoredKind, Omit<SchemaElement, 'name'>> = {
  boolean: { type: 'BOOLEAN' },
  int: { type: 'INT32' },
  long: { type: 'INT64', converted_type: 'INT_64' },
  float: { type: 'FLOAT' },
  double: { type: 'DOUBLE' },
  bytes: { type: 'BYTE_ARRAY' },
  string: { type: 'BYTE_ARRAY', converted_type: 'UTF8' },
  decimal: { type: 'BYTE_ARRAY', converted_type: 'DECIMAL' },
  date: { type: 'INT32', converted_type: 'DATE' },
  timestamp: { type: 'INT64', converted_type: 'TIMESTAMP_MILLIS' },
};

/** The library would give each text an ArrayBuffer of its own, where Buffers share theirs. */
const storers: Partial<Record<StoredKind, (value: never) => StoredValue>> = {
  long: BigInt,
  timestamp: BigInt,
  string: (text: string) => Buffer.from(text),
};

/** The library lacks INT96, whose pages are the same as those of twelve fixed bytes. `finish` gives it its own type. */
function elementOf({ path, kind, type, precision, scale, isNullable }: ParquetColumn): SchemaElement {
  const named = { name: path, repetition_type: isNullable ? 'OPTIONAL' : 'REQUIRED' } as const;
  if (type === 'INT96') return { ...named, type: 'FIXED_LEN_BYTE_ARRAY', type_length: INT96_BYTES };
  return { ...named, ...elements[kind], ...(type && { type }), ...(kind === 'decimal' && { precision, scale }) };
}

/** Writes a file, a row group at a time. */
export class ParquetFile {
  readonly #bytes = new ByteWriter();
  readonly #writer: ParquetWriter;
  #values: StoredValue[][];
  #heldBytes = 0;

  constructor(
    private readonly sink: Sink,
    private readonly columns: readonly ParquetColumn[],
    private readonly options: ParquetOptions,
  ) {
    this.#writer = new ParquetWriter({
      writer: this.#bytes,
      schema: [{ name: 'parquet-schema', num_children: columns.length }, ...columns.map(elementOf)],
      codec: options.codec,
      compressors: { GZIP: (bytes) => gzipSync(bytes) },
    });
    this.#values = columns.map(() => []);
  }

  get isGroupFull(): boolean {
    const maxBytes = Math.min(this.options.groupSize || Infinity, MAX_GROUP_BYTES);
    return this.#heldBytes >= maxBytes || this.#values[0].length * this.columns.length >= MAX_GROUP_VALUES;
  }

  /** Makes the function that adds a row. `given` has a reader for each column. */
  adder<Row>(given: readonly ((row: Row) => StoredValue)[]): (row: Row) => void {
    const readers = given.map((read, i) => {
      const { kind, type } = this.columns[i];
      const store = type === 'INT96' ? int96Of : storers[kind];
      if (!store) return read;
      return (row: Row) => {
        const value = read(row);
        return value === null ? null : store(value as never);
      };
    });
    return (row) => {
      for (let i = 0; i < readers.length; i++) {
        const value = readers[i](row);
        this.#values[i].push(value);
        this.#heldBytes += typeof value === 'string' || value instanceof Uint8Array ? value.length : BYTES_OF_A_NUMBER;
      }
    };
  }

  async writeGroup(): Promise<void> {
    const { usesDictionary, pageSize, dictionarySize } = this.options;
    const columnData = this.columns.map(({ path, type }, i) => ({
      name: path,
      data: this.#values[i],
      encoding: usesDictionary ? undefined : ('PLAIN' as const),
      statistics: type !== 'INT96',
    }));
    this.#values = this.columns.map(() => []);
    this.#heldBytes = 0;
    await this.#writer.write({
      columnData,
      rowGroupSize: MAX_GROUP_VALUES,
      pageSize: pageSize || undefined,
      dictionarySize: dictionarySize || undefined,
    });
    await this.#drain();
  }

  /** Writes the last rows and the metadata. */
  async finish(): Promise<void> {
    await this.writeGroup();
    const { schema, row_groups } = this.#writer;
    for (const [i, { type }] of this.columns.entries()) {
      if (type !== 'INT96') continue;
      schema[i + 1] = { ...schema[i + 1], type, type_length: undefined };
      for (const { columns } of row_groups) Object.assign(columns[i].meta_data ?? {}, { type });
    }
    await this.#writer.finish();
    await this.#drain();
  }

  async #drain(): Promise<void> {
    await this.sink.write(this.#bytes.getBytes());
    this.#bytes.index = 0;
  }
}
