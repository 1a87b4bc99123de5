import { logTime } from '../../sdk/log.js';
import { figureTables } from '../../tools/reports/run-summary.js';
import { duration, printable, table } from '../../tools/reports/table.js';
import { failureText, type RunRecord, type RunSummary } from './run-record.js';

export const runHeading = ['Run', 'Task', 'Business date', 'Attempt', 'Status', 'Started', 'Took', 'By'];

export const runCells = (run: RunSummary): string[] => [
  run.id.slice(0, 8),
  run.task,
  run.businessDate,
  String(run.attempt),
  run.status,
  logTime(run.startedAt),
  duration((run.seenAt - run.startedAt) / 1000),
  run.startedBy,
];

export const shortHash = (sha256: string): string => sha256.slice(0, 12);

export const historyText = (runs: readonly RunSummary[]): string =>
  `${table([runHeading, ...runs.map(runCells)], 'lllrllr').join('\n')}\n`;

export function runText(run: RunRecord, log: string): string {
  const facts = [
    ...runCells(run).map((cell, i) => [runHeading[i], cell]),
    ['Stopped by', run.stoppedBy],
    ['Next attempt', run.retryAt ? logTime(run.retryAt) : ''],
    ['File', run.file],
  ].filter(([, value]) => value);
  const parts = [
    table([...facts, ...Object.entries(run.parameters).map(([name, value]) => ['Parameter', `${name}=${value}`])]),
    run.failure ? [printable(failureText(run))] : [],
    run.files?.length
      ? table([['File', 'SHA-256'], ...run.files.map((each) => [each.file, shortHash(each.sha256)])])
      : [],
    ...figureTables(run),
    log ? log.trimEnd().split('\n').map(printable) : [],
  ];
  return `${parts.flatMap((lines) => (lines.length ? [lines.join('\n')] : [])).join('\n\n')}\n`;
}
