import type { Chunks } from '../../../../files/archive.js';
import { escapeText } from '../../../../files/xml/markup.js';
import { textsOf } from '../texts.js';
import { columnName, columnOf, serialOf } from './cells.js';
import type { Shift, WrittenCell } from './sheet-editor.js';

/** An attribute of the first tag in some XML, as it is written. */
export const attributeOf = (xml: string, name: string): string | undefined =>
  new RegExp(`^<[^>]*?\\s${name}=["']([^"']*)`).exec(xml)?.[1];

/** Sets or removes an attribute of the first tag in some XML. */
export const withAttribute = (xml: string, name: string, value: string | number | undefined): string =>
  xml.replace(
    /^(<[^>]*?)(\/?>)/,
    (_, start: string, end: string) =>
      start.replace(new RegExp(`\\s${name}=("[^"]*"|'[^']*')`), '') +
      (value === undefined ? '' : ` ${name}="${value}"`) +
      end,
  );

/** Finds the elements of a name, which must not nest. */
export const elements = (name: string): RegExp => new RegExp(`<${name}(?=[\\s/>])[^>]*?(?:/>|>[^]*?</${name}>)`, 'g');

const [ROWS, CELLS] = [elements('row'), elements('c')];

const UNSAFE = /[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[\da-fA-F]{4}_)/g;
const coded = (character: string): string =>
  `_x${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}_`;

/** What follows a cell's reference and style. Text is never taken for a formula. */
export function cellEnding(cell: WrittenCell, is1904: boolean): string {
  if (cell === null) return '/>';
  if (typeof cell === 'string') {
    const space = cell.trim().length < cell.length ? ' xml:space="preserve"' : '';
    return ` t="inlineStr"><is><t${space}>${escapeText(cell.replace(UNSAFE, coded))}</t></is></c>`;
  }
  if (typeof cell === 'boolean') return ` t="b"><v>${Number(cell)}</v></c>`;
  if (typeof cell !== 'number' && 'formula' in cell) return `><f>${escapeText(cell.formula.replace(/^=/, ''))}</f></c>`;
  const value = typeof cell === 'number' ? cell : serialOf(cell.wall, is1904);
  return Number.isFinite(value) ? `><v>${value}</v></c>` : ' t="e"><v>#NUM!</v></c>';
}

export interface RowXml {
  index: number;
  xml: string;
}

export function rowsIn(xml: string, previous = -1): RowXml[] {
  return (xml.match(ROWS) ?? []).map((row) => ({
    index: (previous = Number(/^<[^>]*?\sr=["'](\d+)/.exec(row)?.[1] ?? previous + 2) - 1),
    xml: row,
  }));
}

/** A sheet's XML before and after its rows. */
export interface SheetFrame {
  head: string;
  tail: string;
}

/** Streams a sheet's rows, and fills in its frame on the way. */
export async function* sheetRows(chunks: Chunks, frame: SheetFrame = { head: '', tail: '' }): AsyncGenerator<RowXml> {
  let [unread, previous] = ['', -1];
  for await (const text of textsOf(chunks)) {
    unread += text;
    if (!frame.head) {
      const start = /<sheetData\s*(\/?)>/.exec(unread);
      if (!start) continue;
      frame.head = unread.slice(0, start.index);
      unread = (start[1] && '</sheetData>') + unread.slice(start.index + start[0].length);
    }
    const dataEnd = unread.indexOf('</sheetData>');
    const end = dataEnd >= 0 ? dataEnd : Math.max(0, unread.lastIndexOf('<row '));
    for (const row of rowsIn(unread.slice(0, end), previous)) {
      previous = row.index;
      yield row;
    }
    unread = unread.slice(end);
  }
  if (!unread.startsWith('</sheetData>'))
    throw new Error('A sheet is in a form that cannot be edited. Save the workbook again with Excel or LibreOffice.');
  frame.tail = unread.slice('</sheetData>'.length);
}

/** A row's cells, by column, each with its reference. */
export function cellsIn({ index, xml }: RowXml): (string | undefined)[] {
  const cells: string[] = [];
  for (const cell of xml.match(CELLS) ?? []) {
    const reference = attributeOf(cell, 'r') ?? `${columnName(cells.length)}${index + 1}`;
    cells[columnOf(reference)] = withAttribute(cell, 'r', reference);
  }
  return cells;
}

/** An old row with the cells of a new one laid over it. */
export function overlaid(old: RowXml, added: RowXml, keepsStyles: boolean): string {
  const cells = cellsIn(old);
  cellsIn(added).forEach((cell = '', column) => {
    const before = cells[column];
    cells[column] = keepsStyles && before ? withAttribute(cell, 's', attributeOf(before, 's')) : cell;
  });
  const start = withAttribute(old.xml, 'spans', undefined).replace(/\/?>[^]*/, '>');
  return `${start}${cells.join('')}</row>`;
}

export const withoutFormulaValues = (xml: string): string => xml.replace(/(<\/f>|<f\s[^>]*\/>)\s*<v>[^<]*<\/v>/g, '$1');

const REFERENCE =
  /"[^"]*"|(?<![\w.$\]])((?:'(?:[^']|'')+'|[\p{L}\w.]+)!)?(\$?[A-Z]{1,3}\$?\d+(?::\$?[A-Z]{1,3}\$?\d+)?)(?![\w(!'])/gu;

/** Moves the references in some XML that point at a sheet's shifted rows. `isOwn` says that the XML is of that sheet. */
export function shifted(xml: string, { from, count }: Shift, sheetName: string, isOwn: boolean): string {
  const moved = (references: string): string =>
    references.replace(/\d+/g, (row) => String(Number(row) > from ? Number(row) + count : row));
  const names = [escapeText(sheetName), `'${escapeText(sheetName).replaceAll("'", "''")}'`].map((name) => `${name}!`);
  const inFormula = (formula: string): string =>
    formula
      .replaceAll('&quot;', '"')
      .replaceAll('&apos;', "'")
      .replace(REFERENCE, (whole, sheet: string | undefined, cells: string | undefined) =>
        cells && (sheet ? names.includes(sheet) : isOwn) ? (sheet ?? '') + moved(cells) : whole,
      );
  const result = xml.replace(
    /(<(?:f|formula\d?|definedName)(?:\s[^>]*)?(?<!\/)>)([^<]+)/g,
    (_, start: string, formula: string) => start + inFormula(formula),
  );
  return isOwn ? result.replace(/<[^>]+>/g, (tag) => tag.replace(/(?<=\s(?:r|ref|sqref)=["'])[^"']*/g, moved)) : result;
}
