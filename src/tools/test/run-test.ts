import { existsLocally, readLocalFile } from '../../io/local-files.js';
import { maskSecrets } from '../../project/secrets.js';
import { readDocument } from '../../project/yaml-file.js';
import { messageOf } from '../../values/errors.js';
import { withDatabaseAt } from './databases.js';
import type { SandboxedRun, SandboxedRunOptions } from './execute-file.js';
import { ExpectationCheck, type Outcome } from './expectations.js';
import type { Rows } from './rows.js';
import { withSandboxedRun } from './sandboxed-run.js';
import { readSnapshot, readTest, writeDocument, writeSnapshot, type Test } from './test-file.js';

export interface TestOptions extends SandboxedRunOptions {
  /** Whether to update the expectations to match the run. */
  update?: boolean;
}

export interface TestResult {
  file: string;
  seconds: number;
  /** It is empty if the test passed. */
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
  return withSandboxedRun(test, file, options, async (run) => {
    const check = new ExpectationCheck(test, readSnapshot(file), await outcomeOf(test, run));
    const emptySnapshotProblems = check.emptySnapshotProblems(run.emptyInputs, test.expect.failure !== undefined);
    if (!options.update || !check.problems.length)
      return { problems: [...check.problems.flat(), ...emptySnapshotProblems], updated: false };
    if (Object.keys(check.snapshot).length) writeSnapshot(file, check.snapshot);
    const document = readDocument(file);
    if (check.updateInline(document)) writeDocument(file, document);
    return { problems: emptySnapshotProblems, updated: true };
  });
}

async function outcomeOf(test: Test, run: SandboxedRun): Promise<Outcome> {
  const { ok, errors, observation, settings, connections } = run;
  requireOutcome(test, ok, errors);
  const unknown = ok ? await run.findUnknownName() : undefined;
  if (unknown !== undefined) throw new Error(`No step or entry that could run is named "${unknown}".`);

  const tables = new Map<string, Rows>();
  for (const [name, { connection = Object.keys(connections)[0], query, ordered }] of Object.entries(
    test.expect.tables,
  )) {
    if (!connections[connection]) throw new Error(`The table "${name}" is in no database of the test.`);
    tables.set(
      name,
      await withDatabaseAt(connections[connection], (database) =>
        database.query(query ?? `SELECT * FROM ${database.names.table('', name)}${ordered ? ' ORDER BY 1' : ''}`),
      ),
    );
  }
  const textOf = (file: string): string | null => (existsLocally(file) ? readLocalFile(file).toString() : null);
  const files = new Map(Object.keys(test.expect.files).map((name) => [name, textOf(run.confine(name))]));
  const { rows, errorRows, received, path } = observation;
  return { rows, errorRows, received, settings, path, tables, files };
}

/**
 * Throws unless the run succeeded or failed as expected. A refusal by the sandbox never counts as an expected failure.
 */
function requireOutcome({ expect: { failure } }: Test, ok: boolean, errors: string[]): void {
  const wasRefused = errors.some((line) => /The test may not|since the run has endpoints/.test(line));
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
