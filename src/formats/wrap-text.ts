import { WIDE_CHARACTERS, widthOf } from '../values/text.js';

/** Breaks a text into lines of at most so many columns. It breaks at spaces, and between wide characters. */
export function wrap(text: string, columns: number): string[] {
  const lines = [''];
  const words = text.replace(WIDE_CHARACTERS, '\0$&\0').split(/\0|(?=\s)/);
  for (const piece of words.flatMap((word) => (widthOf(word.trim()) > columns ? [...word] : word))) {
    const longer = (lines[lines.length - 1] + piece).trimStart();
    if (widthOf(longer.trimEnd()) <= columns) lines[lines.length - 1] = longer;
    else lines.push(piece.trimStart());
  }
  return lines.map((line) => line.trimEnd()).filter(Boolean);
}
