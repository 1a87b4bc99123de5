import { readLocalFile } from '../../io/local-files.js';
import { findUnsupported } from '../../planner/unsupported.js';
import type { RunStart } from '../../planner/variables.js';
import { hasName, mergeConnections } from '../../project/connection-names.js';
import { FileRepository } from '../../project/repository.js';
import type { Definition } from '../../project/workspace.js';
import { Log, type LogSink } from '../../sdk/log.js';
import { createTopRun, rootVariables } from '../run/launch.js';
import { projectRuntime, type ProjectOptions } from '../run/project.js';
import { Survey } from '../run/repointing/survey.js';
import { verifyRepointing } from '../run/repointing/verify.js';
import { ConfinedWorkspace, type ThrowawayDatabases } from './databases.js';
import { installMocks } from './mocks.js';
import { Observation, type Coverage, type Sample } from './observation.js';
import { inputRows } from './rows.js';
import type { Sandbox } from './sandbox.js';
import { scriptText } from './set-up-script.js';
import { keyAmong, settingLines } from './step-keys.js';
import type { Test } from './test-file.js';

export interface SandboxedRunOptions extends ProjectOptions {
  timeoutSeconds: number;
  signal?: AbortSignal;
  coverage: Coverage;
  /** Gets the log line that says which samovar.yaml applies. */
  onLog?: LogSink;
  sample?: Sample;
  /** Gets the URLs of the test's own databases, once they are set up. */
  beforeRun?: (connections: Record<string, string>) => Promise<void>;
}

/** The results of running a test's file, before they are compared with its expectations. */
export interface SandboxedRun {
  ok: boolean;
  errors: string[];
  observation: Observation;
  /** The settings that the test expects to stay as they are. */
  settings: Map<string, string[]>;
  /** The URLs of the test's own databases. */
  connections: Record<string, string>;
  /** The steps under `inputs` that have no rows. */
  emptyInputs: string[];
  /** Finds a name under `inputs`, `record` or `entries` that no step or entry has. */
  findUnknownName: () => Promise<string | undefined>;
  /** Maps a path to the one that the run used. */
  confine: (name: string) => string;
}

interface TestEnvironment {
  sandbox: Sandbox;
  databases: ThrowawayDatabases;
  /** Resolves a path that is relative to the test file. */
  beside: (name: string) => string;
}

/** Creates the test's files and databases. Returns the URL for each connection name. */
async function createFixtures(
  test: Test,
  { sandbox, databases, beside }: TestEnvironment,
): Promise<Record<string, string>> {
  sandbox.write(test.files);
  const connections: Record<string, string> = {};
  for (const [name, { type, setup, setupFile, also }] of Object.entries(test.databases)) {
    const fromFile = setupFile ? scriptText(readLocalFile(beside(setupFile)), type) : '';
    const url = await databases.create(type, [fromFile, setup]);
    for (const each of [name, ...also]) connections[each] = url;
  }
  return connections;
}

function workspaceOf(
  test: Test,
  sandbox: Sandbox,
  connections: Record<string, string>,
  options: ProjectOptions,
): ConfinedWorkspace {
  const repositoryFolder = test.repository ?? options.repository;
  const repository = repositoryFolder ? new FileRepository(sandbox.confine(repositoryFolder)) : undefined;
  const urls = mergeConnections(options.connections, connections);
  return new ConfinedWorkspace({ connections: urls, repository }, [
    ...Object.keys(connections),
    ...test.allow.connections,
  ]);
}

function requireDeclaredParameters(test: Test, { parameters }: Definition): void {
  const undeclared = Object.keys(test.parameters).find((name) => !parameters.some((each) => each.name === name));
  if (undeclared !== undefined) throw new Error(`${test.file} declares no parameter "${undeclared}".`);
}

/** Runs the Kettle file of a test, with the test's mocks, in a sandbox that is already set up. */
export async function executeFile(
  test: Test,
  environment: TestEnvironment,
  options: SandboxedRunOptions,
): Promise<SandboxedRun> {
  const { sandbox, beside } = environment;
  const connections = await createFixtures(test, environment);
  await options.beforeRun?.(connections);

  const workspace = workspaceOf(test, sandbox, connections, options);
  const observation = new Observation(test, options.coverage, (file) => sandbox.original(file), options.sample);
  const runtime = {
    ...(await projectRuntime({ plugins: options.plugins, endpoints: options.endpoints })),
    workspace,
    isDry: Boolean(options.sample),
  };
  runtime.observers.push(observation);
  const inputs = new Map(Object.entries(test.inputs).map(([name, input]) => [name, inputRows(input, beside)]));
  const usedKeys = installMocks(runtime, test, inputs, observation, sandbox, options.sample);

  const errors: string[] = [];
  const log = new Log('test', 'Error', [({ subject, text }) => errors.push(`${subject}: ${text}`)]);
  const timeout = AbortSignal.timeout(options.timeoutSeconds * 1000);
  const signal = AbortSignal.any([timeout, ...(options.signal ? [options.signal] : [])]);

  const definition = workspace.load(sandbox.confine(test.file));
  requireDeclaredParameters(test, definition);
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

  const findUnusedKey = (): string | undefined =>
    [...inputs.keys(), ...test.record, ...Object.keys(test.entries)].find(
      (name) => !usedKeys.has(name) && !observation.names.has(name),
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
      // This visits the branches that the run did not take, so that their mocks are not reported as misspelt.
      if (findUnusedKey() !== undefined) await findUnsupported(definition, start);
      return findUnusedKey();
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
  const isNotOwn = (name: string): boolean => !hasName(Object.keys(own), name);
  return {
    variables,
    connections: mergeConnections(connections, own),
    scope: scope && {
      ...scope,
      connections: scope.connections.filter(isNotOwn),
      tasks: scope.tasks.map((task) => ({ ...task, connections: task.connections.filter(isNotOwn) })),
    },
  };
}
