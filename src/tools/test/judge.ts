import { isScalar, isSeq, type Document } from 'yaml';
import { messageOf } from '../../values/errors.js';
import { field } from '../../values/field.js';
import { Layout } from '../../values/layout.js';
import { differences, layoutOf, parseRows, project, storeRows, type Rows } from './rows.js';
import { SNAPSHOT, type ExpectedRows, type Snapshot, type Test } from './test-file.js';
import { unmatched } from './unmatched.js';

/** What a run did, of all that its test has expectations of. */
export interface Outcome {
  rows: Map<string, Rows>;
  errorRows: Map<string, Rows>;
  received: Map<string, Rows>;
  settings: Map<string, string[]>;
  tables: Map<string, Rows>;
  /** Null for a file that is not there. */
  files: Map<string, string | null>;
  path: string[];
}

const titles = { rows: 'Rows of', errorRows: 'Error rows of', received: 'Rows received by', tables: 'Table' };

const linesOf = (name: string, lines: string[]): Rows => ({
  layout: new Layout([field(name, 'String')]),
  rows: lines.map((line) => [line]),
});

/** Holds an outcome against a test's expectations, and can make the expectations agree with it. */
export class Judge {
  /** A title and its lines for each expectation that is not met. */
  readonly problems: string[][] = [];
  /** The snapshot that the outcome would meet. */
  readonly snapshot: Snapshot = {};
  readonly #inlineUpdates: { keys: string[]; value: unknown }[] = [];
  /** The titles of the snapshots that hold nothing, and how many other expectations of data there are. */
  readonly #empty: string[] = [];
  #telling = 0;

  constructor({ expect }: Test, stored: Snapshot, outcome: Outcome) {
    for (const section of ['rows', 'errorRows', 'received', 'tables'] as const) {
      for (const [name, expected] of Object.entries(expect[section]))
        this.#judgeRows(section, name, expected, stored, outcome[section].get(name));
    }
    for (const [name, given] of Object.entries(expect.files)) {
      const actual = outcome.files.get(name) ?? null;
      const expected = given === SNAPSHOT ? stored.files?.[name] : given;
      if (given === SNAPSHOT) (this.snapshot.files ??= {})[name] = actual;
      if (given === SNAPSHOT && !actual) this.#empty.push(`File ${name}`);
      else this.#telling++;
      const lines = (text: string | null): Rows => linesOf('line', text?.split(/(?<=\n)/) ?? []);
      const found =
        expected === undefined
          ? undefined
          : (expected === null) !== (actual === null)
            ? [actual === null ? 'it was not written' : 'it should not exist']
            : differences(lines(expected), lines(actual), true);
      this.#note(`File ${name}`, found, given === SNAPSHOT ? undefined : { keys: ['files', name], value: actual });
    }
    for (const name of expect.settings) {
      const actual = outcome.settings.get(name);
      if (!actual) throw new Error(`No step or entry is named "${name}".`);
      (this.snapshot.settings ??= {})[name] = actual;
      const expected = stored.settings?.[name];
      const [gone, added] = unmatched([expected ?? [], actual], (line) => line);
      const changes = [...gone.map((line) => `was ${line}`), ...added.map((line) => `now ${line}`)];
      if (!changes.length && expected?.join('\n') !== actual.join('\n')) changes.push('their order has changed');
      this.#note(`Settings of "${name}"`, expected && changes);
    }
    if (expect.path) {
      const isSnapshot = expect.path === SNAPSHOT;
      const expected = isSnapshot ? stored.path : (expect.path as string[]);
      if (isSnapshot) this.snapshot.path = outcome.path;
      const found = expected && differences(linesOf('entry', expected), linesOf('entry', outcome.path), true);
      this.#note("The job's path", found, isSnapshot ? undefined : { keys: ['path'], value: outcome.path });
    }
  }

  /**
   * Why the test proves too little to pass, whatever is accepted. An empty snapshot can be right beside others, but not
   * where a step under `inputs` has been given no rows.
   */
  blindSpots(emptyInputs: readonly string[], expectsFailure: boolean): string[] {
    if (!this.#empty.length || ((this.#telling || expectsFailure) && !emptyInputs.length)) return [];
    const advice = emptyInputs.length
      ? `Add rows under \`inputs\` for ${emptyInputs.map((name) => `"${name}"`).join(', ')}, and run with --update.`
      : 'Give the run rows that get there, and run with --update.';
    return [
      'An empty snapshot proves nothing:',
      ...this.#empty.map((title) => `  ${title}`),
      `${advice} Where nothing is the right result, write [] in place of the word snapshot.`,
    ];
  }

  /** Rewrites the expectations in the test's own text that are not met. Gives whether there were any. */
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

  #judgeRows(section: keyof typeof titles, name: string, expected: ExpectedRows, stored: Snapshot, seen?: Rows): void {
    const title = `${titles[section]} "${name}"`;
    if (!seen) throw new Error(`No step named "${name}" ran.`);
    const actual = expected.fields ? project(seen, layoutOf(expected.fields).names) : seen;
    const kept = storeRows(actual);
    if (!expected.ordered) kept.rows.sort((a, b) => (JSON.stringify(a) < JSON.stringify(b) ? -1 : 1));
    const isSnapshot = expected.rows === SNAPSHOT;
    if (isSnapshot) (this.snapshot[section] ??= {})[name] = kept;
    if (isSnapshot && !kept.rows.length) this.#empty.push(title);
    else this.#telling++;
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
    this.#note(title, found, isSnapshot ? undefined : { keys: [section, name], value: kept });
  }

  #note(title: string, found: string[] | undefined, update?: { keys: string[]; value: unknown }): void {
    if (found?.length === 0) return;
    this.problems.push([
      `${title}:`,
      ...(found ?? ['there is no snapshot of it yet; run with --update']).map((line) => `  ${line}`),
    ]);
    if (update) this.#inlineUpdates.push(update);
  }
}
