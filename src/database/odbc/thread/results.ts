import { ByteWriter } from '../../../values/byte-writer.js';
import { writeCell } from '../../encoding/cells.js';
import { NativeMemory, Return } from '../api.js';
import { LENGTH_BYTES, type Slot } from '../parameters.js';
import { columnOf, Form, formOf, NULL_DATA, Sql, type DriverColumn, type ReadingRules } from '../types.js';
import { wideText, type Driver } from './driver.js';
import type { DriverStatement } from './statement.js';

const UNSIGNED = 8;
const TYPE_NAME = 14;
const ROW_BIND_TYPE = 5;
const ROW_STATUS = 25;
const ROWS_FETCHED = 26;
const ROW_ARRAY_SIZE = 27;
const ROW_ERROR = 5;
const UNBIND = 2;
const [ZERO, TRUE, FALSE] = Buffer.from('0tf');
const NAME_BYTES = 2048;
const PART_BYTES = 1 << 15;
const CHUNK_BYTES = 1 << 16;
const BLOCK_BYTES = 1 << 19;
const MAX_BLOCK_ROWS = 500;
/** The room for a number or a time in a block. A value that does not fit its room is fetched again. */
const NUMBER_BYTES = 64;
const MAX_BOUND_CHARACTERS = 500;
/** Below this, a cell's length is its first byte. */
const SHORT_CELL = 251;

const terminatorBytes: Partial<Record<Form, number>> = { [Form.Narrow]: 1, [Form.Wide]: 2 };

/** The bytes of a value that fit in a buffer. */
const roomIn = (bytes: number, form: Form): number => bytes - (terminatorBytes[form] ?? 0);

/** Writes a short value that is all ASCII, which most are. Otherwise it gives false. */
function writeAscii(bytes: Buffer, start: number, length: number, step: number, out: ByteWriter): boolean {
  const count = length / step;
  if (count >= SHORT_CELL) return false;
  const target = out.reserve(count + 1);
  let at = out.length;
  let bits = 0;
  target[at++] = count;
  for (let from = start; from < start + length; from += step) {
    bits |= target[at++] = bytes[from];
    if (step === 2 && bytes[from + 1]) return false;
  }
  if (bits < 128) out.length = at;
  return bits < 128;
}

function writeValue(bytes: Buffer, start: number, length: number, form: Form, out: ByteWriter): void {
  if (length === NULL_DATA) writeCell(null, out);
  else if (form === Form.Double) writeCell(String(bytes.readDoubleLE(start)), out);
  else if (form === Form.Bit) writeCell(String(bytes[start]), out);
  else if (!writeAscii(bytes, start, length, form === Form.Wide ? 2 : 1, out))
    writeCell(
      form === Form.Wide ? bytes.toString('utf16le', start, start + length) : bytes.subarray(start, start + length),
      out,
    );
}

/** The values that a call has put into its parameters, as one row. */
export function outputRow(slots: readonly Slot[], bytes: Buffer): Buffer {
  const out = new ByteWriter();
  for (const { offset, form, bytes: room } of slots) {
    const length = bytes.readInt32LE(offset);
    if (length < NULL_DATA || length > roomIn(room, form)) throw new Error('An output of the call is too long.');
    writeValue(bytes, offset + LENGTH_BYTES, length, form, out);
  }
  return out.take();
}

/** Reads results into chunks of packed rows. */
export class ResultReader {
  rules: ReadingRules = {};
  readonly #out = new ByteWriter();
  readonly #block = new NativeMemory();
  readonly #part = Buffer.alloc(PART_BYTES);
  readonly #length = new Int32Array(2);

  constructor(
    private readonly driver: Driver,
    private readonly send: (chunk: Buffer) => void,
  ) {}

  describe(statement: DriverStatement): DriverColumn[] {
    const { api } = this.driver;
    const { handle } = statement;
    const count = new Int16Array(1);
    statement.check(api.SQLNumResultCols(handle, count));
    return Array.from({ length: count[0] }, (_, index) => {
      const [name, typeName] = [0, 1].map(() => Buffer.alloc(NAME_BYTES));
      const [length, code, scale, nullable] = [0, 1, 2, 3].map(() => new Int16Array(1));
      const [size, isUnsigned] = [0, 1].map(() => new BigInt64Array(1));
      const number = index + 1;
      statement.check(api.SQLDescribeColW(handle, number, name, NAME_BYTES / 2, length, code, size, scale, nullable));
      api.SQLColAttributeW(handle, number, UNSIGNED, null, 0, length, isUnsigned);
      api.SQLColAttributeW(handle, number, TYPE_NAME, typeName, NAME_BYTES, length, null);
      const sizes = { size: Number(size[0]), scale: scale[0], isUnsigned: !!isUnsigned[0] };
      return { name: wideText(name), code: code[0], typeName: wideText(typeName), ...sizes };
    });
  }

  /** Gives the number of rows. `wanted` are the indexes of the columns, if not all are. */
  read(statement: DriverStatement, columns: DriverColumn[], limit: number, wanted?: number[]): number {
    const out = this.#out;
    out.length = 0;
    const count =
      this.rules.usesBlocks && !wanted && limit > 2
        ? this.#readBlocks(statement, columns, limit)
        : this.#readRows(statement, columns, limit, wanted ?? [...columns.keys()]);
    if (out.length) this.send(out.take());
    return count;
  }

  free(): void {
    this.#block.free();
  }

