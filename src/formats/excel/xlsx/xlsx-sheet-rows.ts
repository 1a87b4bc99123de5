import type { Chunks } from '../../../io/streams/chunks.js';
import { textsOf } from '../../texts.js';
import { columnName, columnOf } from '../cells.js';
import { attributeOf, elements, withAttribute } from './xlsx-markup.js';

export const LIMITS = { extension: '.xlsx', maxRows: 1_048_576, maxColumns: 16_384 };

const ROWS = elements('row');
const CELLS = elements('c');

export interface RowXml {
  index: number;
  xml: string;
}

/** Splits XML into its rows. A row without a number follows the previous row. */
export function rowsIn(xml: string, previousIndex = -1): RowXml[] {
  let index = previousIndex;
  return (xml.match(ROWS) ?? []).map((row) => {
    const rowNumber = /^<[^>]*?\sr=["'](\d+)/.exec(row)?.[1];
    index = rowNumber === undefined ? index + 1 : Number(rowNumber) - 1;
    return { index, xml: row };
  });
}

/** A sheet's XML before and after its rows. */
export interface SheetFrame {
  head: string;
  tail: string;
}

/** Streams a sheet's rows. It also stores the XML before and after them in `frame`. */
export async function* sheetRows(chunks: Chunks, frame: SheetFrame = { head: '', tail: '' }): AsyncGenerator<RowXml> {
  let unread = '';
  let previousIndex = -1;
  for await (const text of textsOf(chunks)) {
    unread += text;
    if (!frame.head) {
      const start = /<sheetData\s*(\/?)>/.exec(unread);
      if (!start) continue;
      frame.head = unread.slice(0, start.index);
      const isEmptyElement = start[1] === '/';
      unread = (isEmptyElement ? '</sheetData>' : '') + unread.slice(start.index + start[0].length);
    }

    // The last row that has begun may be incomplete, so it waits for the next chunk.
    const dataEnd = unread.indexOf('</sheetData>');
    const end = dataEnd >= 0 ? dataEnd : Math.max(0, unread.lastIndexOf('<row '));
    for (const row of rowsIn(unread.slice(0, end), previousIndex)) {
      previousIndex = row.index;
      yield row;
    }
    unread = unread.slice(end);
  }

  if (!unread.startsWith('</sheetData>'))
    throw new Error('A sheet is in a form that cannot be edited. Save the workbook again with Excel or LibreOffice.');
  frame.tail = unread.slice('</sheetData>'.length);
}

/** Returns a row's cells by column. A cell that has no reference gets one. */
export function cellsIn({ index, xml }: RowXml): (string | undefined)[] {
  const cells: string[] = [];
  for (const cell of xml.match(CELLS) ?? []) {
    const reference = attributeOf(cell, 'r') ?? `${columnName(cells.length)}${index + 1}`;
    cells[columnOf(reference)] = withAttribute(cell, 'r', reference);
  }
  return cells;
}

/** Replaces the cells in a row's XML. */
export function withCells(rowXml: string, cells: (string | undefined)[]): string {
  const startTag = withAttribute(rowXml, 'spans', undefined).replace(/\/?>[^]*/, '>');
  return `${startTag}${cells.join('')}</row>`;
}

/** Lays the cells of a new row over those of an old row. `overwrite` gives the XML for a cell that both have. */
export function mergeRows(
  old: RowXml,
  added: RowXml,
  overwrite: (cell: string, oldCell: string, column: number) => string,
): string {
  const cells = cellsIn(old);
  cellsIn(added).forEach((cell = '', column) => {
    const oldCell = cells[column];
    cells[column] = oldCell ? overwrite(cell, oldCell, column) : cell;
  });
  return withCells(old.xml, cells);
}
