import { isScalar, isSeq, type Document } from 'yaml';
import { messageOf } from '../../values/errors.js';
import { field } from '../../values/field.js';
import { Layout } from '../../values/layout.js';
import { differences, layoutOf, parseRows, selectFields, storeRows, type Rows } from './rows.js';
import { SNAPSHOT, type ExpectedRows, type Snapshot, type Test } from './test-file.js';
import { unmatched } from './unmatched.js';

/** The results of a run for which its test has expectations. */
export interface Outcome {
  rows: Map<string, Rows>;
  errorRows: Map<string, Rows>;
  received: Map<string, Rows>;
  settings: Map<string, string[]>;
  tables: Map<string, Rows>;
  /** The text is null if the file does not exist. */
  files: Map<string, string | null>;
  path: string[];
}

const titles = { rows: 'Rows of', errorRows: 'Error rows of', received: 'Rows received by', tables: 'Table' };

const linesOf = (name: string, lines: string[]): Rows => ({
  layout: new Layout([field(name, 'String')]),
  rows: lines.map((line) => [line]),
});

/** Null stands for a file that does not exist. */
function fileDifferences(expected: string | null, actual: string | null): string[] {
  if (expected === null) return actual === null ? [] : ['it should not exist'];
  if (actual === null) return ['it was not written'];
  const lines = (text: string): Rows => linesOf('line', text.split(/(?<=\n)/));
  return differences(lines(expected), lines(actual), true);
}

/** Compares an outcome with a test's expectations, and can update the expectations to match it. */
export class ExpectationCheck {
  /** A title and its lines for each expectation that is not met. */
  readonly problems: string[][] = [];
  /** The snapshot that would match the outcome. */
  readonly snapshot: Snapshot = {};
  readonly #inlineUpdates: { keys: string[]; value: unknown }[] = [];
  /** The titles of the snapshots that are empty. */
  readonly #emptySnapshots: string[] = [];
  /** How many expectations of data are not empty snapshots. */
  #meaningfulCount = 0;

  constructor({ expect }: Test, stored: Snapshot, outcome: Outcome) {
    for (const section of ['rows', 'errorRows', 'received', 'tables'] as const) {
      for (const [name, expected] of Object.entries(expect[section]))
        this.#checkRows(section, name, expected, stored, outcome[section].get(name));
    }
    for (const [name, given] of Object.entries(expect.files))
      this.#checkFile(name, given, stored, outcome.files.get(name) ?? null);
    for (const name of expect.settings) this.#checkSettings(name, stored, outcome.settings.get(name));
    if (expect.path) this.#checkPath(expect.path, stored, outcome.path);
  }

  /**
   * Explains why the test proves too little to pass, even with --update. An empty snapshot can be right if the test
   * also expects other data, but not if a step under `inputs` has no rows.
   */
  emptySnapshotProblems(emptyInputs: readonly string[], expectsFailure: boolean): string[] {
    if (!this.#emptySnapshots.length || ((this.#meaningfulCount || expectsFailure) && !emptyInputs.length)) return [];
    const advice = emptyInputs.length
      ? `Add rows under \`inputs\` for ${emptyInputs.map((name) => `"${name}"`).join(', ')}, and run with --update.`
      : 'Give the run rows that get there, and run with --update.';
    return [
      'An empty snapshot proves nothing:',
      ...this.#emptySnapshots.map((title) => `  ${title}`),
      `${advice} Where nothing is the right result, write [] in place of the word snapshot.`,
    ];
  }

  /** Rewrites the failed expectations that are written in the test file itself. Returns whether there were any. */
  updateInline(document: Document): boolean {
    for (const { keys, value } of this.#inlineUpdates) {
      const place = ['expect', ...keys];
      const node = document.getIn(place, true);
      const isWhole = isSeq(node) || isScalar(node);
      const { fields, rows } = (value ?? {}) as { fields?: unknown; rows?: unknown };
      document.setIn(isWhole ? place : [...place, 'rows'], document.createNode(rows ?? value));
      if (!isWhole && document.hasIn([...place, 'fields']))
        document.setIn([...place, 'fields'], document.createNode(fields));
    }
    return this.#inlineUpdates.length > 0;
  }

  #checkRows(section: keyof typeof titles, name: string, expected: ExpectedRows, stored: Snapshot, seen?: Rows): void {
    const title = `${titles[section]} "${name}"`;
    if (!seen) throw new Error(`No step named "${name}" ran.`);
    const actual = expected.fields ? selectFields(seen, layoutOf(expected.fields).names) : seen;
    const kept = storeRows(actual);
    if (!expected.ordered) kept.rows.sort((a, b) => (JSON.stringify(a) < JSON.stringify(b) ? -1 : 1));
    const isSnapshot = expected.rows === SNAPSHOT;
    if (isSnapshot) (this.snapshot[section] ??= {})[name] = kept;
    if (isSnapshot && !kept.rows.length) this.#emptySnapshots.push(title);
    else this.#meaningfulCount++;
    const wanted = isSnapshot
      ? stored[section]?.[name]
      : { fields: expected.fields, rows: expected.rows as Exclude<ExpectedRows['rows'], string> };
    let found: string[] | undefined;
    try {
      found =
        wanted &&
        differences(
          parseRows(wanted.fields ? layoutOf(wanted.fields) : actual.layout, wanted.rows),
          actual,
          expected.ordered,
        );
    } catch (error) {
      found = [messageOf(error)];
    }
    this.#report(title, found, isSnapshot ? undefined : { keys: [section, name], value: kept });
  }

  #checkFile(name: string, given: string | null, stored: Snapshot, actual: string | null): void {
    const title = `File ${name}`;
    const isSnapshot = given === SNAPSHOT;
    const expected = isSnapshot ? stored.files?.[name] : given;
    if (isSnapshot) (this.snapshot.files ??= {})[name] = actual;
    if (isSnapshot && !actual) this.#emptySnapshots.push(title);
    else this.#meaningfulCount++;
    const found = expected === undefined ? undefined : fileDifferences(expected, actual);
    this.#report(title, found, isSnapshot ? undefined : { keys: ['files', name], value: actual });
  }

  #checkSettings(name: string, stored: Snapshot, actual: string[] | undefined): void {
    if (!actual) throw new Error(`No step or entry is named "${name}".`);
    (this.snapshot.settings ??= {})[name] = actual;
    const expected = stored.settings?.[name];
    const [removed, added] = unmatched([expected ?? [], actual], (line) => line);
    const changes = [...removed.map((line) => `was ${line}`), ...added.map((line) => `now ${line}`)];
    if (!changes.length && expected?.join('\n') !== actual.join('\n')) changes.push('their order has changed');
    this.#report(`Settings of "${name}"`, expected && changes);
  }

  #checkPath(given: string[] | typeof SNAPSHOT, stored: Snapshot, actual: string[]): void {
    const isSnapshot = given === SNAPSHOT;
    const expected = isSnapshot ? stored.path : given;
    if (isSnapshot) this.snapshot.path = actual;
    const found = expected && differences(linesOf('entry', expected), linesOf('entry', actual), true);
    this.#report("The job's path", found, isSnapshot ? undefined : { keys: ['path'], value: actual });
  }

  /** `found` lists the differences. It is undefined if there is no snapshot to compare with. */
  #report(title: string, found: string[] | undefined, update?: { keys: string[]; value: unknown }): void {
    if (found?.length === 0) return;
    this.problems.push([
      `${title}:`,
      ...(found ?? ['there is no snapshot of it yet; run with --update']).map((line) => `  ${line}`),
    ]);
    if (update) this.#inlineUpdates.push(update);
  }
}
