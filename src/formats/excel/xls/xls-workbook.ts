import { CompoundFile } from '../compound-file.js';
import type { StyleChanges } from '../sheet-editor.js';
import { AddedStrings } from './added-strings.js';
import { joinedBytes, lazyBytesOf, type LazyBytes } from './spool.js';
import {
  bofRecord,
  damageError,
  id,
  packed,
  record,
  RECORD_HEADER_BYTES,
  recordBytes,
  substream,
  substreamAt,
  wideText,
  type BiffRecord,
} from './xls-records.js';

export const DEFAULT_STYLE = 15;
const FIRST_CUSTOM_FORMAT = 164;
/** The built-in format that Excel shows in the reader's own order of day and month. */
const LOCAL_DATE_AND_TIME = 'm/d/yy h:mm';
const LOCAL_DATE_AND_TIME_ID = 22;
const MAX_STRINGS = 2 ** 31 - 1;
const AUTOMATIC_COLOR = 0x7fff;
/** The flags in the second byte of a WINDOW2 record that make a sheet selected and active. */
const SELECTED_AND_ACTIVE = 6;

/** These records hold indexes and checksums that an edit would make wrong. Readers do not need them. */
const DROPPED_RECORDS = [id.EXTSST, id.TABID, id.XFCRC, id.INDEX, id.DBCELL];

const fontRecord = ({
  name,
  points,
  color = AUTOMATIC_COLOR,
  isBold,
  isItalic,
  underline = 0,
}: NonNullable<StyleChanges['font']>): BiffRecord =>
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

