import { INVALID } from './charsets/codec.js';
import { hasInvalid } from './charsets/unicode.js';
import { isYes, propertyOrEnvironment } from './platform.js';
import { FileError } from './errors.js';

const SWITCH = 'SAMOVAR_REPLACE_INVALID_BYTES';

/** Whether bytes that are not valid in their encoding are read as U+FFFD, as in Kettle. */
export const replacesInvalidBytes = (): boolean => isYes((propertyOrEnvironment(SWITCH) || '').trim());

/** The message for invalid bytes. `where` follows "is not valid UTF-8". */
export function notValid(encoding: string, where = ''): string {
  const example = encoding === 'UTF-8' ? ', such as windows-1252' : '';
  return `The text is not valid ${encoding}${where}. Is it in another encoding${example}?`;
}

export const SWITCH_ADVICE = `With ${SWITCH}=Y, such bytes are read as U+FFFD.`;

/** The digits of a line mark are halves of surrogate pairs too, so no parser mistakes them for syntax. */
const DIGIT_OFFSET = 0xdc00;
const LINE_MARKS = /(?<=\udc80)[\udc30-\udc39]+/gu;

const shifted = (digits: string, by: number): string =>
  String.fromCharCode(...Array.from(digits, (digit) => digit.charCodeAt(0) + by));

/**
 * Puts the number of its line after each `INVALID`, so that a value which a parser cuts out still knows its line.
 * Where the lines are not known, `firstLine` is 0 and so is every number.
 */
export function withLineMarks(text: string, firstLine = 1): string {
  let line = firstLine;
  return text.replace(/\r\n?|\n|\udc80/gu, (found) => {
    if (found === INVALID) return found + shifted(String(line), DIGIT_OFFSET);
    if (line) line++;
    return found;
  });
}

/** The line of the first invalid bytes in a part of such a text. */
export function markedLineOf(text: string): number | undefined {
  const digits = text.match(LINE_MARKS)?.[0];
  return digits === undefined ? undefined : Number(shifted(digits, -DIGIT_OFFSET));
}

/** A part of such a text, with U+FFFD for its invalid bytes. */
export const unmarked = (text: string): string => text.replace(LINE_MARKS, '').toWellFormed();

/** Throws if a part of such a text has invalid bytes. */
export function requireValid(part: string, file: string, encoding: string): void {
  const line = hasInvalid(part) ? markedLineOf(part) : undefined;
  if (line !== undefined) throw new FileError({ file, line }, `${notValid(encoding)} ${SWITCH_ADVICE}`);
}
