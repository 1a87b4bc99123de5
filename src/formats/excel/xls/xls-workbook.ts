import { CompoundFile } from '../compound-file.js';
import type { Look } from '../sheet-editor.js';
import {
  beginning,
  id,
  moreStrings,
  record,
  recordBytes,
  substreamAt,
  wideText,
  type BiffRecord,
} from './xls-records.js';

export const DEFAULT_STYLE = 15;
const [FIRST_OWN_FORMAT, AUTOMATIC_COLOR] = [164, 0x7fff];
/** Indexes and checksums that an edit would leave stale. Readers do without them. */
const DROPPED = [id.EXTSST, id.TABID, id.XFCRC, id.INDEX, id.DBCELL];

const fontRecord = ({
  name,
  points,
  color = AUTOMATIC_COLOR,
  isBold,
  isItalic,
  underline = 0,
}: NonNullable<Look['font']>): BiffRecord =>
  record(
    id.FONT,
    points * 20,
    isItalic ? 2 : 0,
    color,
    isBold ? 700 : 400,
    0,
    underline,
    0,
    Buffer.of(name.length),
    wideText(name),
  );

const emptyGlobals = (): BiffRecord[] => [
  beginning('workbook'),
  record(id.CODEPAGE, 1200),
  record(id.WINDOW1, 0, 0, 0x4000, 0x2000, 0x38, 0, 0, 1, 600),
  record(id.DATEMODE, 0),
  ...Array.from({ length: 4 }, () => fontRecord({ name: 'Arial', points: 10 })),
  ...Array.from({ length: 16 }, (_, i) =>
    record(id.XF, 0, 0, i === DEFAULT_STYLE ? 1 : 0xfff5, 0x20, 0, 0, 0, 0, 0, 0x20c0),
  ),
  record(id.STYLE, 0x8000, 0xff00),
  record(id.BOUNDSHEET),
  record(id.SST, 0, 0, 0, 0),
  record(id.EOF),
];

export interface XlsSheet {
  name: string;
  /** Its visibility and its kind. */
  flags: number;
  records: BiffRecord[];
}

/** An .xls workbook as its records, so that all that is not changed stays as it is. */
export class XlsWorkbook {
  readonly sheets: XlsSheet[] = [];
  readonly is1904: boolean;
  readonly #file: CompoundFile;
  readonly #globals: BiffRecord[];
  readonly #strings = new Map<string, number>();
  readonly #stringsBefore: number;
  #stringUses = 0;

  constructor(bytes: Buffer | undefined) {
    this.#file = new CompoundFile(bytes);
    const stream = bytes && Buffer.from(this.#file.stream('Workbook') ?? []);
    if (stream?.length === 0) throw new Error('It is not a workbook of Excel 97 to 2003.');
    const recordsAt = (start: number): BiffRecord[] =>
      stream ? substreamAt(stream, start).filter((each) => !DROPPED.includes(each.id)) : emptyGlobals();
    this.#globals = recordsAt(0);
    for (const { data } of stream ? this.#all(id.BOUNDSHEET) : [])
      this.sheets.push({
        name: data.toString(data[7] & 1 ? 'utf16le' : 'latin1', 8),
        flags: data.readUInt16LE(4),
        records: recordsAt(data.readUInt32LE()),
      });
    if (!this.#all(id.SST).length) this.#globals.splice(-1, 0, record(id.SST, 0, 0, 0, 0));
    this.#stringsBefore = this.#all(id.SST)[0].data.readUInt32LE(4);
    this.is1904 = this.#all(id.DATEMODE).at(0)?.data[0] === 1;
  }

  activate(index: number): void {
    this.#all(id.WINDOW1).at(0)?.data.writeUInt16LE(index, 10);
    this.sheets.forEach(({ records }, i) => {
      const window = records.findLast((each) => each.id === id.WINDOW2)?.data;
      if (window) window[1] = i === index ? window[1] | 6 : window[1] & ~6;
    });
  }

  stringIndex(text: string): number {
    this.#stringUses++;
    let index = this.#strings.get(text);
    if (index === undefined) this.#strings.set(text, (index = this.#stringsBefore + this.#strings.size));
    return index;
  }

  style(base: number, { format, font, fill, alignment, rotation }: Look): number {
    const style = record(id.XF, this.#all(id.XF)[base].data);
    const { data } = style;
    if (font) {
      // No font has the number 4.
      const index = this.#intern(fontRecord(font), id.FONT);
      data.writeUInt16LE(index < 4 ? index : index + 1, 0);
    }
    if (format) data.writeUInt16LE(this.#formatNumber(format), 2);
    if (alignment !== undefined) data[6] = (data[6] & ~7) | alignment;
    if (rotation !== undefined) data[7] = rotation;
    if (fill) {
      data[17] = (data[17] & 3) | 4;
      data[18] = (data[18] & 0x80) | fill;
    }
    data[9] = 0xfc;
    return this.#intern(style, id.XF);
  }

  /** The file, given the bytes of each sheet. */
  bytes(sheetBytes: Buffer[]): Uint8Array {
    const counts = this.#all(id.SST)[0].data;
    counts.writeUInt32LE(counts.readUInt32LE() + this.#stringUses);
    counts.writeUInt32LE(this.#stringsBefore + this.#strings.size, 4);
    const entries = this.sheets.map(({ name, flags }) =>
      record(id.BOUNDSHEET, 0, 0, flags, Buffer.of(name.length), wideText(name)),
    );
    const table = this.#globals.findIndex((each) => each.id === id.SST);
    const afterTable = this.#globals.find((each, i) => i > table && each.id !== id.CONTINUE);
    const [firstEntry] = this.#all(id.BOUNDSHEET);
    const globals = this.#globals.flatMap((each) => {
      if (each.id === id.BOUNDSHEET) return each === firstEntry ? entries : [];
      return each === afterTable ? [...moreStrings(this.#strings.keys()), each] : each;
    });
    let offset = globals.reduce((sum, { data }) => sum + 4 + data.length, 0);
    entries.forEach(({ data }, i) => {
      data.writeUInt32LE(offset);
      offset += sheetBytes[i].length;
    });
    this.#file.setStream('Workbook', Buffer.concat([recordBytes(globals), ...sheetBytes]));
    return this.#file.toBytes();
  }

  #formatNumber(code: string): number {
    const formats = this.#all(id.FORMAT).map(({ data }) => ({
      number: data.readUInt16LE(),
      code: data.toString(data[4] & 1 ? 'utf16le' : 'latin1', 5),
    }));
    const known = formats.find((format) => format.code === code);
    if (known) return known.number;
    const number = Math.max(FIRST_OWN_FORMAT, ...formats.map((format) => format.number + 1));
    this.#intern(record(id.FORMAT, number, code.length, wideText(code)), formats.length ? id.FORMAT : id.FONT);
    return number;
  }

  /** The place of a record among those of its kind. A new one goes after the last of the kind `after`. */
  #intern(added: BiffRecord, after: number): number {
    const known = this.#all(added.id);
    const index = known.findIndex(({ data }) => data.equals(added.data));
    if (index < 0) this.#globals.splice(this.#globals.findLastIndex((each) => each.id === after) + 1, 0, added);
    return index < 0 ? known.length : index;
  }

  #all(recordId: number): BiffRecord[] {
    return this.#globals.filter((each) => each.id === recordId);
  }
}
