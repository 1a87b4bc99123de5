import path from 'node:path';
import { databaseFailures, type Finding, type Status } from '../../planner/findings/finding.js';

/** A step or entry, as a report names it. */
export interface Place {
  file: string;
  /** It is empty for the file's own settings, such as its log table. */
  step: string;
}

export interface CheckedFile {
  path: string;
  status: Status;
  findings: Finding[];
}

export interface CheckReport {
  files: CheckedFile[];
}

/** Whether a file cannot run, or a database has refused what it does. With `isStrict`, whether any file is not ready. */
export const hasFailed = ({ files }: CheckReport, isStrict = false): boolean =>
  files.some(({ status, findings }) =>
    status === 'needs-setup' && !isStrict
      ? findings.some(({ code, mayPass }) => !mayPass && databaseFailures.includes(code))
      : status !== 'ready',
  );

/** The subjects of some codes, each with the number of files that it is found in, commonest first. */
export function countSubjects({ files }: CheckReport, ...codes: Finding['code'][]): [string, number][] {
  const counts = new Map<string, number>();
  for (const { findings } of files) {
    const subjects = new Set(
      findings.flatMap(({ code, subject }) => (codes.includes(code) && subject ? [subject] : [])),
    );
    for (const subject of subjects) counts.set(subject, (counts.get(subject) ?? 0) + 1);
  }
  return [...counts].sort(([a, countOfA], [b, countOfB]) => countOfB - countOfA || (a < b ? -1 : 1));
}

/** A file's path from the working folder, if the file is under that. */
export function shortPath(file: string): string {
  const relative = path.relative('', file);
  return relative.startsWith('..') ? file : relative;
}
