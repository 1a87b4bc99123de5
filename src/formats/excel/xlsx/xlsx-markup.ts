import type { Chunks } from '../../../io/streams/chunks.js';
import { escapeText } from '../../xml/markup.js';
import { Literal, type ByteWriter } from '../../../values/byte-writer.js';
import { field } from '../../../values/field.js';
import { valueWriter } from '../../../values/format.js';
import { isInCents } from '../cents.js';
import { textsOf } from '../../texts.js';
import { columnName, columnOf, serialOf } from '../cells.js';
import type { Shift, WrittenCell } from '../sheet-editor.js';

const valuePatterns: Partial<Record<string, RegExp>> = {};
const attributePatterns: Partial<Record<string, RegExp>> = {};

/** An attribute of the first tag in some XML, as it is written. */
export const attributeOf = (xml: string, name: string): string | undefined =>
  (valuePatterns[name] ??= new RegExp(`^<[^>]*?\\s${name}=["']([^"']*)`)).exec(xml)?.[1];

/** Sets or removes an attribute of the first tag in some XML. */
export function withAttribute(xml: string, name: string, value: string | number | undefined): string {
  const close = xml.indexOf('>');
  if (close < 0 || !xml.startsWith('<')) return xml;
  const end = xml[close - 1] === '/' ? close - 1 : close;
  const pattern = (attributePatterns[name] ??= new RegExp(`\\s${name}=(?:"[^"]*"|'[^']*')`));
  return xml.slice(0, end).replace(pattern, '') + (value === undefined ? '' : ` ${name}="${value}"`) + xml.slice(end);
}

/** Finds the elements of a name, which must not nest. */
export const elements = (name: string): RegExp => new RegExp(`<${name}(?=[\\s/>])[^>]*?(?:/>|>[^]*?</${name}>)`, 'g');

const [ROWS, CELLS] = [elements('row'), elements('c')];

const UNSAFE = /[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[\da-fA-F]{4}_)/g;
const MAY_NEED_CODES = /[\x00-\x1f<>&_\ufffe\uffff]/;
const coded = (character: string): string =>
  `_x${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}_`;

const [TEXT, SPACED_TEXT, TEXT_END, NUMBER, NUMBER_END] = [
  ' t="inlineStr"><is><t>',
  ' t="inlineStr"><is><t xml:space="preserve">',
  '</t></is></c>',
  '><v>',
  '</v></c>',
].map((markup) => new Literal(markup));

const writeCents = valueWriter(field('', 'Number', { mask: '0.##', decimal: '.' }));

/** Writes what follows a cell's reference and style. Text is never taken for a formula. */
export function writeCellEnding(cell: WrittenCell, is1904: boolean, out: ByteWriter): void {
  if (cell === null) return out.text('/>');
  if (typeof cell === 'string') {
    out.literal(cell.trim().length < cell.length ? SPACED_TEXT : TEXT);
    out.text(MAY_NEED_CODES.test(cell) ? escapeText(cell.replace(UNSAFE, coded)) : cell);
    return out.literal(TEXT_END);
  }
  if (typeof cell === 'boolean') return out.text(` t="b"><v>${Number(cell)}</v></c>`);
  if (typeof cell !== 'number' && 'formula' in cell)
    return out.text(`><f>${escapeText(cell.formula.replace(/^=/, ''))}</f></c>`);
  const value = typeof cell === 'number' ? cell : serialOf(cell.wall, is1904);
  if (!Number.isFinite(value)) return out.text(' t="e"><v>#NUM!</v></c>');
  out.literal(NUMBER);
  if (isInCents(value)) writeCents(value, out);
  else out.text(String(value));
  out.literal(NUMBER_END);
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