  #isRewritten({ code }: DriverColumn): boolean {
    return (code === Sql.Guid || code === Sql.Bit) && !!this.rules.rewritesValues;
  }

  /** Gives the UUID or boolean that was written last, from `start`, the text that the server sent. */
  #restore(start: number): void {
    const { bytes, length } = this.#out;
    if (bytes[start] === 1) bytes[start + 1] = bytes[start + 1] === ZERO ? FALSE : TRUE;
    // Digits and dashes have this bit already.
    else for (let at = start + 1; at < length; at++) bytes[at] |= 32;
  }

  #endRow(): void {
    if (this.#out.length >= CHUNK_BYTES) this.send(this.#out.take());
  }

  #readRows(statement: DriverStatement, columns: DriverColumn[], limit: number, wanted: number[]): number {
    const forms = columns.map(({ code }) => formOf(code, this.rules.isUtf8));
    let count = 0;
    for (; count < limit && statement.check(this.driver.api.SQLFetch(statement.handle)) !== Return.NoData; count++) {
      for (const index of wanted) {
        const start = this.#out.length;
        this.#readValue(statement, index, forms[index]);
        if (this.#isRewritten(columns[index])) this.#restore(start);
      }
      this.#endRow();
    }
    return count;
  }

  /** Reads a value of the current row, part by part. */
  #readValue(statement: DriverStatement, index: number, form: Form): void {
    const room = roomIn(PART_BYTES, form);
    const parts: Buffer[] = [];
    for (;;) {
      statement.check(
        this.driver.api.SQLGetData(statement.handle, index + 1, form, this.#part, PART_BYTES, this.#length),
      );
      const [length] = this.#length;
      const isLast = length >= NULL_DATA && length <= room;
      if (isLast && !parts.length) return writeValue(this.#part, 0, length, form, this.#out);
      parts.push(Buffer.from(this.#part.subarray(0, isLast ? length : room)));
      if (isLast) break;
    }
    const whole = Buffer.concat(parts);
    writeValue(whole, 0, whole.length, form, this.#out);
  }

  #readBlocks(statement: DriverStatement, columns: DriverColumn[], limit: number): number {
    const { api } = this.driver;
    const { handle } = statement;
    const set = (attribute: number, value: number | bigint): unknown =>
      statement.check(api.SQLSetStmtAttrW(handle, attribute, value, 0));
    let rowBytes = 0;
    const cells = columns.map((column) => {
      const form = formOf(column.code, this.rules.isUtf8);
      const cell = { form, offset: rowBytes, bytes: boundBytes(column), isRewritten: this.#isRewritten(column) };
      rowBytes += LENGTH_BYTES + cell.bytes;
      return cell;
    });
    const size = Math.min(MAX_BLOCK_ROWS, Math.ceil(BLOCK_BYTES / rowBytes), limit);
    const fetchedAt = size * rowBytes;
    const statusesAt = fetchedAt + 8;
    this.#block.reserve(statusesAt + 2 * size);
    const { address, bytes } = this.#block;
    let count = 0;
    try {
      set(ROW_BIND_TYPE, rowBytes);
      set(ROW_ARRAY_SIZE, size);
      set(ROWS_FETCHED, address + BigInt(fetchedAt));
      set(ROW_STATUS, address + BigInt(statusesAt));
      cells.forEach(({ form, offset, bytes: room }, index) => {
        const length = address + BigInt(offset);
        statement.check(api.SQLBindCol(handle, index + 1, form, length + BigInt(LENGTH_BYTES), room, length));
      });
      while (count < limit && statement.check(api.SQLFetch(handle)) !== Return.NoData) {
        const fetched = Math.min(bytes.readInt32LE(fetchedAt), limit - count);
        for (let row = 0; row < fetched; row++)
          if (bytes.readUInt16LE(statusesAt + 2 * row) === ROW_ERROR) throw this.driver.errorOf(handle);
        for (let row = 0; row < fetched; row++) this.#readBoundRow(statement, cells, row, row * rowBytes);
        count += fetched;
      }
    } finally {
      api.SQLFreeStmt(handle, UNBIND);
      for (const attribute of [ROW_BIND_TYPE, ROWS_FETCHED, ROW_STATUS]) api.SQLSetStmtAttrW(handle, attribute, 0, 0);
      api.SQLSetStmtAttrW(handle, ROW_ARRAY_SIZE, 1, 0);
    }
    return count;
  }

  #readBoundRow(statement: DriverStatement, cells: Cell[], row: number, start: number): void {
    const { bytes } = this.#block;
    for (let index = 0; index < cells.length; index++) {
      const { form, offset, bytes: room, isRewritten } = cells[index];
      const cellStart = this.#out.length;
      const length = bytes.readInt32LE(start + offset);
      if (length >= NULL_DATA && length <= roomIn(room, form)) {
        writeValue(bytes, start + offset + LENGTH_BYTES, length, form, this.#out);
      } else {
        statement.check(this.driver.api.SQLSetPos(statement.handle, row + 1, 0, 0));
        this.#readValue(statement, index, form);
      }
      if (isRewritten) this.#restore(cellStart);
    }
    this.#endRow();
  }
}

type Cell = Pick<Slot, 'form' | 'offset' | 'bytes'> & { isRewritten: boolean };

function boundBytes(column: DriverColumn): number {
  const { type, size } = columnOf(column);
  if (type !== 'text' && type !== 'binary' && type !== 'other') return NUMBER_BYTES;
  return size > 0 && size < MAX_BOUND_CHARACTERS ? 8 * Math.ceil((size + 1) / 2) : 4 * MAX_BOUND_CHARACTERS;
}
