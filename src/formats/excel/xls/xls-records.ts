/** The records of BIFF8, the format of .xls, by their names in its specification. */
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
  FILEPASS: 0x2f,
  FONT: 0x31,
  FORMAT: 0x41e,
  FORMULA: 0x06,
  FORMULA_BIFF3: 0x206,
  FORMULA_BIFF4: 0x406,
  INDEX: 0x20b,
  INTEGER_BIFF2: 0x02,
  LABEL: 0x204,
  LABEL_BIFF2: 0x04,
  LABELSST: 0xfd,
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
  RSTRING: 0xd6,
  SHRFMLA: 0x4bc,
  SST: 0xfc,
  STRING: 0x207,
  STYLE: 0x293,
  TABID: 0x13d,
  TABLE: 0x236,
  UNCALCED: 0x5e,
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
const MAX_DATA = 8224;

/** A record of 16-bit words and bytes. */
export function record(recordId: number, ...parts: (number | Buffer)[]): BiffRecord {
  return {
    id: recordId,
    data: Buffer.concat(parts.map((part) => (typeof part === 'number' ? Buffer.of(part, part >> 8) : part))),
  };
}

export const recordBytes = (records: BiffRecord[]): Buffer =>
  Buffer.concat(records.flatMap(({ id, data }) => [Buffer.of(id, id >> 8, data.length, data.length >> 8), data]));

/** Text without its length, marked as UTF-16. */
export const wideText = (text: string): Buffer => Buffer.concat([Buffer.of(1), Buffer.from(text, 'utf16le')]);

export const beginning = (kind: 'workbook' | 'sheet'): BiffRecord =>
  record(id.BOF, 0x600, kind === 'sheet' ? 0x10 : 5, 0xdbb, 0x7cc, 0, 0, 6, 0);

/** The records from a BOF to its EOF, with those of any charts in between. */
export function substreamAt(stream: Buffer, start: number): BiffRecord[] {
  const records: BiffRecord[] = [];
  for (let at = start, depth = 0; depth || at === start;) {
    const [recordId, end] = [stream.readUInt16LE(at), at + 4 + stream.readUInt16LE(at + 2)];
    if (recordId === id.FILEPASS) throw new Error('It is encrypted.');
    records.push({ id: recordId, data: stream.subarray(at + 4, end) });
    depth += recordId === id.BOF ? 1 : recordId === id.EOF ? -1 : 0;
    at = end;
  }
  return records;
}

/** The records that go on from a table of shared strings with more of them. */
export function moreStrings(texts: Iterable<string>): BiffRecord[] {
  const records: BiffRecord[] = [];
  let [data, used] = [Buffer.alloc(MAX_DATA), 0];
  function endRecord(): void {
    if (used) records.push({ id: id.CONTINUE, data: data.subarray(0, used) });
    [data, used] = [Buffer.alloc(MAX_DATA), 0];
  }
  for (const text of texts) {
    if (used + 3 + text.length * 2 > MAX_DATA) endRecord();
    used = data.writeUInt16LE(text.length, used);
    for (let rest = text; ; endRecord()) {
      data[used++] = 1;
      const written = data.write(rest.slice(0, (MAX_DATA - used) >> 1), used, 'utf16le');
      used += written;
      if (!(rest = rest.slice(written / 2))) break;
    }
  }
  endRecord();
  return records;
}
