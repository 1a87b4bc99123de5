import { checkPlace, dateCell, MAX_CELL_TEXT, type Cell, type SheetRow, type WorkbookReader } from '../cells.js';
import { readPart, type Attributes, type Parts } from '../xlsx/xlsx-package.js';

/** One line of the file can ask for a cell to be repeated over a whole sheet. */
const MAX_CELLS = 10_000_000;

const DURATION = /^(-)?P(?:(\d+)D)?T?(?:(\d+)H)?(?:(\d+)M)?(?:([\d.]+)S)?$/;

function valid(number: number, text: string): number {
  if (Number.isNaN(number)) throw new Error(`It is damaged: a cell holds "${text}".`);
  return number;
}

/** A time or a duration, on the day on which an .xlsx file has it. */
function timeCell(text: string): Cell {
  const [, sign, days = 0, hours = 0, minutes = 0, seconds = 0] = DURATION.exec(text) ?? ['', '', NaN];
  const serial = Number(days) + (Number(hours) + (Number(minutes) + Number(seconds) / 60) / 60) / 24;
  return dateCell(valid(sign ? -serial : serial, text), false);
}

function cellOf(attributes: Attributes, shown: string | undefined): Cell {
  const type = attributes['office:value-type'];
  const text = attributes[`office:${type}-value`] ?? attributes['office:value'] ?? '';
  if (attributes['calcext:value-type'] === 'error') return null;
  if (!type || type === 'string' || type === 'void') return attributes['office:string-value'] || (shown ?? null);
  if (type === 'boolean') return text === 'true';
  if (type === 'time') return timeCell(text);
  if (type !== 'date') return valid(Number(text), text);
  const [day, time = '00:00'] = text.replace(/(?:Z|[+-]\d\d:\d\d)$/, '').split('T');
  return { wall: valid(Date.parse(`${day}T${time}Z`), text) };
}

const repeats = (attributes: Attributes, what: 'rows' | 'columns'): number =>
  Number(attributes[`table:number-${what}-repeated`] ?? 1);

const isCell = (tag: string): boolean => tag === 'table-cell' || tag === 'covered-table-cell';

/** Reads an .ods file whole. Its sheets are all in one part, and their names in no other. */
export async function odsReader(parts: Parts): Promise<WorkbookReader> {
  const sheets = new Map<string, SheetRow[]>();
  let rows: SheetRow[] = [];
  let cells: SheetRow['cells'] = [];
  let [rowIndex, rowCount, column, cellCount] = [0, 1, 0, 0];
  let cell: Attributes | undefined;
  let shown: string | undefined;
  /** How deep the parser is in the cell, and whether in a paragraph of its own, not of a comment or a drawing. */
  let [depth, isInText] = [0, false];

  function openInCell(tag: string, attributes: Attributes, text: string): void {
    if (!depth++ && (tag === 'p' || tag === 'h')) {
      shown = shown === undefined ? '' : `${shown}\n`;
      isInText = true;
    } else if (isInText) {
      const blanks = tag === 's' ? ' '.repeat(Math.min(Number(attributes['text:c'] ?? 1), MAX_CELL_TEXT)) : '';
      shown = `${shown}${text}${tag === 'tab' ? '\t' : tag === 'line-break' ? '\n' : blanks}`;
    }
  }

  function closeCell(attributes: Attributes): void {
    const [value, count] = [cellOf(attributes, shown), repeats(attributes, 'columns')];
    column += count;
    if (value === null) return;
    if ((cellCount += count * rowCount) > MAX_CELLS)
      throw new Error(`It has over ${MAX_CELLS.toLocaleString('en')} cells. Save it as .xlsx.`);
    checkPlace(rowIndex + rowCount - 1, column - 1);
    for (let i = column - count; i < column; i++) cells[i] = value;
  }

  await readPart(parts, 'content.xml', {
    open(tag, attributes, text) {
      if (cell) openInCell(tag, attributes, text);
      else if (isCell(tag)) [cell, shown] = [attributes, undefined];
      else if (tag === 'table-row') [cells, column, rowCount] = [[], 0, repeats(attributes, 'rows')];
      else if (tag === 'table') {
        [rows, rowIndex] = [[], 0];
        const name = attributes['table:name'];
        if (name !== undefined) sheets.set(name, rows);
      }
    },
    close(tag, text) {
      if (depth) {
        if (isInText) shown = `${shown}${text}`;
        if (!--depth) isInText = false;
      } else if (cell) {
        closeCell(cell);
        cell = undefined;
      } else if (tag === 'table-row') {
        for (let i = 0; cells.length && i < rowCount; i++) rows.push({ index: rowIndex + i, cells });
        rowIndex += rowCount;
      }
    },
  });
  if (!sheets.size) throw new Error('It is not a workbook: it has no sheets.');
  return { sheetNames: [...sheets.keys()], rows: (name) => [sheets.get(name) ?? []] };
}
