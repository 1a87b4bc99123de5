import { recordChunks } from '../../../io/streams/chunks.js';
import { dateStylesOf, gridReader, rkNumber, type CellGrid } from '../binary-cells.js';
import { checkPosition, type Cell, type WorkbookReader } from '../cells.js';
import { poiCell } from '../dates.js';
import { relationsOf } from '../xlsx/xlsx-package.js';
import type { Parts } from '../zip-parts.js';

/** The types of record that are read, from the specification [MS-XLSB]. */
const type = {
  ROW_HEADER: 0,
  CELL_BLANK: 1,
  CELL_RK: 2,
  CELL_BOOL: 4,
  CELL_REAL: 5,
  CELL_STRING: 6,
  CELL_SHARED_STRING: 7,
  FORMULA_STRING: 8,
  FORMULA_NUMBER: 9,
  FORMULA_BOOL: 10,
  SHORT_BLANK: 12,
  SHORT_SHARED_STRING: 18,
  SHARED_STRING: 19,
  FORMAT: 44,
  STYLE: 47,
  CELL_RICH_STRING: 62,
  END_SHEET_DATA: 146,
  WORKBOOK_PROPERTIES: 153,
  SHEET: 156,
  BEGIN_CELL_STYLES: 617,
  END_CELL_STYLES: 618,
  BEGIN_COMMENT: 635,
};

const NO_TEXT = 0xffffffff;

type RecordVisitor = (recordType: number, data: Buffer) => void;

/** Visits the whole records in some bytes, and returns how many bytes they take. */
function visitRecords(bytes: Buffer, visit?: RecordVisitor): number {
  let at = 0;
  /** A record's type and size have seven bits in each byte. The top bit says that another byte follows. */
  function variableNumber(maxBytes: number): number {
    let value = 0;
    for (let i = 0; i < maxBytes; i++) {
      const byte = bytes[at++];
      value |= (byte & 0x7f) << (7 * i);
      if (!(byte & 0x80)) break;
    }
    return value;
  }

  let wholeLength = 0;
  while (at < bytes.length) {
    const recordType = variableNumber(2);
    const size = variableNumber(4);
    if (at + size > bytes.length) break;
    visit?.(recordType, bytes.subarray(at, at + size));
    at += size;
    wholeLength = at;
  }
  return wholeLength;
}

/** Visits the records of a part. A missing part has none. */
async function readRecords(parts: Parts, part: string, visit: RecordVisitor): Promise<void> {
  const chunks = parts.get(part)?.() ?? [];
  for await (const bytes of recordChunks(chunks, visitRecords, `a record in ${part} is too long`))
    if (visitRecords(bytes, visit) < bytes.length) throw new Error(`${part} is cut short`);
}

/** A text is a count of UTF-16 units, followed by the units. */
function textAt(data: Buffer, at: number): string {
  const length = data.readUInt32LE(at);
  if (length === NO_TEXT) return '';
  const end = at + 4 + 2 * length;
  if (end > data.length) throw new Error('a text is cut short');
  return data.toString('utf16le', at + 4, end);
}

/** What the cells of all sheets refer to. */
interface CellContext {
  strings: string[];
  showsDate: boolean[];
  is1904: boolean;
}

async function sharedStrings(parts: Parts, part: string): Promise<string[]> {
  const strings: string[] = [];
  await readRecords(parts, part, (recordType, data) => {
    if (recordType === type.SHARED_STRING) strings.push(textAt(data, 1));
  });
  return strings;
}

async function dateStyles(parts: Parts, part: string): Promise<boolean[]> {
  const codes = new Map<number, string>();
  const formatIds: number[] = [];
  let isInCellStyles = false;
  await readRecords(parts, part, (recordType, data) => {
    if (recordType === type.FORMAT) codes.set(data.readUInt16LE(), textAt(data, 2));
    else if (recordType === type.BEGIN_CELL_STYLES) isInCellStyles = true;
    else if (recordType === type.END_CELL_STYLES) isInCellStyles = false;
    else if (recordType === type.STYLE && isInCellStyles) formatIds.push(data.readUInt16LE(2));
  });
  return dateStylesOf(formatIds, codes);
}

