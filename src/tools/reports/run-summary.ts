import type { RunReport } from '../run/run-file.js';
import {
  bottleneckOf,
  ownSecondsOf,
  rowsOf,
  waitsForDatabase,
  type EntryStatistics,
  type Progress,
  type StepStatistics,
} from '../run/statistics.js';
import { count, duration, printable, table } from './table.js';

/** A step's name, with its transformation's where there are several. */
export function stepLabeller(steps: readonly StepStatistics[]): (step: StepStatistics) => string {
  const isOneFile = steps.every(({ file }) => file === steps[0].file);
  return ({ transformation, step }) => (isOneFile ? step : `${transformation} / ${step}`);
}

/** An entry's name, with its job's where there are several. */
function entryLabel({ job, entry }: EntryStatistics, entries: readonly EntryStatistics[]): string {
  return entries.every(({ file }) => file === entries[0].file) ? entry : `${job} / ${entry}`;
}

function stepCells(steps: readonly StepStatistics[]): string[][] {
  const label = stepLabeller(steps);
  const amounts = (step: StepStatistics): string[] =>
    [rowsOf(step), step.input, step.output, step.updated, step.rejected].map((amount) =>
      amount ? count(amount) : '-',
    );
  const hasWaits = steps.some(({ databaseSeconds }) => databaseSeconds);
  const wait = ({ databaseSeconds }: StepStatistics): string => (databaseSeconds ? duration(databaseSeconds) : '-');
  return [
    ['Step', 'Rows', 'Input', 'Output', 'Updated', 'Rejected', 'Busy', ...(hasWaits ? ['In database'] : [])],
    ...steps.map((step) => [label(step), ...amounts(step), duration(step.seconds), ...(hasWaits ? [wait(step)] : [])]),
  ];
}

/** A table of a run's figures. Its first row is the heading. */
export interface Figures {
  title: string;
  cells: string[][];
  alignment: string;
}

/** The rows and time per step, and the time of the job entries that do work of their own. */
export function figuresOf({ steps, entries }: Progress): Figures[] {
  const entryCells = entries
    .filter(({ ownSeconds }) => ownSeconds > 0)
    .map((entry) => [entryLabel(entry, entries), count(entry.runs), duration(entry.ownSeconds)]);
  return [
    { title: 'Steps', cells: stepCells(steps), alignment: 'lrrrrrrr' },
    { title: 'Job entries', cells: [['Entry', 'Runs', 'Busy'], ...entryCells], alignment: 'lrr' },
  ].filter(({ cells }) => cells.length > 1);
}

/** The lines of each table of `figuresOf`. */
export const figureTables = (progress: Progress): string[][] =>
  figuresOf(progress).map(({ cells, alignment }) => table(cells, alignment));

function bottleneckLines({ steps, entries }: Progress): string[] {
  const slowest = bottleneckOf({ steps, entries });
  const busy = [...steps, ...entries].reduce((sum, part) => sum + ownSecondsOf(part), 0);
  if (!slowest || !busy) return [];
  const label = 'entry' in slowest ? entryLabel(slowest, entries) : stepLabeller(steps)(slowest);
  const share = Math.round((100 * ownSecondsOf(slowest)) / busy);
  const whole = entries.length ? "steps' and entries'" : "steps'";
  const cause = waitsForDatabase(slowest) ? ' It spent most of that waiting for the database.' : '';
  return [`Bottleneck: ${label}, with ${share}% of the ${whole} time.${cause}`];
}

/** The bottleneck, and then the outcome. */
export function verdict(report: RunReport): string[] {
  const { ok, name, seconds, unrecoveredFailure, failure = unrecoveredFailure } = report;
  const where = failure?.step === undefined ? '' : ` at "${failure.step}"`;
  let outcome = `${name} succeeded in ${duration(seconds)}.`;
  if (!ok) outcome = `${name} failed${where} after ${duration(seconds)}: ${failure?.message}`;
  else if (failure)
    outcome = `${name} ended after ${duration(seconds)}. Its result is true, but it did not recover from a failure${where}: ${failure.message}`;
  return [...bottleneckLines(report), outcome];
}

export function runSummary(report: RunReport): string {
  const figures = figureTables(report).flatMap((lines) => [...lines, '']);
  return `${['', ...figures, ...verdict(report).map(printable)].join('\n')}\n`;
}
