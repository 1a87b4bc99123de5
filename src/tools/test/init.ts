import path from 'node:path';
import { hasName, locatedUrls, SQLITE_FILE } from '../../project/connection-names.js';
import { Log } from '../../sdk/log.js';
import { rootVariables } from '../run/launch.js';
import { platformSettings, projectRuntime } from '../run/project.js';
import { withProjectFiles } from '../run/repointing/project-files.js';
import { verifyRepointing } from '../run/repointing/verify.js';
import { withPlatform } from '../run/run-platform.js';
import { deliveriesOf } from './deliveries.js';
import { draftTest, type DraftedNode } from './draft.js';
import type { SandboxedRunOptions } from './execute-file.js';
import { firstExpectations, keysOf, recordOf, withoutEmptyParts } from './first-expectations.js';
import type { Masks } from './masks.js';
import { NeededVariables } from './needed-variables.js';
import { databasesOf, tablesToExpect } from './own-databases.js';
import { maskInputs, recordInputs, type Inputs, type Trial } from './record-inputs.js';
import { storeRows, type Rows } from './rows.js';
import { isWithin } from './sandbox.js';
import { withSandboxedRun } from './sandboxed-run.js';
import { SNAPSHOT, testOf } from './test-file.js';

export type InitOptions = SandboxedRunOptions & {
  parameters: Record<string, string>;
  /** The variables that may be written into the test. Those from an env file are never written. */
  publicNames?: readonly string[];
  /** The most rows that are recorded from one reader. */
  maxRows: number;
  /** The names of the fields whose recorded values are replaced. */
  masked: readonly string[];
  /** For each connection that gets a database of the test's own, the file of SQL that sets it up. */
  setups?: Record<string, string>;
  /** The files that mocked entries deliver. */
  downloads?: readonly [entry: string, file: string][];
  /** A step whose rows the test is to expect, and the rows that a preview shows of the readers. */
  previewed?: { step: string; rowsOf: (reader: string) => Promise<Rows | undefined> };
};

export interface NewTest {
  content: object;
  /** The names of the fields under `inputs`. */
  inputFields: string[];
}

export const testFileOf = (file: string): string => file.replace(/(\.k(tr|jb))?$/i, '.test.yaml');

function publicVariables(needed: NeededVariables, given: InitOptions, log: Log): Record<string, string> {
  const variables: Record<string, string> = {};
  for (const name of needed.among(given.variables ?? {}, given.parameters)) {
    const value = given.variables?.[name] ?? '';
    if (given.publicNames?.includes(name) && !needed.isSecret(name, value)) variables[name] = value;
    else log.minimal(`The variable ${name} is not written into the test. Give it each time, if the test needs it.`);
  }
  return variables;
}

function publicParameters(
  needed: NeededVariables,
  parameters: Record<string, string>,
  log: Log,
): Record<string, string> {
  const secret = Object.keys(parameters).filter((name) => needed.isSecret(name, parameters[name]));
  for (const name of secret) log.minimal(`The parameter ${name} is a secret, so it is not written into the test.`);
  return Object.fromEntries(Object.entries(parameters).filter(([name]) => !secret.includes(name)));
}

/** The rows of the steps under `inputs`, and the keys of those for which no rows could be got. */
async function inputsOf(
  drafted: readonly DraftedNode[],
  { connections = {}, endpoints = {}, previewed, maxRows, masked }: InitOptions,
  masks: Masks,
  trial: Trial,
): Promise<{ inputs: Inputs; unsampled: string[] }> {
  const readers = drafted.filter(({ replacedUnder }) => replacedUnder === 'inputs');
  const isRepointed = ({ connections: used, usesEndpoints }: DraftedNode): boolean =>
    used.length ? hasName(Object.keys(connections), used[0].name) : usesEndpoints && Object.keys(endpoints).length > 0;
  const inputs: Inputs = new Map(readers.map(({ key, layout }) => [key, { layout, rows: [] }]));
  const unsampled: string[] = [];
  for (const key of keysOf(readers, (one) => !isRepointed(one))) {
    const rows = await previewed?.rowsOf(key);
    if (rows) inputs.set(key, rows);
    else unsampled.push(key);
  }
  await recordInputs(inputs, readers.filter(isRepointed), maxRows, trial);
  if (!masked.length) return { inputs, unsampled };
  return { inputs: await maskInputs(inputs, readers, { names: masked, masks }, trial), unsampled };
}

