import { tuning } from '../../io/tuning.js';
import { field as newField, type Field } from '../../values/field.js';
import { CALLS_BEFORE_UNROLLING } from '../../values/unroll.js';
import type { Row, Value } from '../../values/value.js';
import { everydayReader, type EverydayColumn, type EverydayReader } from './everyday/reader.js';
import type { RecordScanner } from './record-scanner.js';

/** A field of the rows, and where in a record its text is. */
export interface ReadField {
  /** Its place in a record, or -1 if it has none. */
  column: number;
  /** Its place in a row. */
  place: number;
  field: Field;
  /** Gives its value once the scanner has scanned it, or has found that the record ends before it. */
  read: () => Value;
  /** What `read` gives for an empty text, unless it throws. */
  empty: Value | undefined;
  /** Whether `read` must see even an everyday value. */
  isSpecial?: boolean;
  /** Whether it may be left null. It is still parsed, because a bad value must be an error. */
  isUnneeded: boolean;
  /** If only writers take its value, their format. */
  written: Field | undefined;
}

const isSkipped = ({ field, isUnneeded }: ReadField): boolean =>
  isUnneeded && (field.type === 'String' || field.lazy !== undefined);

function everydayColumn(read: ReadField | undefined): EverydayColumn {
  if (!read) return { field: newField('', 'String'), place: -1, empty: null };
  const { field, place, empty, isSpecial, isUnneeded, written } = read;
  return { field: isSpecial ? undefined : field, place: isUnneeded ? -1 : place, empty, written };
}

function readInto(row: Row, field: ReadField | undefined): void {
  if (!field) return;
  const value = field.read();
  if (!field.isUnneeded) row[field.place] = value;
}

/**
 * Reads records into rows. An everyday value is parsed where it stands, which also finds its end, so its bytes are read
 * only once. Any other is scanned first, and left to its field's `read`.
 */
export class RowReader {
  /** The fields that must be read, in the order of the row. */
  readonly #fields: ReadField[];
  readonly #fieldsByColumn: (ReadField | undefined)[];
  #readEveryday: EverydayReader | undefined;
  readonly #recordsBeforeCompiling = Math.min(CALLS_BEFORE_UNROLLING, tuning.batchRows);
  #records = 0;

  /** Each row starts as a copy of `template`, which has null for each field. */
  constructor(
    private readonly scanner: RecordScanner,
    fields: readonly ReadField[],
    public template: Row,
  ) {
    this.#fields = fields.filter((field) => field.column >= 0 && !isSkipped(field));
    const count = fields.reduce((most, { column }) => Math.max(most, column + 1), 0);
    this.#fieldsByColumn = Array.from({ length: count }, () => undefined);
    for (const field of this.#fields) this.#fieldsByColumn[field.column] = field;
  }

  /** Reads the record that the scanner has begun. If this throws, the scanner has scanned the whole record. */
  read(): Row {
    const readEveryday = this.#readEveryday;
    if (readEveryday && this.scanner.scansByField) {
      try {
        return this.#readInPlace(readEveryday);
      } catch {
        // The error must be that of the first bad field, which need not be in the first bad column.
      }
    }
    return this.#readScanned();
  }

  #readScanned(): Row {
    if (++this.#records === this.#recordsBeforeCompiling && this.scanner.separatorByte >= 0) this.#compile();
    const row = this.template.slice();
    this.scanner.rescan();
    for (const field of this.#fields) readInto(row, field);
    return row;
  }

  #compile(): void {
    this.#readEveryday = everydayReader(this.#fieldsByColumn.map(everydayColumn), this.scanner);
  }

  #readInPlace(readEveryday: EverydayReader): Row {
    const { scanner } = this;
    const fields = this.#fieldsByColumn;
    const row = this.template.slice();
    let index = 0;
    while (index < fields.length && index < scanner.count) {
      index = readEveryday(scanner, index, row);
      if (index === fields.length || index >= scanner.count) break;
      scanner.scanField(index);
      readInto(row, fields[index++]);
    }
    scanner.scanFrom(index);
    while (index < fields.length) readInto(row, fields[index++]);
    return row;
  }
}
