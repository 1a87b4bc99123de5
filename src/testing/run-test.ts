import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { Log } from '../engine/log.js';
import { findUnsupported } from '../engine/preflight.js';
import { confinePaths } from '../files/paths.js';
import { messageOf } from '../model/errors.js';
import { FileRepository } from '../model/repository.js';
import { maskSecrets } from '../model/secrets.js';
import { builtInProperties } from '../model/environment.js';
import { readText } from '../model/text-file.js';
import { createRun, rootVariables } from '../operations/launch.js';
import { projectRuntime, withPlatform, type ProjectOptions } from '../operations/project.js';
import { readDocument } from '../operations/yaml-file.js';
import { fromJson } from '../values/json.js';
import { platform, type PlatformSettings } from '../values/platform.js';
import { atUrl, ConfinedWorkspace, ThrowawayDatabases } from './databases.js';
import { Judge, type Outcome } from './judge.js';
import { Observation, type Coverage } from './observation.js';
import { inputRows, type Rows } from './rows.js';
import { Sandbox } from './sandbox.js';
import { installStandIns } from './stand-ins.js';
import { readSnapshot, readTest, SNAPSHOT_FORMAT, snapshotFileOf, writeDocument, type Test } from './test-file.js';

export interface TestOptions extends Pick<ProjectOptions, 'plugins' | 'variables'> {
  /** Makes the expectations agree with what the run did. */
  update?: boolean;
  timeoutSeconds: number;
  signal?: AbortSignal;
  coverage: Coverage;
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
  const beside = (name: string): string => path.resolve(path.dirname(file), name);
  const sandbox = new Sandbox(path.dirname(file), beside(test.file), test.allow.paths.map(beside));
  const databases = new ThrowawayDatabases(sandbox.folder);
  try {
    return await withPlatform(settingsOf(test, sandbox, options), async () => {
      confinePaths(sandbox.confine);
      if (test.clock) platform.settings.frozenAt = fromJson(test.clock, 'Date') as number;
      const judge = new Judge(test, readSnapshot(file), await perform(test, { sandbox, databases, beside }, options));
      if (!options.update || !judge.problems.length) return { problems: judge.problems.flat(), updated: false };
      if (Object.keys(judge.snapshot).length)
        writeDocument(snapshotFileOf(file), { format: String(SNAPSHOT_FORMAT), ...judge.snapshot });
      const document = readDocument(file);
      if (judge.updateInline(document)) writeDocument(file, document);
      return { problems: [], updated: true };
    });
  } finally {
    await databases.drop().finally(() => {
      confinePaths();
      sandbox.remove();
    });
  }
}

/** The machine's own kettle.properties, zone and locale play no part, so a test gives the same result anywhere. */
function settingsOf(test: Test, sandbox: Sandbox, options: TestOptions): PlatformSettings {
  const [language, country] = test.locale.split('_');
  const own = {
    'user.timezone': test.zone,
    'user.language': language,
    'user.country': country,
    'java.io.tmpdir': sandbox.temporary,
  };
  return {
    // Paths are confined on this thread only.
    properties: {
      ...builtInProperties(),
      ...own,
      ...options.variables,
      ...test.variables,
      SAMOVAR_THREADS: '1',
      SAMOVAR_FORCE_THREADS: 'N',
    },
    pathMappings: Object.entries(test.paths).map(([from, to]) => ({ from, to })),
    seed: test.seed,
  };
}

interface Surroundings {
  sandbox: Sandbox;
  databases: ThrowawayDatabases;
  /** A path that the test file gives, as a real one. */
  beside: (name: string) => string;
}

async function perform(
  test: Test,
  { sandbox, databases, beside }: Surroundings,
  options: TestOptions,
): Promise<Outcome> {
  for (const [name, text] of Object.entries(test.files)) {
    mkdirSync(path.dirname(sandbox.confine(name)), { recursive: true });
    writeFileSync(sandbox.confine(name), text);
  }
  const connections: Record<string, string> = {};
  for (const [name, { type, setup, setupFile, also }] of Object.entries(test.databases)) {
    const url = await databases.create(type, `${setupFile ? readText(beside(setupFile)) : ''}\n;${setup}`);
    for (const each of [name, ...also]) connections[each] = url;
  }
  const repository = test.repository ? new FileRepository(sandbox.confine(test.repository)) : undefined;
  const workspace = new ConfinedWorkspace({ connections, repository }, test.allow.connections);
  const observation = new Observation(test, options.coverage, (file) => sandbox.original(file));
  const runtime = { ...(await projectRuntime({ plugins: options.plugins })), workspace };
  runtime.observers.push(observation);
  const met = installStandIns(
    runtime,
    test,
    new Map(Object.entries(test.inputs).map(([name, input]) => [name, inputRows(input, beside)])),
  );

  const errors: string[] = [];
  const log = new Log('test', 'Error', [({ subject, text }) => errors.push(`${subject}: ${text}`)]);
  const timeout = AbortSignal.timeout(options.timeoutSeconds * 1000);
  const signal = AbortSignal.any([timeout, ...(options.signal ? [options.signal] : [])]);
  const definition = workspace.load(sandbox.confine(test.file));
  const undeclared = Object.keys(test.parameters).find(
    (name) => !definition.parameters.some((each) => each.name === name),
  );
  if (undeclared !== undefined) throw new Error(`${test.file} declares no parameter "${undeclared}".`);
  const { ok } = await createRun(definition, {
    runtime,
    log,
    signal,
    variables: rootVariables(),
    parameters: test.parameters,
    arguments: test.arguments,
  }).execute();
  if (signal.aborted)
    throw new Error(
      timeout.aborted ? `The run was stopped after ${options.timeoutSeconds} seconds.` : 'The run was stopped.',
    );
  requireOutcome(
    test,
    ok,
    errors.map((line) => line.replaceAll(sandbox.confine(test.file), test.file)),
  );
  const unmet = (): string | undefined =>
    [...Object.keys(test.inputs), ...test.record, ...Object.keys(test.entries)].find(
      (name) => !met.has(name) && !observation.names.has(name),
    );
  // This walks the branches that the run did not take, whose stand-ins are no slip of the pen.
  if (ok && unmet() !== undefined)
    await findUnsupported(definition, { runtime, variables: rootVariables(), parameters: test.parameters });
  if (ok && unmet() !== undefined) throw new Error(`No step or entry that could run is named "${unmet()}".`);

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
  const textOf = (file: string): string | null => (existsSync(file) ? readFileSync(file, 'utf8') : null);
  const files = new Map(Object.keys(test.expect.files).map((name) => [name, textOf(sandbox.confine(name))]));
  return { rows: observation.rows, errorRows: observation.errorRows, path: observation.path, tables, files };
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
