import { escapeText } from '../../xml/markup.js';
import { columnName, columnOf } from '../cells.js';
import type { RowShift } from '../sheet-editor.js';
import { LIMITS } from './xlsx-sheet-rows.js';

const withPlainQuotes = (formula: string): string => formula.replaceAll('&quot;', '"').replaceAll('&apos;', "'");

export const withoutFormulaValues = (xml: string): string => xml.replace(/(<\/f>|<f\s[^>]*\/>)\s*<v>[^<]*<\/v>/g, '$1');

/** Matches a reference to a cell or a range, with its sheet if it has one. It also matches quoted text, to skip it. */
const REFERENCE =
  /"[^"]*"|(?<![\w.$\]])((?:'(?:[^']|'')+'|[\p{L}\w.]+)!)?(\$?[A-Z]{1,3}\$?\d+(?::\$?[A-Z]{1,3}\$?\d+)?)(?![\w(!'])/gu;

const FORMULA_ELEMENT = /(<(?:f|formula\d?|definedName)(?:\s[^>]*)?(?<!\/)>)([^<]+)/g;
const REFERENCE_ATTRIBUTE = /(?<=\s(?:r|ref|sqref)=["'])[^"']*/g;

/** Updates the references to a sheet's shifted rows in some XML. `isSameSheet` says that the XML is of that sheet. */
export function withShiftedReferences(
  xml: string,
  { from, count }: RowShift,
  sheetName: string,
  isSameSheet: boolean,
): string {
  const shiftRows = (references: string): string =>
    references.replace(/\d+/g, (row) => String(Number(row) > from ? Number(row) + count : row));

  const escapedName = escapeText(sheetName);
  const sheetPrefixes = [`${escapedName}!`, `'${escapedName.replaceAll("'", "''")}'!`];
  function shiftReference(match: string, prefix: string | undefined, cells: string | undefined): string {
    const isOnShiftedSheet = prefix ? sheetPrefixes.includes(prefix) : isSameSheet;
    return cells && isOnShiftedSheet ? (prefix ?? '') + shiftRows(cells) : match;
  }
  const shiftFormula = (formula: string): string => withPlainQuotes(formula).replace(REFERENCE, shiftReference);

  const result = xml.replace(
    FORMULA_ELEMENT,
    (_, startTag: string, formula: string) => startTag + shiftFormula(formula),
  );
  return isSameSheet ? result.replace(/<[^>]+>/g, (tag) => tag.replace(REFERENCE_ATTRIBUTE, shiftRows)) : result;
}

/** Texts, quoted names of sheets, and the parts of table references, none of which hold references to cells. */
const QUOTED = String.raw`"[^"]*"|'[^']*'|\[(?:'.|[^[\]'])*\]`;
const COLUMN = String.raw`\$?[A-Z]{1,3}`;
const ROW = String.raw`\$?\d+`;
const NAME_CHARACTER = String.raw`\p{L}\w.$\\`;
/** Matches a cell, a range of whole columns or a range of whole rows. It also matches what is quoted, to skip it. */
const MOVABLE = new RegExp(
  `${QUOTED}|(?<![${NAME_CHARACTER}])(${COLUMN}${ROW}|${COLUMN}:${COLUMN}|${ROW}:${ROW})(?![${NAME_CHARACTER}(![])`,
  'gu',
);

/** Wraps an index around the edge of the sheet, as Excel does for the references of a shared formula. */
const wrapped = (index: number, count: number): number => (index + count) % count;

/** Returns a formula as it is in a cell some rows and columns away. Both formulas are escaped as XML. */
export function movedFormula(formula: string, rows: number, columns: number): string {
  function movePart(part: string): string {
    if (part.startsWith('$')) return part;
    if (/\d/.test(part)) return String(wrapped(Number(part) - 1 + rows, LIMITS.maxRows) + 1);
    return columnName(wrapped(columnOf(part) + columns, LIMITS.maxColumns));
  }
  function moveReference(match: string, reference: string | undefined): string {
    // A name such as ZZZ1 looks like a cell, but its letters are past the last column.
    const isName = /^[A-Z]+\d+$/.test(match) && columnOf(match) >= LIMITS.maxColumns;
    return reference && !isName ? reference.replace(/\$?(?:[A-Z]+|\d+)/g, movePart) : match;
  }
  return withPlainQuotes(formula).replace(MOVABLE, moveReference);
}