/** Reads a cell, whose style is at `styleAt` and is followed by its value. Blanks and errors are null. */
function cellOf(recordType: number, data: Buffer, styleAt: number, { strings, showsDate, is1904 }: CellContext): Cell {
  const at = styleAt + 4;
  switch (recordType) {
    case type.CELL_RK:
    case type.CELL_REAL:
    case type.FORMULA_NUMBER: {
      const value = recordType === type.CELL_RK ? rkNumber(data.readInt32LE(at)) : data.readDoubleLE(at);
      return showsDate[data.readUIntLE(styleAt, 3)] ? poiCell(value, is1904) : value;
    }
    case type.CELL_BOOL:
    case type.FORMULA_BOOL:
      return data.readUInt8(at) !== 0;
    case type.CELL_STRING:
    case type.FORMULA_STRING:
      return textAt(data, at);
    case type.CELL_RICH_STRING:
      return textAt(data, at + 1);
    case type.CELL_SHARED_STRING: {
      const index = data.readUInt32LE(at);
      if (index >= strings.length) throw new Error(`it has no shared string ${index}`);
      return strings[index];
    }
    default:
      return null;
  }
}

async function readSheet(parts: Parts, part: string, context: CellContext): Promise<CellGrid> {
  const grid: CellGrid = [];
  let row = 0;
  let column = -1;
  function currentRow(): Cell[] {
    checkPosition(row, column);
    return (grid[row] ??= []);
  }

  let isPastCells = false;
  await readRecords(parts, part, (recordType, data) => {
    isPastCells ||= recordType === type.END_SHEET_DATA;
    if (isPastCells) return;
    if (recordType === type.ROW_HEADER) {
      row = data.readUInt32LE();
    } else if (recordType < type.SHORT_BLANK || recordType === type.CELL_RICH_STRING) {
      column = data.readUInt32LE();
      currentRow()[column] = cellOf(recordType, data, 4, context);
    } else if (recordType <= type.SHORT_SHARED_STRING) {
      // A short record has no column number, because its cell follows the previous one.
      column++;
      currentRow()[column] = cellOf(recordType - type.SHORT_BLANK + type.CELL_BLANK, data, 0, context);
    }
  });

  // A cell that has only a comment counts as an empty cell.
  const comments = (await relationsOf(parts, part)).find((relation) => relation.type === 'comments');
  await readRecords(parts, comments?.part ?? '', (recordType, data) => {
    if (recordType !== type.BEGIN_COMMENT) return;
    row = data.readUInt32LE(4);
    column = data.readUInt32LE(12);
    currentRow()[column] ??= null;
  });
  return grid;
}

interface SheetEntry {
  name: string;
  relationId: string;
}

/** A sheet's record has two texts after 8 bytes. The betas of Excel 2007 wrote them after 12 bytes. */
function sheetEntry(data: Buffer): SheetEntry {
  const endOfText = (at: number): number => (at + 4 > data.length ? Infinity : at + 4 + 2 * data.readUInt32LE(at));
  const at = endOfText(endOfText(8)) <= data.length ? 8 : 12;
  return { relationId: textAt(data, at), name: textAt(data, endOfText(at)) };
}

/** Reads all sheets of an .xlsb workbook into memory. It is laid out like an .xlsx file, with records for XML. */
export async function xlsbReader(parts: Parts, workbookPart: string): Promise<WorkbookReader> {
  const sheets: SheetEntry[] = [];
  let is1904 = false;
  await readRecords(parts, workbookPart, (recordType, data) => {
    if (recordType === type.WORKBOOK_PROPERTIES) is1904 = (data.readUInt8() & 1) === 1;
    else if (recordType === type.SHEET) sheets.push(sheetEntry(data));
  });
  if (!sheets.length) throw new Error('it has no sheets');

  const relations = await relationsOf(parts, workbookPart);
  const partOfType = (wanted: string): string =>
    relations.find((relation) => relation.type === wanted)?.part ?? `xl/${wanted}.bin`;
  const context = {
    strings: await sharedStrings(parts, partOfType('sharedStrings')),
    showsDate: await dateStyles(parts, partOfType('styles')),
    is1904,
  };

  const grids = new Map<string, CellGrid>();
  for (const { name, relationId } of sheets) {
    const relation = relations.find(({ id }) => id === relationId);
    if (!relation || !parts.has(relation.part)) continue;
    // Sheets of charts, macros and dialogs give no rows.
    grids.set(name, relation.type === 'worksheet' ? await readSheet(parts, relation.part, context) : []);
  }
  const sheetNames = sheets.map(({ name }) => name);
  return gridReader(sheetNames, grids);
}
