import { Literal, type ByteWriter } from '../../../values/byte-writer.js';
import { field } from '../../../values/field.js';
import { valueWriter } from '../../../values/format.js';
import { escapeText } from '../../xml/markup.js';
import { isInCents } from '../cents.js';
import { serialOf } from '../dates.js';
import type { WrittenCell } from '../sheet-editor.js';

/** Excel writes a character that XML cannot hold as `_xHHHH_`, and also the first character of text in that form. */
const NEEDS_EXCEL_ESCAPE = /[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[\da-fA-F]{4}_)/g;
const MAY_NEED_ESCAPES = /[\x00-\x1f<>&_\ufffe\uffff]/;
const excelEscape = (character: string): string =>
  `_x${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}_`;

const TEXT_START = new Literal(' t="inlineStr"><is><t>');
const SPACED_TEXT_START = new Literal(' t="inlineStr"><is><t xml:space="preserve">');
const TEXT_END = new Literal('</t></is></c>');
const NUMBER_START = new Literal('><v>');
const NUMBER_END = new Literal('</v></c>');

const writeCents = valueWriter(field('', 'Number', { mask: '0.##', decimal: '.' }));

/** Writes the rest of a cell's element, after its reference and style. Text is never written as a formula. */
export function writeCellEnding(cell: WrittenCell, is1904: boolean, out: ByteWriter): void {
  if (cell === null) return out.text('/>');
  if (typeof cell === 'string') {
    out.literal(cell.trim().length < cell.length ? SPACED_TEXT_START : TEXT_START);
    out.text(MAY_NEED_ESCAPES.test(cell) ? escapeText(cell.replace(NEEDS_EXCEL_ESCAPE, excelEscape)) : cell);
    return out.literal(TEXT_END);
  }
  if (typeof cell === 'boolean') return out.text(` t="b"><v>${Number(cell)}</v></c>`);
  if (typeof cell !== 'number' && 'formula' in cell)
    return out.text(`><f>${escapeText(cell.formula.replace(/^=/, ''))}</f></c>`);

  const value = typeof cell === 'number' ? cell : serialOf(cell.wall, is1904);
  if (!Number.isFinite(value)) return out.text(' t="e"><v>#NUM!</v></c>');
  out.literal(NUMBER_START);
  if (isInCents(value)) writeCents(value, out);
  else out.text(String(value));
  out.literal(NUMBER_END);
}
