import { count, duration, table } from '../../tools/reports/table.js';
import { rowsOf, type EntryStatistics, type StepStatistics } from '../../tools/run/statistics.js';
import type { RunComparison, Sides } from './compare-runs.js';
import { runCells, runHeading, shortHash } from './history-text.js';
import { failureText } from './run-record.js';

const COUNTERS = ['input', 'output', 'read', 'written', 'updated', 'rejected', 'errors'] as const;

const both = <T>({ a, b }: Sides<T>, show: (side: T) => string): string[] =>
  [a, b].map((side) => (side === null ? '-' : show(side)));

const onlyIn = ({ a }: Sides<unknown>): string => `ran only in ${a === null ? 'B' : 'A'}`;

function stepChanges({ a, b }: Sides<StepStatistics>): string {
  if (!a || !b) return onlyIn({ a, b });
  return COUNTERS.filter((name) => a[name] !== b[name])
    .map((name) => `${name} ${count(a[name])} -> ${count(b[name])}`)
    .join(', ');
}

function entryChanges({ a, b }: Sides<EntryStatistics>): string {
  if (!a || !b) return onlyIn({ a, b });
  return a.ok === b.ok ? '' : `result ${a.ok ?? 'none'} -> ${b.ok ?? 'none'}`;
}

function runLines(comparison: RunComparison): string[] {
  const [a, b] = [comparison.a, comparison.b].map(runCells);
  const failures = both(comparison, failureText);
  return table([
    ['', 'A', 'B'],
    ...runHeading.map((heading, i) => [heading, a[i], b[i]]),
    ...(failures.some(Boolean) ? [['Failure', ...failures]] : []),
  ]);
}

function fileLines({ files }: RunComparison): string[] {
  if (!files) return ['The files cannot be compared, because the history has no hashes for one of the runs.'];
  if (!files.length) return ['The same files ran.'];
  const cells = files.map((each) => [
    each.file,
    ...both(each, (hashes) => hashes.map(shortHash).join(', ')),
    each.a && each.b ? 'changed' : onlyIn(each),
  ]);
  return table([['File', 'A', 'B', 'Difference'], ...cells]);
}

function parameterLines({ parameters }: RunComparison): string[] {
  if (!parameters.length) return ['The recorded parameters are the same.'];
  return table([['Parameter', 'A', 'B'], ...parameters.map((each) => [each.name, ...both(each, String)])]);
}

function stepLines({ steps }: RunComparison): string[] {
  const cells = steps.map((each) => [
    `${each.file} / ${each.step}`,
    ...both(each, (step) => count(rowsOf(step))),
    ...both(each, (step) => duration(step.seconds)),
    stepChanges(each),
  ]);
  const heading = ['Step', 'Rows A', 'Rows B', 'Busy A', 'Busy B', 'Difference'];
  return cells.length ? table([heading, ...cells], 'lrrrr') : [];
}

function entryLines({ entries }: RunComparison): string[] {
  const cells = entries.map((each) => [
    `${each.file} / ${each.entry}`,
    ...both(each, (entry) => count(entry.runs)),
    ...both(each, (entry) => duration(entry.seconds)),
    entryChanges(each),
  ]);
  const heading = ['Entry', 'Runs A', 'Runs B', 'Took A', 'Took B', 'Difference'];
  return cells.length ? table([heading, ...cells], 'lrrrr') : [];
}

export function comparisonText(comparison: RunComparison): string {
  const parts = [runLines, fileLines, parameterLines, stepLines, entryLines].map((lines) => lines(comparison));
  return `${parts.flatMap((lines) => (lines.length ? lines.join('\n') : [])).join('\n\n')}\n`;
}
