import { findingCodes, type Finding } from '../../planner/findings/finding.js';
import type { CheckedFile, CheckReport } from './report.js';

type Code = Finding['code'];

/** A title and advice for each code, in the order in which to work through them. */
export const codeGuide: Record<Code, readonly [title: string, advice: string]> = {
  'invalid-file': ['Repair the files that cannot be read', 'Repair the XML at that line, or remove the file.'],
  'unsupported-type': [
    'Replace the steps that samovar lacks',
    'Use other steps, or write a plugin. Each finding says what can take its place.',
  ],
  'unsupported-setting': [
    'Change the settings that samovar lacks',
    'A run refuses these files until the setting is changed.',
  ],
  'missing-driver': ['Install the missing packages', 'Each finding has the command.'],
  'missing-variable': [
    'Supply the variables',
    'Put them in a file for --env-file. --starter-env writes one to fill in.',
  ],
  'missing-connection': ['Supply the connections', 'Use --connection NAME=URL, shared.xml or JNDI.'],
  'cannot-connect': ['Reach the databases', 'Correct the address or the login, or use --connection NAME=URL.'],
  'windows-path': ['Map the Windows paths', "Use --map-path 'C:\\data=./data'."],
  'missing-path': ['Create or map the folders', 'Create each folder, or use --map-path.'],
  'missing-child': [
    'Supply the files that jobs run',
    'Add them, or use --repository or --map-path. They are not checked until then.',
  ],
  'missing-table': ['Create the tables', 'samovar ddl --connect prints the statements for the outputs.'],
  'missing-column': ['Add the columns', 'samovar ddl --connect prints the statements for the outputs.'],
  'bad-sql': ['Repair the SQL', 'The server refuses these statements.'],
  'type-mismatch': [
    'Match the types of fields and columns',
    'Convert the field with Select values, or change the column.',
  ],
  'unfilled-column': ['Fill the NOT NULL columns', 'Give the column a field, or a default.'],
  'broken-hop': ['Repair the hops', 'Open the file with "samovar edit", and draw the hop again.'],
  'bad-setting': ['Repair the settings', 'The step fails on them, as it does in Kettle.'],
  'missing-field': [
    'Supply the missing fields',
    'No earlier step makes the field, so the step fails when a row arrives.',
  ],
  'misread-setting': [
    'Correct the values that are misread',
    'The run does not fail on them, but takes them as something else.',
  ],
  'may-not-fit': [
    'Widen the columns, or check the values',
    'A long or unconvertible value will fail or be rounded. samovar ddl --connect widens columns.',
  ],
  'needs-queue': [
    'Set up workers for slave servers',
    "Run the job as a task with workers, or clear the server's name.",
  ],
  'known-only-at-run-time': [
    'Try what only a run can check',
    'Supply the file, or try the step with samovar preview or a test.',
  ],
  'unsupported-child': ['Jobs that run an unsupported file', 'They follow once that file is ready.'],
  'child-needs-setup': ['Jobs that run a file that needs setup', 'They follow once that file is ready.'],
  'missing-index': ['Look-ups without an index', 'samovar ddl --connect prints the indexes for the outputs.'],
  'schema-not-checked': ['Not checked against the database', 'Only a run can tell whether these work.'],
  'runs-nothing': ['Files in which no step runs', 'A run does nothing and succeeds, as in Kettle.'],
  'unsorted-input': ['Merges whose input may not be sorted', 'Make sure that the rows come in the order of the keys.'],
  'stored-password': ['Passwords in files', 'Anyone can decode them. Put variables in their place.'],
  'untested-database': ['Databases that have not been tested', 'Compare the results before relying on them.'],
  'differs-from-kettle': [
    "Steps whose output may differ from Kettle's",
    'They differ on purpose, in the ways that each finding lists.',
  ],
};

export interface Occurrence {
  file: CheckedFile;
  finding: Finding;
}

/** The findings that one change would resolve. */
export interface Cause {
  subject: string;
  occurrences: Occurrence[];
}

export interface CodeGroup {
  code: Code;
  causes: Cause[];
}

export const countFiles = (occurrences: readonly Occurrence[]): number =>
  new Set(occurrences.map(({ file }) => file)).size;

/** Whether there is something to do about a code, other than in another file. */
export const needsWork = (code: Code): boolean =>
  findingCodes[code] !== 'ready' && !/^(unsupported-child|child-needs-setup)$/.test(code);

/** Groups findings by code and cause. Within a code, the cause that is in the most files comes first. */
export function groupByCause({ files }: CheckReport): CodeGroup[] {
  const byCode = new Map(Object.keys(codeGuide).map((code) => [code as Code, new Map<string, Occurrence[]>()]));
  for (const file of files) {
    for (const finding of file.findings) {
      const causes = byCode.get(finding.code);
      const subject = finding.subject || finding.message;
      if (!causes?.get(subject)?.push({ file, finding })) causes?.set(subject, [{ file, finding }]);
    }
  }
  return [...byCode]
    .filter(([, causes]) => causes.size)
    .map(([code, causes]) => ({
      code,
      causes: [...causes]
        .map(([subject, occurrences]) => ({ subject, occurrences, files: countFiles(occurrences) }))
        .sort((a, b) => b.files - a.files || (a.subject < b.subject ? -1 : 1)),
    }));
}
