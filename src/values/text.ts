export const trims = ['none', 'left', 'right', 'both'] as const;
export type Trim = (typeof trims)[number];

/**
 * `charCodeAt` for loops that get text from many sources. V8 has many kinds of string, and once a call site has seen
 * five of them, it looks the method up again on every call.
 */
export const codeAt = (text: string, index: number): number => String.prototype.charCodeAt.call(text, index);

/** Java's Character.isWhitespace, which leaves out the no-break spaces. */
export function isWhitespace(code: number): boolean {
  if (code <= 32) return code >= 28 || (code >= 9 && code <= 13);
  if (code < 0x1680) return false;
  const enQuadToHairSpace = code >= 0x2000 && code <= 0x200a && code !== 0x2007;
  return (
    enQuadToHairSpace || code === 0x3000 || code === 0x1680 || code === 0x2028 || code === 0x2029 || code === 0x205f
  );
}

export function trim(text: string, sides: Trim, isBlank: (code: number) => boolean = isWhitespace): string {
  if (sides === 'none') return text;
  let start = 0;
  const { length } = text;
  let end = length;
  if (sides !== 'right') while (start < end && isBlank(codeAt(text, start))) start++;
  if (sides !== 'left') while (end > start && isBlank(codeAt(text, end - 1))) end--;
  return end - start < length ? text.slice(start, end) : text;
}

/** The source of a JavaScript pattern that matches just this text. */
export const escapeRegExp = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

/** Pads with blanks or cuts, to exactly `length`. */
export const fitted = (text: string, length: number): string => text.padEnd(length).slice(0, length);

function folded(codePoint: number): number {
  if (codePoint < 128) return codePoint >= 65 && codePoint <= 90 ? codePoint + 32 : codePoint;
  const character = String.fromCodePoint(codePoint);
  const upper = character.toUpperCase();
  return (upper.length === character.length ? upper : character).toLowerCase().codePointAt(0) ?? codePoint;
}

/** The text with each letter folded as Java's compareToIgnoreCase folds it. */
export function foldCase(text: string): string {
  if (!/[^ -~]/.test(text)) return text.toLowerCase();
  return Array.from(text, (character) => String.fromCodePoint(folded(character.codePointAt(0) ?? 0))).join('');
}

/** Java's compareToIgnoreCase. */
export function compareIgnoringCase(a: string, b: string): number {
  const shorter = Math.min(a.length, b.length);
  for (let i = 0; i < shorter; i++) {
    const left = a.codePointAt(i) ?? 0;
    const right = b.codePointAt(i) ?? 0;
    const difference = left === right ? 0 : folded(left) - folded(right);
    if (difference) return difference;
    if (left > 0xffff) i++;
  }
  return a.length - b.length;
}

/** The value of a decimal digit of any script, or -1. */
export function digitValue(code: number): number {
  if (code < 128) return code >= 48 && code <= 57 ? code - 48 : -1;
  const isDigit = (candidate: number): boolean => /\p{Nd}/u.test(String.fromCharCode(candidate));
  // Each script's digits stand together, zero first.
  let value = -1;
  while (isDigit(code - value - 1)) value++;
  return value;
}

export const WIDE_CHARACTERS =
  /[\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\uff00-\uff60\u{1f300}-\u{1faff}\u{20000}-\u{3ffff}]/gu;

/** The width of a text in columns, of which CJK characters and emoji take two. */
export const widthOf = (text: string): number => [...text].length + (text.match(WIDE_CHARACTERS)?.length ?? 0);
