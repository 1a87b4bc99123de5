/** From best to worst. A file has the worst that its findings imply. */
export const statuses = ['ready', 'needs-setup', 'unsupported', 'invalid'] as const;
export type Status = (typeof statuses)[number];

/** Every code, with the status that it implies. The codes are stable. One that implies `ready` is only a note. */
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
  'cannot-connect': 'needs-setup',
  'missing-table': 'needs-setup',
  'missing-column': 'needs-setup',
  'bad-sql': 'needs-setup',
  'type-mismatch': 'needs-setup',
  'unfilled-column': 'needs-setup',
  'may-not-fit': 'needs-setup',
  'missing-index': 'ready',
  'schema-not-checked': 'ready',
  'runs-nothing': 'ready',
  'unsorted-input': 'ready',
  'stored-password': 'ready',
  'untested-database': 'ready',
  'differs-from-kettle': 'ready',
} as const satisfies Record<string, Status>;

/** The codes with which a live database says that a run would fail. */
export const databaseFailures: readonly Finding['code'][] = [
  'cannot-connect',
  'missing-table',
  'missing-column',
  'bad-sql',
  'type-mismatch',
  'unfilled-column',
];

export interface Finding {
  code: keyof typeof findingCodes;
  line: number;
  /** The step or entry. It is null for the file as a whole. */
  step: string | null;
  /** What is the matter, and what to do. */
  message: string;
  /** The variable, connection, path or feature that it is about. */
  subject?: string;
  /** It is set if a run can succeed in spite of what a database refuses. The message says when. */
  mayPass?: true;
}

/** A finding that holds only while some variables have the values that the planner knows. */
export type ProvisionalFinding = Finding & { variables?: string[] };

export const statusOf = (findings: readonly Finding[]): Status =>
  statuses[findings.reduce((worst, { code }) => Math.max(worst, statuses.indexOf(findingCodes[code])), 0)];

/** The message for something that only the run can know. */
export const unverifiedMessage = (what: string): string =>
  `${what} cannot be checked before the run, which stops if it needs something that samovar lacks.`;

const SHOWN_LENGTH = 80;

export const quoted = (text: string): string =>
  `"${text.length > SHOWN_LENGTH ? `${text.slice(0, SHOWN_LENGTH)}…` : text}"`;
