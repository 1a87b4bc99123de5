import path from 'node:path';
import { existsLocally } from '../../io/local-files.js';
import { Log } from '../../sdk/log.js';
import { hasName, locatedUrls, SQLITE_FILE } from '../../project/connection-names.js';
import { rootVariables } from '../run/launch.js';
import { platformSettings, projectRuntime } from '../run/project.js';
import { withPlatform } from '../run/run-platform.js';
import { withProjectFiles } from '../run/repointing/project-files.js';
import { verifyRepointing } from '../run/repointing/verify.js';
import { draftTest, type Drafted } from './draft.js';
import { NeededVariables } from './needed-variables.js';
import type { Observation, Sample } from './observation.js';
import { storeRows } from './rows.js';
import { isWithin } from './sandbox.js';
import { SNAPSHOT, testOf, writeDocument, type StoredRows } from './test-file.js';
import { withTrial, type Trial, type TrialOptions } from './trial.js';

const SAMPLE_ROWS = 10;
/** A step such as a look-up keeps what it makes of all the rows that reach it, up to so many. */
const MOST_FED_ROWS = 1000;

export type InitOptions = TrialOptions & {
  parameters: Record<string, string>;
  /** The variables that the test may hold. Those from an env file stay there. */
  publicNames?: readonly string[];
};

const withoutEmptyParts = (parts: Record<string, object>): Record<string, object> =>
  Object.fromEntries(Object.entries(parts).filter(([, part]) => Object.keys(part).length));

const keysOf = (drafted: readonly Drafted[], isWanted: (each: Drafted) => unknown): string[] => [
  ...new Set(drafted.filter(isWanted).map(({ key }) => key)),
];

const each = <T>(keys: readonly string[], valueOf: (key: string) => T): Record<string, T> =>
  Object.fromEntries(keys.map((key) => [key, valueOf(key)]));

/**
 * Writes a test beside a file, and gives its path. Writers that leave the project become recorders, and readers that do get
 * rows of their own: a sample if their connection is repointed, and otherwise none yet.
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
    // Only repointed connections are opened, so a task's own settings can leave no doubt.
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

  const replaced = (under: Drafted['replacedUnder']): string[] => keysOf(drafted, (one) => one.replacedUnder === under);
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
      entries: each(replaced('entries'), () => 'true'),
    }),
  };

  const attempt = (more: object, sample?: Sample): Promise<Trial> =>
    withTrial(
      testOf({ ...setUp, ...more }),
      testFile,
      { ...options, connections, sample, coverage: new Map() },
      (trial) => trial,
    );
  const allow = { paths: Object.values(connections).flatMap((url) => SQLITE_FILE.exec(url)?.[0] ?? []) };

  // Each is sampled in a run that has the samples before it, so that a look-up's rows fit those that feed it.
  const unsampled: string[] = [];
  for (const { key, connection = '', isFed } of readers) {
    if (!hasName(Object.keys(connections), connection)) {
      unsampled.push(key);
      continue;
    }
    const sample = { key, limit: isFed ? MOST_FED_ROWS : SAMPLE_ROWS };
    const { observation } = await attempt({ allow, expect: { rows: { [key]: SNAPSHOT } } }, sample);
    if (observation.sampleFailure)
      throw new Error(`No rows could be sampled from "${key}": ${observation.sampleFailure}`);
    const seen = observation.rows.get(key);
    if (seen) inputs[key] = storeRows({ layout: seen.layout, rows: seen.rows.slice(0, sample.limit) });
  }

  // A reader that is left without rows has an empty snapshot, which fails until it gets some.
  const rows = [...keysOf(drafted, (one) => one.showsResult), ...unsampled];
  const received = keysOf(readers, (one) => one.isFed);
  const everything = { path: SNAPSHOT, rows: each(rows, () => SNAPSHOT), received: each(received, () => SNAPSHOT) };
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

/** Leaves out the steps that did not run. One that rightly has no rows is expected to have none. */
function expectationsOf(
  wanted: Record<'rows' | 'received', string[]>,
  observation: Observation,
  isComplete: boolean,
): Record<string, object> {
  const sections = ['rows', 'received'] as const;
  const hasRows = (section: (typeof sections)[number], key: string): boolean =>
    Boolean(observation[section].get(key)?.rows.length);
  const isTelling = isComplete && sections.some((section) => wanted[section].some((key) => hasRows(section, key)));
  return each(sections, (name) => {
    const section = name as (typeof sections)[number];
    const ran = wanted[section].filter((key) => observation[section].has(key));
    return each(ran, (key) => (isTelling && !hasRows(section, key) ? [] : SNAPSHOT));
  });
}
