import { checkPosition, MAX_CELL_TEXT, type Cell, type SheetRow, type WorkbookReader } from '../cells.js';
import { dateCell } from '../dates.js';
import { readPart, type Attributes, type Parts } from '../zip-parts.js';

/** A limit is needed because one element can repeat a cell over a whole sheet. */
const MAX_CELLS = 10_000_000;

const DURATION = /^(-)?P(?:(\d+)D)?T?(?:(\d+)H)?(?:(\d+)M)?(?:([\d.]+)S)?$/;

const damagedCellError = (text: string): Error => new Error(`It is damaged: a cell holds "${text}".`);

/** Throws if `text` did not parse as a number. */
function requireNumber(parsed: number, text: string): number {
  if (Number.isNaN(parsed)) throw damagedCellError(text);
  return parsed;
}

/** Reads a time or a duration as a serial number, as an .xlsx file would store it. */
function timeCell(text: string): Cell {
  const match = DURATION.exec(text);
  if (!match) throw damagedCellError(text);
  const [, sign, days = 0, hours = 0, minutes = 0, seconds = 0] = match;
  const serial = Number(days) + (Number(hours) + (Number(minutes) + Number(seconds) / 60) / 60) / 24;
  return dateCell(requireNumber(sign ? -serial : serial, text), false);
}

function cellOf(attributes: Attributes, shownText: string | undefined): Cell {
  const type = attributes['office:value-type'];
  const text = attributes[`office:${type}-value`] ?? attributes['office:value'] ?? '';
  if (attributes['calcext:value-type'] === 'error') return null;
  if (!type || type === 'string' || type === 'void') return attributes['office:string-value'] || (shownText ?? null);
  if (type === 'boolean') return text === 'true';
  if (type === 'time') return timeCell(text);
  if (type !== 'date') return requireNumber(Number(text), text);

  const [day, time = '00:00'] = text.replace(/(?:Z|[+-]\d\d:\d\d)$/, '').split('T');
  return { wall: requireNumber(Date.parse(`${day}T${time}Z`), text) };
}

const repeatCount = (attributes: Attributes, what: 'rows' | 'columns'): number =>
  Number(attributes[`table:number-${what}-repeated`] ?? 1);

const isCell = (tag: string): boolean => tag === 'table-cell' || tag === 'covered-table-cell';

/** The white space that an element in a paragraph stands for. */
function whiteSpaceOf(tag: string, attributes: Attributes): string {
  if (tag === 's') return ' '.repeat(Math.min(Number(attributes['text:c'] ?? 1), MAX_CELL_TEXT));
  if (tag === 'tab') return '\t';
  return tag === 'line-break' ? '\n' : '';
}

/** Reads an .ods file into memory. All its sheets are in one part, and no other part lists their names. */
export async function odsReader(parts: Parts): Promise<WorkbookReader> {
  const sheets = new Map<string, SheetRow[]>();
  let cellCount = 0;

  let rows: SheetRow[] = [];
  let rowIndex = 0;
  let rowRepeats = 1;
  let cells: SheetRow['cells'] = [];
  let column = 0;

  /** The attributes of the cell that the parser is in. */
  let cell: Attributes | undefined;
  let shownText: string | undefined;
  let depthInCell = 0;
  /** Whether the parser is in one of the cell's own paragraphs, and not in a comment or a drawing. */
  let isInParagraph = false;

  function openInCell(tag: string, attributes: Attributes, text: string): void {
    if (depthInCell === 0 && (tag === 'p' || tag === 'h')) {
      shownText = shownText === undefined ? '' : `${shownText}\n`;
      isInParagraph = true;
    } else if (isInParagraph) {
      shownText = `${shownText}${text}${whiteSpaceOf(tag, attributes)}`;
    }
    depthInCell++;
  }

  function closeInCell(text: string): void {
    if (isInParagraph) shownText = `${shownText}${text}`;
    depthInCell--;
    if (depthInCell === 0) isInParagraph = false;
  }

  function closeCell(attributes: Attributes): void {
    const value = cellOf(attributes, shownText);
    const repeats = repeatCount(attributes, 'columns');
    column += repeats;
    if (value === null) return;

    cellCount += repeats * rowRepeats;
    if (cellCount > MAX_CELLS)
      throw new Error(`It has over ${MAX_CELLS.toLocaleString('en')} cells. Save it as .xlsx.`);
    checkPosition(rowIndex + rowRepeats - 1, column - 1);
    for (let i = column - repeats; i < column; i++) cells[i] = value;
  }

  await readPart(parts, 'content.xml', {
    open(tag, attributes, text) {
      if (cell) {
        openInCell(tag, attributes, text);
      } else if (isCell(tag)) {
        cell = attributes;
        shownText = undefined;
      } else if (tag === 'table-row') {
        cells = [];
        column = 0;
        rowRepeats = repeatCount(attributes, 'rows');
      } else if (tag === 'table') {
        rows = [];
        rowIndex = 0;
        const name = attributes['table:name'];
        if (name !== undefined) sheets.set(name, rows);
      }
    },
    close(tag, text) {
      if (depthInCell) {
        closeInCell(text);
      } else if (cell) {
        closeCell(cell);
        cell = undefined;
      } else if (tag === 'table-row') {
        if (cells.length) for (let i = 0; i < rowRepeats; i++) rows.push({ index: rowIndex + i, cells });
        rowIndex += rowRepeats;
      }
    },
  });
  if (!sheets.size) throw new Error('It is not a workbook: it has no sheets.');
  return { sheetNames: [...sheets.keys()], rows: (name) => [sheets.get(name) ?? []] };
}
