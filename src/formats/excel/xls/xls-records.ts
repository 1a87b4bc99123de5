/** The ids of the records of BIFF, the format of .xls files, by their names in its specification. */
export const id = {
  ARRAY: 0x221,
  BLANK: 0x201,
  BOF: 0x809,
  BOOLERR: 0x205,
  BOOLERR_BIFF2: 0x05,
  BOUNDSHEET: 0x85,
  CODEPAGE: 0x42,
  COLINFO: 0x7d,
  CONTINUE: 0x3c,
  DATEMODE: 0x22,
  DBCELL: 0xd7,
  DIMENSIONS: 0x200,
  DRAWING: 0xec,
  EOF: 0x0a,
  EXTSST: 0xff,
  FILELOCK: 0x195,
  FILEPASS: 0x2f,
  FONT: 0x31,
  FORMAT: 0x41e,
  FORMULA: 0x06,
  FORMULA_BIFF3: 0x206,
  FORMULA_BIFF4: 0x406,
  INDEX: 0x20b,
  INTEGER_BIFF2: 0x02,
  INTERFACEHDR: 0xe1,
  LABEL: 0x204,
  LABELSST: 0xfd,
  LABEL_BIFF2: 0x04,
  MERGEDCELLS: 0xe5,
  MULBLANK: 0xbe,
  MULRK: 0xbd,
  NOTE: 0x1c,
  NUMBER: 0x203,
  NUMBER_BIFF2: 0x03,
  OBJ: 0x5d,
  PASSWORD: 0x13,
  PROTECT: 0x12,
  RK: 0x27e,
  ROW: 0x208,
  RRDHEAD: 0x138,
  RRDINFO: 0x196,
  RSTRING: 0xd6,
  SHRFMLA: 0x4bc,
  SST: 0xfc,
  STRING: 0x207,
  STYLE: 0x293,
  TABID: 0x13d,
  TABLE: 0x236,
  UNCALCED: 0x5e,
  USREXCL: 0x194,
  WINDOW1: 0x3d,
  WINDOW2: 0x23e,
  XF: 0xe0,
  XFCRC: 0x87c,
};

export interface BiffRecord {
  id: number;
  data: Buffer;
}

/** A record starts with its id and the length of its data, in 16 bits each. */
export const RECORD_HEADER_BYTES = 4;
const MAX_DATA_BYTES = 8224;

/** A formula's saved result is a double, unless its last two bytes are this. Then its first byte gives its type. */
export const NOT_A_NUMBER = 0xffff;
export const resultType = { TEXT: 0, BOOLEAN: 1, ERROR: 2, EMPTY_TEXT: 3 };

/** Joins numbers, as 16-bit words, and bytes. */
export const packed = (...parts: (number | Buffer)[]): Buffer =>
  Buffer.concat(parts.map((part) => (typeof part === 'number' ? Buffer.of(part, part >> 8) : part)));

/** Makes a record from 16-bit words and bytes. */
export function record(recordId: number, ...parts: (number | Buffer)[]): BiffRecord {
  return { id: recordId, data: packed(...parts) };
}

export const recordBytes = (records: BiffRecord[]): Buffer =>
  Buffer.concat(records.flatMap(({ id, data }) => [Buffer.of(id, id >> 8, data.length, data.length >> 8), data]));

/** Encodes a text as UTF-16, after the flag that says so. The caller writes the length. */
export const wideText = (text: string): Buffer => Buffer.concat([Buffer.of(1), Buffer.from(text, 'utf16le')]);

/** The kinds of substream, which is a run of records from a BOF record to its EOF record. */
export const substream = { GLOBALS: 5, SHEET: 0x10, CHART: 0x20 };

export const BIFF8_VERSION = 0x600;

export const bofRecord = (kind: number): BiffRecord => record(id.BOF, BIFF8_VERSION, kind, 0xdbb, 0x7cc, 0, 0, 6, 0);

/** The least data that these records must have for the fields that an edit reads or sets. */
const MIN_DATA_BYTES = new Map([
  [id.BLANK, 6],
  [id.BOOLERR, 6],
  [id.BOUNDSHEET, 8],
  [id.COLINFO, 8],
  [id.FORMAT, 2],
  [id.FORMULA, 20],
  [id.LABEL, 6],
  [id.LABELSST, 6],
  [id.MULBLANK, 6],
  [id.MULRK, 6],
  [id.NUMBER, 6],
  [id.RK, 6],
  [id.ROW, 6],
  [id.RSTRING, 6],
  [id.SST, 8],
  [id.WINDOW1, 12],
  [id.XF, 20],
]);

export const damageError = (reason: string, cause?: unknown): Error =>
  new Error(`It is damaged: ${reason}.`, { cause });

/** Returns the record at an offset, after checking that it is whole. */
function recordAt(stream: Buffer, at: number): BiffRecord {
  const start = at + RECORD_HEADER_BYTES;
  const end = start <= stream.length ? start + stream.readUInt16LE(at + 2) : Infinity;
  if (end > stream.length) throw damageError('its records are cut short');

  const recordId = stream.readUInt16LE(at);
  const length = end - start;
  // A record of merged cells has a count, and then 8 bytes for each range.
  const hasPartialRange = recordId === id.MERGEDCELLS && length % 8 > 2;
  if (length < (MIN_DATA_BYTES.get(recordId) ?? 0) || hasPartialRange)
    throw damageError(`a record of type 0x${recordId.toString(16)} is too short`);
  return { id: recordId, data: stream.subarray(start, end) };
}

/** The records of the substream at an offset, including those of its embedded charts. */
export function substreamAt(stream: Buffer, start: number): BiffRecord[] {
  const records: BiffRecord[] = [];
  let at = start;
  let depth = 0;
  do {
    const next = recordAt(stream, at);
    if (next.id === id.FILEPASS) throw new Error('It is encrypted.');
    if (next.id === id.BOF) depth++;
    else if (!depth) throw damageError('the start of the workbook or of a sheet is missing');
    else if (next.id === id.EOF) depth--;
    records.push(next);
    at += RECORD_HEADER_BYTES + next.data.length;
  } while (depth);
  return records;
}

/** Makes the CONTINUE records that add texts to the table of shared strings. */
export class StringRecordWriter {
  #data = Buffer.allocUnsafe(MAX_DATA_BYTES);
  #used = 0;

  constructor(private readonly take: (record: BiffRecord) => void) {}

  write(text: string): void {
    if (this.#used + 3 + text.length * 2 > MAX_DATA_BYTES) this.endRecord();
    this.#used = this.#data.writeUInt16LE(text.length, this.#used);
    // A long text continues in further records, and each of them repeats the flag for UTF-16.
    for (let rest = text; ; this.endRecord()) {
      this.#data[this.#used++] = 1;
      const written = this.#data.write(rest.slice(0, (MAX_DATA_BYTES - this.#used) >> 1), this.#used, 'utf16le');
      this.#used += written;
      rest = rest.slice(written / 2);
      if (!rest) return;
    }
  }

  endRecord(): void {
    if (!this.#used) return;
    this.take({ id: id.CONTINUE, data: this.#data.subarray(0, this.#used) });
    this.#data = Buffer.allocUnsafe(MAX_DATA_BYTES);
    this.#used = 0;
  }
}

export function sharedStringRecords(texts: string[]): BiffRecord[] {
  const records: BiffRecord[] = [];
  const writer = new StringRecordWriter((record) => records.push(record));
  for (const text of texts) writer.write(text);
  writer.endRecord();
  return records;
}
