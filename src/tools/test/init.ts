import path from 'node:path';
import { existsLocally } from '../../io/local-files.js';
import { hasName, locatedUrls, SQLITE_FILE } from '../../project/connection-names.js';
import { Log } from '../../sdk/log.js';
import { rootVariables } from '../run/launch.js';
import { platformSettings, projectRuntime } from '../run/project.js';
import { withProjectFiles } from '../run/repointing/project-files.js';
import { verifyRepointing } from '../run/repointing/verify.js';
import { withPlatform } from '../run/run-platform.js';
import { draftTest, type DraftedNode } from './draft.js';
import type { SandboxedRun, SandboxedRunOptions } from './execute-file.js';
import { NeededVariables } from './needed-variables.js';
import type { Observation, Sample } from './observation.js';
import { storeRows } from './rows.js';
import { isWithin } from './sandbox.js';
import { withSandboxedRun } from './sandboxed-run.js';
import { SNAPSHOT, testOf, writeDocument, type StoredRows } from './test-file.js';

const SAMPLE_ROWS = 10;
/**
 * The maximum sample of a step that has input, such as a lookup. It keeps its output for all the rows that reach it.
 */
const MAX_LOOKUP_ROWS = 1000;

export type InitOptions = SandboxedRunOptions & {
  parameters: Record<string, string>;
  /** The variables that may be written into the test. Those from an env file are never written. */
  publicNames?: readonly string[];
};

const withoutEmptyParts = (parts: Record<string, object>): Record<string, object> =>
  Object.fromEntries(Object.entries(parts).filter(([, part]) => Object.keys(part).length));

const keysOf = (drafted: readonly DraftedNode[], isWanted: (each: DraftedNode) => unknown): string[] => [
  ...new Set(drafted.filter(isWanted).map(({ key }) => key)),
];

const recordOf = <T>(keys: readonly string[], valueOf: (key: string) => T): Record<string, T> =>
  Object.fromEntries(keys.map((key) => [key, valueOf(key)]));

/**
 * Writes a test beside a file, and returns its path. Steps that write outside the project become recorders. Steps that
 * read from outside it get mock rows: a sample if their connection is repointed, and otherwise none yet.
 */
export async function initTest(file: string, given: InitOptions): Promise<string> {
  const testFile = file.replace(/(\.k(tr|jb))?$/i, '.test.yaml');
  if (existsLocally(testFile)) throw new Error(`${testFile} is there already.`);
  const options = await withProjectFiles(file, given, given);
  const { parameters, scope } = options;
  const connections = locatedUrls(options.connections, '.');
  const project = isWithin(file, process.cwd()) ? process.cwd() : path.dirname(file);
  const needed = new NeededVariables();
  const { isJob, drafted } = await withPlatform(platformSettings(options), async () => {
    const start = { runtime: await projectRuntime(options), variables: rootVariables(), parameters };
    const definition = start.runtime.workspace.load(file);
    // Only repointed connections are opened, so the settings of tasks cannot conflict.
    await verifyRepointing(definition, start, { connections, scope: scope && { ...scope, tasks: [] } });
    return { isJob: definition.kind === 'job', drafted: await draftTest(definition, start, project, needed) };
  });

  const variables: Record<string, string> = {};
  const log = new Log('test', 'Minimal', given.onLog ? [given.onLog] : []);
  for (const name of needed.among(given.variables ?? {}, parameters)) {
    const value = given.variables?.[name] ?? '';
    if (given.publicNames?.includes(name) && !needed.isSecret(name, value)) variables[name] = value;
    else log.minimal(`The variable ${name} is not written into the test. Give it each time, if the test needs it.`);
  }

  const replaced = (under: DraftedNode['replacedUnder']): string[] =>
    keysOf(drafted, (one) => one.replacedUnder === under);
  const readers = drafted.filter(({ replacedUnder }) => replacedUnder === 'inputs');
  const inputs: Record<string, StoredRows> = {};
  for (const { key, layout } of readers) inputs[key] = storeRows({ layout, rows: [] });
  const setUp = {
    file: path.basename(file),
    clock: `${new Date().toISOString().slice(0, 10)}T12:00:00Z`,
    ...withoutEmptyParts({
      parameters,
      variables,
      inputs,
      record: replaced('record'),
      entries: recordOf(replaced('entries'), () => 'true'),
    }),
  };

  const attempt = (more: object, sample?: Sample): Promise<SandboxedRun> =>
    withSandboxedRun(
      testOf({ ...setUp, ...more }),
      testFile,
      { ...options, connections, sample, coverage: new Map() },
      (run) => run,
    );
  const allow = { paths: Object.values(connections).flatMap((url) => SQLITE_FILE.exec(url)?.[0] ?? []) };

  // Each reader is sampled in a run that uses the earlier samples, so that a lookup's rows match its input rows.
  const unsampled: string[] = [];
  for (const { key, connection = '', hasInput } of readers) {
    if (!hasName(Object.keys(connections), connection)) {
      unsampled.push(key);
      continue;
    }
    const sample = { key, limit: hasInput ? MAX_LOOKUP_ROWS : SAMPLE_ROWS };
    const { observation } = await attempt({ allow, expect: { rows: { [key]: SNAPSHOT } } }, sample);
    if (observation.sampleFailure)
      throw new Error(`No rows could be sampled from "${key}": ${observation.sampleFailure}`);
    const seen = observation.rows.get(key);
    if (seen) inputs[key] = storeRows({ layout: seen.layout, rows: seen.rows.slice(0, sample.limit) });
  }

  // A reader that is left without rows has an empty snapshot, which fails until it gets some.
  const rows = [...keysOf(drafted, (one) => one.showsResult), ...unsampled];
  const received = keysOf(readers, (one) => one.hasInput);
  const everything = {
    path: SNAPSHOT,
    rows: recordOf(rows, () => SNAPSHOT),
    received: recordOf(received, () => SNAPSHOT),
  };
  const { ok, observation } = await attempt({ expect: everything });
  const isComplete = ok && !unsampled.some((key) => observation.rows.has(key));
  writeDocument(testFile, {
    ...setUp,
    expect: {
      ...(isJob ? { path: SNAPSHOT } : {}),
      ...withoutEmptyParts(
        ok
          ? expectationsOf({ rows, received }, observation, isComplete)
          : { rows: everything.rows, received: everything.received },
      ),
      ...withoutEmptyParts({ settings: keysOf(drafted, (one) => one.hidesSettings) }),
    },
  });
  return testFile;
}

/** Leaves out the steps that did not run. A step that correctly has no rows is expected to have none. */
function expectationsOf(
  wanted: Record<'rows' | 'received', string[]>,
  observation: Observation,
  isComplete: boolean,
): Record<string, object> {
  const sections = ['rows', 'received'] as const;
  const hasRows = (section: (typeof sections)[number], key: string): boolean =>
    Boolean(observation[section].get(key)?.rows.length);
  const isMeaningful = isComplete && sections.some((section) => wanted[section].some((key) => hasRows(section, key)));
  return recordOf(sections, (name) => {
    const section = name as (typeof sections)[number];
    const ran = wanted[section].filter((key) => observation[section].has(key));
    return recordOf(ran, (key) => (isMeaningful && !hasRows(section, key) ? [] : SNAPSHOT));
  });
}
