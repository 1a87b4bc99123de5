import { messageOf } from '../../values/errors.js';
import { bytesOfUnits, type StoredColumn, type StoredValue } from '../stored-values.js';
import { typeOf, type AvroType } from './avro-types.js';
import { newContainer, type Codec } from './container.js';

/** A block ends after the record that fills this, as in Avro's own writer. */
const BLOCK_BYTES = 64_000;

export interface AvroRecord {
  namespace: string;
  name: string;
  doc: string;
  columns: readonly (StoredColumn & { ifNull: string })[];
}

function avroTypeOf({ kind, precision, scale }: StoredColumn): unknown {
  if (kind === 'decimal') return { logicalType: 'decimal', type: 'bytes', precision, scale };
  if (kind === 'date') return { logicalType: 'date', type: 'int' };
  return kind === 'timestamp' ? { logicalType: 'timestamp-millis', type: 'long' } : kind;
}

/** A default is text, so only a string that cannot be null has it in the schema. */
function schemaOf({ namespace, name, doc, columns }: AvroRecord): unknown {
  const fields = columns.map((column) => ({
    name: column.path,
    type: column.isNullable ? ['null', avroTypeOf(column)] : avroTypeOf(column),
    default: (column.kind === 'string' && !column.isNullable && column.ifNull) || undefined,
  }));
  return { namespace, type: 'record', name, doc: doc || undefined, fields };
}

/** Turns rows into the bytes of a container file. */
export class AvroEncoder {
  readonly schema: unknown;
  readonly #type: AvroType;
  readonly #container: ReturnType<typeof newContainer>;
  readonly #whole: Buffer[];
  #records: Buffer[] = [];
  #recordBytes = 0;

  constructor(
    private readonly record: AvroRecord,
    codec: Codec,
  ) {
    this.schema = schemaOf(record);
    try {
      this.#type = typeOf(this.schema, false);
    } catch (error) {
      throw new Error(`The Avro schema is not valid: ${messageOf(error)}.`, { cause: error });
    }
    this.#container = newContainer(JSON.stringify(this.schema), codec);
    this.#whole = [this.#container.header];
  }

  /** Takes a value for each column. */
  add(row: readonly StoredValue[]): void {
    const values: Record<string, StoredValue> = {};
    for (const [i, { path, kind }] of this.record.columns.entries()) {
      const value = row[i];
      if (value instanceof Uint8Array) values[path] = Buffer.from(value);
      else values[path] = kind === 'decimal' && value !== null ? bytesOfUnits(value as bigint) : value;
    }
    const bytes = this.#type.toBuffer(values);
    this.#records.push(bytes);
    this.#recordBytes += bytes.length;
    if (this.#recordBytes >= BLOCK_BYTES) this.endBlock();
  }

  endBlock(): void {
    if (!this.#records.length) return;
    this.#whole.push(this.#container.block({ count: this.#records.length, bytes: Buffer.concat(this.#records) }));
    this.#records = [];
    this.#recordBytes = 0;
  }

  /** The header and the blocks that have not been taken yet. */
  take(): Buffer {
    return Buffer.concat(this.#whole.splice(0));
  }
}
