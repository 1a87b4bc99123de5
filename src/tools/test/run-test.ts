import { existsLocally, readLocalFile } from '../../io/local-files.js';
import { messageOf } from '../../values/errors.js';
import { maskSecrets } from '../../project/secrets.js';
import { readDocument } from '../../project/yaml-file.js';
import { atUrl } from './databases.js';
import { Judge, type Outcome } from './judge.js';
import type { Rows } from './rows.js';
import { readSnapshot, readTest, writeDocument, writeSnapshot, type Test } from './test-file.js';
import { withTrial, type Trial, type TrialOptions } from './trial.js';

export interface TestOptions extends TrialOptions {
  /** Makes the expectations agree with what the run did. */
  update?: boolean;
}

export interface TestResult {
  file: string;
  seconds: number;
  /** Empty if it passed. */
  problems: string[];
  updated: boolean;
}

export async function runTest(file: string, options: TestOptions): Promise<TestResult> {
  const started = performance.now();
  const verdict = await attemptTest(file, options).catch((error: unknown) => ({
    problems: messageOf(error).split('\n'),
    updated: false,
  }));
  return {
    file,
    seconds: (performance.now() - started) / 1000,
    ...verdict,
    problems: verdict.problems.map((problem) => maskSecrets(problem)),
  };
}

async function attemptTest(file: string, options: TestOptions): Promise<Pick<TestResult, 'problems' | 'updated'>> {
  const test = readTest(file);
  return withTrial(test, file, options, async (trial) => {
    const judge = new Judge(test, readSnapshot(file), await outcomeOf(test, trial));
    const blindSpots = judge.blindSpots(trial.emptyInputs, test.expect.failure !== undefined);
    if (!options.update || !judge.problems.length)
      return { problems: [...judge.problems.flat(), ...blindSpots], updated: false };
    if (Object.keys(judge.snapshot).length) writeSnapshot(file, judge.snapshot);
    const document = readDocument(file);
    if (judge.updateInline(document)) writeDocument(file, document);
    return { problems: blindSpots, updated: true };
  });
}

async function outcomeOf(test: Test, trial: Trial): Promise<Outcome> {
  const { ok, errors, observation, settings, connections } = trial;
  requireOutcome(test, ok, errors);
  const unknown = ok ? await trial.findUnknownName() : undefined;
  if (unknown !== undefined) throw new Error(`No step or entry that could run is named "${unknown}".`);

  const tables = new Map<string, Rows>();
  for (const [name, { connection = Object.keys(connections)[0], query }] of Object.entries(test.expect.tables)) {
    if (!connections[connection]) throw new Error(`The table "${name}" is in no database of the test.`);
    tables.set(
      name,
      await atUrl(connections[connection], (database) =>
        database.query(query ?? `SELECT * FROM ${database.names.table('', name)} ORDER BY 1`),
      ),
    );
  }
  const textOf = (file: string): string | null => (existsLocally(file) ? readLocalFile(file).toString() : null);
  const files = new Map(Object.keys(test.expect.files).map((name) => [name, textOf(trial.confine(name))]));
  const { rows, errorRows, received, path } = observation;
  return { rows, errorRows, received, settings, path, tables, files };
}

/** What the sandbox refused is never the failure that a test expects. */
function requireOutcome({ expect: { failure } }: Test, ok: boolean, errors: string[]): void {
  const wasRefused = errors.some((line) => line.includes('The test may not'));
  if (ok && failure !== undefined) throw new Error('The run succeeded, but the test expects a failure.');
  const isExpected =
    ok || failure === 'true' || (failure !== undefined && errors.some((line) => line.includes(failure)));
  if (isExpected && !wasRefused) return;
  throw new Error(
    [
      failure === undefined || wasRefused ? 'The run failed:' : `The run failed, but not with "${failure}":`,
      ...errors.map((line) => `  ${line}`),
    ].join('\n'),
  );
}