/**
 * Makes a test for a file. Steps that write outside the project become recorders. Steps that read from outside it get
 * mock rows: a sample if their connection or server is repointed, and otherwise none yet. The test's own databases count
 * as part of the project.
 */
export async function newTest(file: string, given: InitOptions, masks: Masks): Promise<NewTest> {
  const options = await withProjectFiles(file, given, given);
  const { parameters, scope } = options;
  const connections = locatedUrls(options.connections, '.');
  const project = isWithin(file, process.cwd()) ? process.cwd() : path.dirname(file);
  const { setups = {}, downloads = [] } = given;
  const needed = new NeededVariables();
  const { isJob, drafted } = await withPlatform(platformSettings(options), async () => {
    const start = { runtime: await projectRuntime(options), variables: rootVariables(), parameters };
    const definition = start.runtime.workspace.load(file);
    // Only repointed connections are opened, so the settings of tasks cannot conflict.
    await verifyRepointing(definition, start, { connections, scope: scope && { ...scope, tasks: [] } });
    const provisions = { project, ownConnections: Object.keys(setups) };
    return { isJob: definition.kind === 'job', drafted: await draftTest(definition, start, provisions, needed) };
  });

  const log = new Log('test', 'Minimal', given.onLog ? [given.onLog] : []);
  const variables = publicVariables(needed, given, log);
  const clock = `${new Date().toISOString().slice(0, 10)}T12:00:00Z`;
  const databases = databasesOf(setups, drafted, path.dirname(file));
  const deliveries = deliveriesOf(downloads, drafted, path.dirname(file));
  const written = { parameters: publicParameters(needed, parameters, log), variables, databases };

  /** A recording may not write, so it also mocks what writes to the test's own databases. */
  function setUpWith(inputs: Inputs, isRecording = false): object {
    const replaced = (under: DraftedNode['replacedUnder']): string[] =>
      keysOf(drafted, (one) => one.replacedUnder === under || (isRecording && one.recordedUnder === under));
    const parts = withoutEmptyParts({
      ...written,
      inputs: Object.fromEntries([...inputs].map(([key, rows]) => [key, storeRows(rows)])),
      record: replaced('record'),
      entries: { ...recordOf(replaced('entries'), 'true'), ...deliveries },
    });
    return { file: path.basename(file), clock, ...parts };
  }
  const allow = { paths: Object.values(connections).flatMap((url) => SQLITE_FILE.exec(url)?.[0] ?? []) };
  const runOptions = { ...options, endpoints: given.endpoints, connections };
  const trial: Trial = (inputs, expect, sample) =>
    withSandboxedRun(
      testOf({ ...setUpWith(inputs, !!sample), ...(sample && { allow }), expect }),
      testFileOf(file),
      { ...runOptions, sample, coverage: new Map() },
      (run) => run,
    );

  const { inputs, unsampled } = await inputsOf(drafted, { ...given, connections }, masks, trial);
  const shown = drafted.map((one) => (one.key === given.previewed?.step ? { ...one, showsResult: true } : one));
  const expect = await firstExpectations(shown, unsampled, (everything) => trial(inputs, everything));
  if ('failure' in expect)
    log.minimal(`With these rows, ${path.basename(file)} aborts. Its test expects that, so check that it is right.`);
  const bare = testOf({ ...setUpWith(inputs), expect: { path: SNAPSHOT } });
  const tables = await tablesToExpect(bare, testFileOf(file), runOptions);
  return {
    content: {
      ...setUpWith(inputs),
      expect: { ...(isJob && { path: SNAPSHOT }), ...expect, ...withoutEmptyParts({ tables }) },
    },
    inputFields: [...inputs.values()].flatMap(({ layout }) => layout.names),
  };
}
