const WIDE =
  /[\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\uff00-\uff60\u{1f300}-\u{1faff}\u{20000}-\u{3ffff}]/gu;

/** The width of a text in columns, of which CJK characters and emoji take two. */
export const widthOf = (text: string): number => [...text].length + (text.match(WIDE)?.length ?? 0);

/** Breaks a text into lines of at most so many columns. It breaks at spaces, and between wide characters. */
export function wrap(text: string, columns: number): string[] {
  const lines = [''];
  const words = text.replace(WIDE, '\0$&\0').split(/\0|(?=\s)/);
  for (const piece of words.flatMap((word) => (widthOf(word.trim()) > columns ? [...word] : word))) {
    const longer = (lines[lines.length - 1] + piece).trimStart();
    if (widthOf(longer.trimEnd()) <= columns) lines[lines.length - 1] = longer;
    else lines.push(piece.trimStart());
  }
  return lines.map((line) => line.trimEnd()).filter(Boolean);
}
