import { widthOf } from '../../values/text.js';

/** Control characters in a name or value must not reach the terminal. */
export const printable = (text: string): string =>
  text.replace(/[\0-\x1f\x7f-\x9f]/g, (character) =>
    JSON.stringify(character)
      .slice(1, -1)
      .replace(/^[^\\]/, '?'),
  );

/** Formats rows as aligned columns. `alignment` has an `r` for each right-aligned column. */
export function table(rows: readonly (readonly string[])[], alignment = ''): string[] {
  const cells = rows.map((row) => row.map(printable));
  const widths: number[] = [];
  for (const row of cells) row.forEach((cell, i) => (widths[i] = Math.max(widths[i] ?? 0, widthOf(cell))));
  return cells.map((row) =>
    row
      .map((cell, i) => {
        const padding = ' '.repeat(widths[i] - widthOf(cell));
        return alignment[i] === 'r' ? padding + cell : cell + padding;
      })
      .join('  ')
      .trimEnd(),
  );
}

export const count = (value: number): string => String(Math.round(value)).replace(/\B(?=(\d{3})+$)/g, ',');

export const duration = (seconds: number): string => `${seconds.toFixed(seconds < 100 ? 2 : 0)} s`;

export const plural = (amount: number, noun: string): string => `${count(amount)} ${noun}${amount === 1 ? '' : 's'}`;
