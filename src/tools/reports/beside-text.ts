import type { BesideReport } from '../beside/beside.js';
import type { TableComparison } from '../beside/compare-databases.js';
import type { FileComparison } from '../beside/compare-files.js';
import { shortPath } from '../check/report.js';
import { differenceRows } from './comparison-text.js';
import { count, duration, plural, printable, table } from './table.js';

const outcomeTexts = {
  different: 'differs.',
  'other order': 'has the same lines in another order.',
  'only kettle': 'is there only after Kettle.',
  'only samovar': 'is there only after samovar.',
  unreadable: 'cannot be compared.',
};

const LISTED_COUNTS = 30;

const indented = (lines: readonly string[]): string[] => lines.map((line) => `  ${line}`);

function fileLines({ file, outcome, line, reason = '' }: FileComparison): string[] {
  if (outcome === 'same') return [];
  const shown = (text: string | null): string => text ?? '(the end of the file)';
  const rows = line && [
    [`Kettle, line ${line.number}`, shown(line.kettle)],
    [`samovar, line ${line.number}`, shown(line.samovar)],
  ];
  const heading = printable(`The file ${shortPath(file)} ${outcomeTexts[outcome]} ${reason}`.trim());
  return ['', heading, ...indented(table(rows ?? []))];
}

function tableLines({ database, table: name, outcome, comparison }: TableComparison): string[] {
  if (outcome === 'same') return [];
  const heading = printable(`The table ${name} of ${shortPath(database)} ${outcomeTexts[outcome]}`);
  if (!comparison) return ['', heading];
  const { rows, columns, differences } = comparison;
  const oneSided = [...columns.onlyInA, ...columns.onlyInB];
  const details = [
    `Rows only after Kettle: ${count(rows.onlyInA)}. Only after samovar: ${count(rows.onlyInB)}. Changed: ${count(rows.changed)}.`,
    ...(oneSided.length ? [printable(`Columns on one side only: ${oneSided.join(', ')}.`)] : []),
    ...(differences.length ? table([['Key', 'Column', 'Kettle', 'samovar'], ...differenceRows(differences)]) : []),
  ];
  return ['', heading, ...indented(details)];
}

function verdictOf({ ok, same, files, tables, runs }: BesideReport): string {
  const { steps, entries } = runs.kettle;
  const compared = `${plural(files.length, 'file')}, ${plural(tables.length, 'table')}, and the counts of ${plural(steps, 'step')} and ${entries} ${entries === 1 ? 'entry' : 'entries'}`;
  if (ok) return `Kettle and samovar did the same: ${compared}.`;
  return same
    ? 'Both runs failed in the same way, which shows little.'
    : `Kettle and samovar differ. Compared: ${compared}.`;
}

export function besideText(report: BesideReport): string {
  const { runs, files, tables, counters, kept } = report;
  const { kettle, samovar } = runs;
  const summary = [
    ['', 'Kettle', 'samovar'],
    ['Exit code', String(kettle.exitCode), String(samovar.exitCode)],
    ['Time', duration(kettle.seconds), duration(samovar.seconds)],
  ];
  const errors = Object.entries({ Kettle: kettle, samovar }).flatMap(([name, { firstError }]) =>
    firstError ? printable(`The first error of ${name}: ${firstError}`) : [],
  );
  const counts = counters
    .slice(0, LISTED_COUNTS)
    .map((each) => [each.name, each.counter, count(each.kettle), count(each.samovar)]);
  const lines = [
    ...table(summary, 'lrr'),
    ...(errors.length ? ['', ...errors] : []),
    ...files.flatMap(fileLines),
    ...tables.flatMap(tableLines),
    ...(counts.length ? ['', ...table([['Step or entry', 'Count', 'Kettle', 'samovar'], ...counts], 'llrr')] : []),
    ...(counters.length > LISTED_COUNTS ? [`--json lists ${count(counters.length - LISTED_COUNTS)} more.`] : []),
    '',
    verdictOf(report),
    ...(kept ? [`Both logs, and the files that each wrote, are in ${kept}.`] : []),
  ];
  return `${lines.join('\n')}\n`;
}
