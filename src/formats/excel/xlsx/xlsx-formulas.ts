import { escapeText } from '../../xml/markup.js';
import type { RowShift } from '../sheet-editor.js';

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
  const shiftFormula = (formula: string): string =>
    formula.replaceAll('&quot;', '"').replaceAll('&apos;', "'").replace(REFERENCE, shiftReference);

  const result = xml.replace(
    FORMULA_ELEMENT,
    (_, startTag: string, formula: string) => startTag + shiftFormula(formula),
  );
  return isSameSheet ? result.replace(/<[^>]+>/g, (tag) => tag.replace(REFERENCE_ATTRIBUTE, shiftRows)) : result;
}
