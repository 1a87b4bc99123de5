import path from 'node:path';
import { confinePaths } from '../../io/file-system/names.js';
import { makeLocalFolder, writeLocalFileInPlace } from '../../io/local-files.js';
import { readText } from '../../io/text/text-file.js';
import { findUnsupported } from '../../planner/unsupported.js';
import { hasName, mergeConnections } from '../../project/connection-names.js';
import { builtInProperties } from '../../project/environment.js';
import { FileRepository } from '../../project/repository.js';
import type { Definition } from '../../project/workspace.js';
import { Log, type LogSink } from '../../sdk/log.js';
import { fromJson } from '../../values/json.js';
import { platform, type PlatformSettings } from '../../values/platform.js';
import { createTopRun, rootVariables } from '../run/launch.js';
import { mergePaths, projectRuntime, type ProjectOptions } from '../run/project.js';
import { withProjectFiles } from '../run/repointing/project-files.js';
import { Survey } from '../run/repointing/survey.js';
import type { RunStart } from '../../planner/variables.js';
import { verifyRepointing } from '../run/repointing/verify.js';
import { withPlatform } from '../run/run-platform.js';
import { ConfinedWorkspace, ThrowawayDatabases } from './databases.js';
import { installMocks } from './mocks.js';
import { Observation, type Coverage, type Sample } from './observation.js';
import { inputRows } from './rows.js';
import { Sandbox } from './sandbox.js';
import { keyAmong, settingLines } from './step-keys.js';
import type { Test } from './test-file.js';

export interface TrialOptions extends ProjectOptions {
  timeoutSeconds: number;
  signal?: AbortSignal;
  coverage: Coverage;
  /** Told which samovar.yaml applies. */
  onLog?: LogSink;
  sample?: Sample;
}

/** What came of running a test's file, before it is judged. */
export interface Trial {
  ok: boolean;
  errors: string[];
  observation: Observation;
  /** The settings that the test expects to stay as they are. */
  settings: Map<string, string[]>;
  /** The URLs of the test's own databases. */
  connections: Record<string, string>;
  /** The steps under `inputs` that have no rows. */
  emptyInputs: string[];
  /** A name under `inputs`, `record` or `entries` that no step or entry has. */
  findUnknownName: () => Promise<string | undefined>;
  /** Where the run had a path. */
  confine: (name: string) => string;
}

/** Runs a test's file in a scratch folder. `conclude` is called while that and the test's databases are still there. */
export async function withTrial<T>(
  test: Test,
  file: string,
  given: TrialOptions,
  conclude: (trial: Trial) => T | Promise<T>,
): Promise<T> {
  const beside = (name: string): string => path.resolve(path.dirname(file), name);
  const variables = { ...given.variables, ...test.variables };
  const options = await withProjectFiles(
    beside(test.file),
    { ...given, variables },
    { ...given, parameters: test.parameters },
  );
  const sandbox = new Sandbox(path.dirname(file), beside(test.file), test.allow.paths.map(beside));
  const databases = new ThrowawayDatabases(sandbox.folder);
  try {
    return await withPlatform(settingsOf(test, sandbox, options), async () => {
      confinePaths(sandbox.confine);
      if (test.clock) platform.settings.frozenAt = fromJson(test.clock, 'Date') as number;
      return conclude(await perform(test, { sandbox, databases, beside }, options));
    });
  } finally {
    await databases.drop().finally(() => {
      confinePaths();
      sandbox.remove();
    });
  }
}

