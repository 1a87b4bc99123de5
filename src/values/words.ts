const isAsciiWord = (code: number): boolean =>
  ((code | 32) >= 97 && (code | 32) <= 122) || (code >= 48 && code <= 57) || code === 95;

/** Kettle's initCap: a word starts after anything but a letter, digit or underscore, and the rest of it is lowered. */
export function initCap(text: string): string {
  const codes = new Array<number>(text.length);
  let inWord = false;
  for (let i = 0; i < text.length; i++) {
    const code = text.charCodeAt(i);
    if (code < 128) {
      const isLetter = (code | 32) >= 97 && (code | 32) <= 122;
      codes[i] = isLetter ? (inWord ? code | 32 : code & ~32) : code;
      inWord = isAsciiWord(code);
    } else {
      codes[i] = (inWord ? text[i].toLowerCase() : text[i].toUpperCase()).charCodeAt(0);
      inWord = /[\p{L}\p{Nd}]/u.test(text[i]);
    }
  }
  const mostArguments = 10_000;
  if (codes.length <= mostArguments) return String.fromCharCode(...codes);
  return codes.map((code) => String.fromCharCode(code)).join('');
}

const without =
  (unwanted: RegExp) =>
  (text: string): string =>
    text.replace(unwanted, '');

/** Keeps the digits of every script. */
export const digitsOnly = without(/\P{Nd}+/gu);
export const withoutDigits = without(/\p{Nd}+/gu);
export const withoutCr = without(/\r/g);
export const withoutLf = without(/\n/g);
export const withoutLineEnds = without(/[\r\n]/g);
export const withoutTabs = without(/\t/g);
export const withoutSpaces = without(/ /g);
