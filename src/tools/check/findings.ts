/** From best to worst. A file has the worst that its findings imply. */
export const statuses = ['ready', 'needs-setup', 'unsupported', 'invalid'] as const;
export type Status = (typeof statuses)[number];

/** Every code, with the status that it implies. The codes are stable; `ready` marks a mere note. */
export const findingCodes = {
  'invalid-file': 'invalid',
  'unsupported-type': 'unsupported',
  'unsupported-setting': 'unsupported',
  'unsupported-child': 'unsupported',
  'missing-variable': 'needs-setup',
  'missing-connection': 'needs-setup',
  'missing-driver': 'needs-setup',
  'missing-child': 'needs-setup',
  'child-needs-setup': 'needs-setup',
  'missing-path': 'needs-setup',
  'windows-path': 'needs-setup',
  'broken-hop': 'needs-setup',
  'bad-setting': 'needs-setup',
  'misread-setting': 'needs-setup',
  'missing-field': 'needs-setup',
  'needs-queue': 'needs-setup',
  'known-only-at-run-time': 'needs-setup',
  'runs-nothing': 'ready',
  'unsorted-input': 'ready',
  'stored-password': 'ready',
  'untested-database': 'ready',
  'differs-from-kettle': 'ready',
} as const satisfies Record<string, Status>;

export interface Finding {
  code: keyof typeof findingCodes;
  line: number;
  /** The step or entry; null for the file as a whole. */
  step: string | null;
  /** What is the matter, and what to do. */
  message: string;
  /** The variable, connection, path or feature that it is about. */
  subject?: string;
}

export interface CheckedFile {
  path: string;
  status: Status;
  findings: Finding[];
}

export interface CheckReport {
  files: CheckedFile[];
}

export const statusOf = (findings: readonly Finding[]): Status =>
  statuses[findings.reduce((worst, { code }) => Math.max(worst, statuses.indexOf(findingCodes[code])), 0)];

/** The subjects of some codes, each with the number of files that it is found in, commonest first. */
export function tally({ files }: CheckReport, ...codes: Finding['code'][]): [string, number][] {
  const counts = new Map<string, number>();
  for (const { findings } of files) {
    const subjects = new Set(
      findings.flatMap(({ code, subject }) => (codes.includes(code) && subject ? [subject] : [])),
    );
    for (const subject of subjects) counts.set(subject, (counts.get(subject) ?? 0) + 1);
  }
  return [...counts].sort(([a, countOfA], [b, countOfB]) => countOfB - countOfA || (a < b ? -1 : 1));
}