/** The machine's own kettle.properties, zone and locale play no part, so a test gives the same result anywhere. */
function settingsOf(test: Test, sandbox: Sandbox, options: TrialOptions): PlatformSettings {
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
      SAMOVAR_THREADS: '1',
      SAMOVAR_FORCE_THREADS: 'N',
    },
    pathMappings: Object.entries(mergePaths(options.paths, test.paths)).map(([from, to]) => ({ from, to })),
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
  options: TrialOptions,
): Promise<Trial> {
  for (const [name, text] of Object.entries(test.files)) {
    makeLocalFolder(path.dirname(sandbox.confine(name)));
    writeLocalFileInPlace(sandbox.confine(name), text);
  }
  const connections: Record<string, string> = {};
  for (const [name, { type, setup, setupFile, also }] of Object.entries(test.databases)) {
    const url = await databases.create(type, `${setupFile ? readText(beside(setupFile)) : ''}\n;${setup}`);
    for (const each of [name, ...also]) connections[each] = url;
  }
  const repositoryFolder = test.repository ?? options.repository;
  const repository = repositoryFolder ? new FileRepository(sandbox.confine(repositoryFolder)) : undefined;
  const urls = mergeConnections(options.connections, connections);
  const workspace = new ConfinedWorkspace({ connections: urls, repository }, [
    ...Object.keys(connections),
    ...test.allow.connections,
  ]);
  const observation = new Observation(test, options.coverage, (file) => sandbox.original(file), options.sample);
  const runtime = {
    ...(await projectRuntime({ plugins: options.plugins })),
    workspace,
    isDry: Boolean(options.sample),
  };
  runtime.observers.push(observation);
  const inputs = new Map(Object.entries(test.inputs).map(([name, input]) => [name, inputRows(input, beside)]));
  const met = installMocks(runtime, test, inputs, observation, options.sample);

  const errors: string[] = [];
  const log = new Log('test', 'Error', [({ subject, text }) => errors.push(`${subject}: ${text}`)]);
  const timeout = AbortSignal.timeout(options.timeoutSeconds * 1000);
  const signal = AbortSignal.any([timeout, ...(options.signal ? [options.signal] : [])]);
  const definition = workspace.load(sandbox.confine(test.file));
  const undeclared = Object.keys(test.parameters).find(
    (name) => !definition.parameters.some((each) => each.name === name),
  );
  if (undeclared !== undefined) throw new Error(`${test.file} declares no parameter "${undeclared}".`);
  const start = { runtime, variables: rootVariables(), parameters: test.parameters };
  await verifyRepointing(definition, start, repointingOf(test, connections, options), beside(test.file));
  const settings = await settingsNamed(test.expect.settings, definition, start);
  const { ok } = await createTopRun(definition, {
    ...start,
    log,
    signal: AbortSignal.any([signal, observation.sampled]),
    arguments: test.arguments,
  }).execute();
  if (signal.aborted)
    throw new Error(
      timeout.aborted ? `The run was stopped after ${options.timeoutSeconds} seconds.` : 'The run was stopped.',
    );

  const unmet = (): string | undefined =>
    [...inputs.keys(), ...test.record, ...Object.keys(test.entries)].find(
      (name) => !met.has(name) && !observation.names.has(name),
    );
  return {
    ok,
    errors: errors.map((line) => line.replaceAll(sandbox.confine(test.file), test.file)),
    observation,
    settings,
    connections,
    emptyInputs: [...inputs]
      .filter(([name, { rows }]) => !rows.length && observation.names.has(name))
      .map(([name]) => name),
    async findUnknownName() {
      // This walks the branches that the run did not take, whose stand-ins are no slip of the pen.
      if (unmet() !== undefined) await findUnsupported(definition, start);
      return unmet();
    },
    confine: sandbox.confine,
  };
}

async function settingsNamed(
  keys: string[],
  definition: Definition,
  start: RunStart & { runtime: { workspace: ConfinedWorkspace } },
): Promise<Map<string, string[]>> {
  const settings = new Map<string, string[]>();
  // The survey loads the children.
  if (keys.length) await new Survey().add(definition, start);
  for (const [xml, { name, file }] of start.runtime.workspace.nodes) {
    const key = keyAmong(keys, file, name);
    if (key !== undefined) settings.set(key, [...(settings.get(key) ?? []), ...settingLines(xml)]);
  }
  return settings;
}

/** A samovar.yaml matters only to the connections that the test allows, since no other can be opened. */
function repointingOf(
  test: Test,
  own: Record<string, string>,
  { connections, variables, scope }: ProjectOptions,
): ProjectOptions {
  if (!test.allow.connections.length) return { connections: own };
  const isLeft = (name: string): boolean => !hasName(Object.keys(own), name);
  return {
    variables,
    connections: mergeConnections(connections, own),
    scope: scope && {
      ...scope,
      connections: scope.connections.filter(isLeft),
      tasks: scope.tasks.map((task) => ({ ...task, connections: task.connections.filter(isLeft) })),
    },
  };
}
