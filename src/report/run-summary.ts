import type { RunReport } from '../operations/run-file.js';
import { bottleneckOf, rowsOf, type StepStatistics } from '../operations/statistics.js';
import { count, duration, printable, table } from './table.js';

/** A step's name, with its transformation's where there are several. */
export function stepLabeller(steps: readonly StepStatistics[]): (step: StepStatistics) => string {
  const isOneFile = steps.every(({ file }) => file === steps[0].file);
  return ({ transformation, step }) => (isOneFile ? step : `${transformation} / ${step}`);
}

/** The cells of the table of rows and time per step, its heading first. */
export function stepCells(steps: readonly StepStatistics[]): string[][] {
  const label = stepLabeller(steps);
  const amounts = (step: StepStatistics): string[] =>
    [rowsOf(step), step.input, step.output, step.updated, step.rejected].map((amount) =>
      amount ? count(amount) : '-',
    );
  return [
    ['Step', 'Rows', 'Input', 'Output', 'Updated', 'Rejected', 'Busy'],
    ...steps.map((step) => [label(step), ...amounts(step), duration(step.seconds)]),
  ];
}

export function verdict({ ok, name, seconds, failure, steps }: RunReport): string[] {
  const slowest = bottleneckOf(steps);
  const busy = steps.reduce((sum, step) => sum + step.seconds, 0);
  const share = slowest && busy > 0 ? `${Math.round((100 * slowest.seconds) / busy)}% of the steps' time` : '';
  const where = failure?.step === undefined ? '' : ` at "${failure.step}"`;
  return [
    ...(slowest && share ? [`Bottleneck: ${stepLabeller(steps)(slowest)}, with ${share}.`] : []),
    ok
      ? `${name} succeeded in ${duration(seconds)}.`
      : `${name} failed${where} after ${duration(seconds)}: ${failure?.message}`,
  ];
}

export function runSummary(report: RunReport): string {
  const steps = report.steps.length ? [...table(stepCells(report.steps), 'lrrrrrr'), ''] : [];
  return `${['', ...steps, ...verdict(report).map(printable)].join('\n')}\n`;
}