/** The records of a new workbook. Excel expects four fonts and sixteen styles. */
const emptyGlobals = (): BiffRecord[] => [
  bofRecord(substream.GLOBALS),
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

interface XlsSheet {
  name: string;
  /** The low byte is the sheet's visibility, and the high byte is its kind. */
  flags: number;
  records: BiffRecord[];
}

/** The records of the substream at an offset, without those that an edit would make wrong. */
const editableRecords = (stream: Buffer, start: number): BiffRecord[] =>
  substreamAt(stream, start).filter((each) => !DROPPED_RECORDS.includes(each.id));

/** Reads a text that ends a record's data, and whose flags are at an offset. */
const trailingText = (data: Buffer, flagsAt: number): string =>
  data.toString(data[flagsAt] & 1 ? 'utf16le' : 'latin1', flagsAt + 1);

function openContainer(bytes: Buffer | undefined): CompoundFile {
  try {
    if (bytes) {
      // Some damage shows only in saving, so a copy is saved now, before any rows arrive.
      const copy = new CompoundFile(bytes);
      copy.setStream('Workbook', Buffer.alloc(0));
      copy.toBytes();
    }
    return new CompoundFile(bytes);
  } catch (error) {
    throw damageError('its list of contents cannot be read', error);
  }
}

/** An .xls workbook, held as its records so that everything that is not edited is written back unchanged. */
export class XlsWorkbook {
  readonly sheets: XlsSheet[] = [];
  readonly is1904: boolean;
  readonly strings = new AddedStrings();
  readonly #file: CompoundFile;
  readonly #globals: BiffRecord[];
  readonly #originalStringCount: number;

  /** Without bytes, the workbook starts with no sheets. */
  constructor(bytes: Buffer | undefined) {
    this.#file = openContainer(bytes);
    if (bytes) {
      const stream = this.#file.stream('Workbook');
      if (!stream?.length) throw new Error('It is damaged, or not a workbook of Excel 97 to 2003.');
      this.#globals = editableRecords(stream, 0);
      for (const { data } of this.#recordsOf(id.BOUNDSHEET))
        this.sheets.push({
          name: trailingText(data, 7),
          flags: data.readUInt16LE(4),
          records: editableRecords(stream, data.readUInt32LE()),
        });
      if (!this.sheets.length) throw damageError('it has no sheets');
      if (!this.#recordsOf(id.XF).length) throw damageError('it has no styles');
    } else {
      this.#globals = emptyGlobals();
    }

    if (!this.#recordsOf(id.SST).length) this.#globals.splice(-1, 0, record(id.SST, 0, 0, 0, 0));
    // Some readers, such as Python's xlrd, fail unless the first text is in the SST record itself. So an empty one is put there.
    // It counts as used once, since POI does not read the texts of a table that has no uses, and then fails.
    const [strings] = this.#recordsOf(id.SST);
    if (!strings.data.readUInt32LE(4)) strings.data = packed(1, 0, 1, 0, 0, Buffer.of(0));
    this.#originalStringCount = strings.data.readUInt32LE(4);
    if (this.#originalStringCount > MAX_STRINGS) throw damageError('its count of texts is wrong');
    this.is1904 = this.#recordsOf(id.DATEMODE).at(0)?.data[0] === 1;
  }

  /** Makes a sheet the one that the workbook opens at, and the only selected one. */
  activate(index: number): void {
    this.#recordsOf(id.WINDOW1).at(0)?.data.writeUInt16LE(index, 10);
    this.sheets.forEach(({ records }, i) => {
      const window = records.findLast((each) => each.id === id.WINDOW2)?.data;
      if (window) window[1] = i === index ? window[1] | SELECTED_AND_ACTIVE : window[1] & ~SELECTED_AND_ACTIVE;
    });
  }

  /** Adds a use of a shared string, and returns its index. */
  stringIndex(text: string): number {
    return this.#originalStringCount + this.strings.indexOf(text);
  }

  /** Returns a function that gives the text of each shared string that has been added so far. */
  addedStrings(): (index: number) => string {
    const texts = this.strings.texts();
    return (index) => texts[index - this.#originalStringCount];
  }

  /** Adds a copy of the style `base` with some changes, and returns its index. */
  style(base: number, { format, font, fill, alignment, rotation }: StyleChanges): number {
    // A cell may name a style that the workbook does not have.
    const styles = this.#recordsOf(id.XF);
    const style = record(id.XF, (styles.at(base) ?? styles.at(DEFAULT_STYLE) ?? styles[0]).data);
    const { data } = style;
    if (font) {
      // The numbering of fonts skips 4.
      const index = this.#findOrAdd(fontRecord(font), id.FONT);
      data.writeUInt16LE(index < 4 ? index : index + 1, 0);
    }
    if (format) data.writeUInt16LE(this.#formatId(format), 2);
    if (alignment !== undefined) data[6] = (data[6] & ~7) | alignment;
    if (rotation !== undefined) data[7] = rotation;
    if (fill) {
      // These set the solid pattern, and then its colour.
      data[17] = (data[17] & 3) | 4;
      data[18] = (data[18] & 0x80) | fill;
    }
    // These flags make the style use all its own attributes, and none of its parent's.
    data[9] = 0xfc;
    return this.#findOrAdd(style, id.XF);
  }

  /** Makes the whole file from the bytes of each sheet. */
  chunks(sheetBytes: LazyBytes[]): Iterable<Buffer> {
    const stringCounts = this.#recordsOf(id.SST)[0].data;
    stringCounts.writeUInt32LE((stringCounts.readUInt32LE() + this.strings.uses) >>> 0);
    stringCounts.writeUInt32LE(this.#originalStringCount + this.strings.count, 4);

    const sheetEntries = this.sheets.map(({ name, flags }) =>
      record(id.BOUNDSHEET, 0, 0, flags, Buffer.of(name.length), wideText(name)),
    );
    const [firstOldEntry] = this.#recordsOf(id.BOUNDSHEET);
    const globals = this.#globals.flatMap((each) => {
      if (each.id !== id.BOUNDSHEET) return each;
      return each === firstOldEntry ? sheetEntries : [];
    });
    const strings = this.strings.records();

    // Each sheet's entry starts with the offset of its records.
    let offset = globals.reduce((sum, { data }) => sum + RECORD_HEADER_BYTES + data.length, strings.length);
    sheetEntries.forEach(({ data }, i) => {
      data.writeUInt32LE(offset);
      offset += sheetBytes[i].length;
    });

    const stringsStart = globals.findIndex((each) => each.id === id.SST);
    const stringsEnd = globals.findIndex((each, i) => i > stringsStart && each.id !== id.CONTINUE);
    const before = lazyBytesOf(recordBytes(globals.slice(0, stringsEnd)));
    const after = lazyBytesOf(recordBytes(globals.slice(stringsEnd)));
    return this.#file.chunksWith('Workbook', joinedBytes([before, strings, after, ...sheetBytes]));
  }

  /** Returns the id of a number format, which is added if it is new. */
  #formatId(code: string): number {
    if (code === LOCAL_DATE_AND_TIME) return LOCAL_DATE_AND_TIME_ID;
    const formats = this.#recordsOf(id.FORMAT).map(({ data }) => ({
      id: data.readUInt16LE(),
      code: trailingText(data, 4),
    }));
    const known = formats.find((format) => format.code === code);
    if (known) return known.id;

    const formatId = Math.max(FIRST_CUSTOM_FORMAT, ...formats.map((format) => format.id + 1));
    this.#findOrAdd(record(id.FORMAT, formatId, code.length, wideText(code)), formats.length ? id.FORMAT : id.FONT);
    return formatId;
  }

  /** Returns a record's index among those with its id. If it is new, it goes after the last record with `afterId`. */
  #findOrAdd(wanted: BiffRecord, afterId: number): number {
    const known = this.#recordsOf(wanted.id);
    const index = known.findIndex(({ data }) => data.equals(wanted.data));
    if (index >= 0) return index;
    this.#globals.splice(this.#globals.findLastIndex((each) => each.id === afterId) + 1, 0, wanted);
    return known.length;
  }

  #recordsOf(recordId: number): BiffRecord[] {
    return this.#globals.filter((each) => each.id === recordId);
  }
}
