import type { Comparison, Difference } from '../compare/compare.js';
import { count, table } from './table.js';

function shown(cell: string | null, isWholeRow = false): string {
  if (cell === null) return isWholeRow ? 'missing' : '<null>';
  return /^$|^\s|\s$/.test(cell) ? JSON.stringify(cell) : cell;
}

/** For each difference: the key, the column, and the two values. */
export const differenceRows = (differences: readonly Difference[]): string[][] =>
  differences.map(({ key, column, a, b }) => [
    key.map((cell) => shown(cell)).join(', '),
    column ?? '(whole row)',
    shown(a, !column),
    shown(b, !column),
  ]);

export function comparisonText({ same, rows, columns, sums, differences }: Comparison): string {
  const listed = differenceRows(differences);
  const lines = [
    ...table(
      [
        ['', 'A', 'B'],
        ['Rows', count(rows.a), count(rows.b)],
        ...sums.map(({ column, a, b }) => [`Sum of ${column}`, a, b]),
      ],
      'lrr',
    ),
    ...(listed.length ? ['', ...table([['Key', 'Column', 'A', 'B'], ...listed])] : []),
    '',
    ...(columns.onlyInA.length ? [`Columns only in A: ${columns.onlyInA.join(', ')}.`] : []),
    ...(columns.onlyInB.length ? [`Columns only in B: ${columns.onlyInB.join(', ')}.`] : []),
    same
      ? 'A and B are the same.'
      : `Rows only in A: ${count(rows.onlyInA)}. Only in B: ${count(rows.onlyInB)}. Changed: ${count(rows.changed)}.`,
  ];
  return lines.join('\n');
}
