import { repointed } from '../../document/connection.js';
import type { NodeDefinition } from '../../document/definition.js';
import type { Setting } from '../../document/settings.js';
import { Variables } from '../../project/variables.js';
import type { Runtime } from '../../runtime/runtime.js';
import { defineEntry } from '../../sdk/define-entry.js';
import type { StepDefinition } from '../../sdk/define-step.js';
import { permissionsFor, type Permission } from '../../sdk/effects.js';
import { attempt } from '../../values/errors.js';
import { platform } from '../../values/platform.js';
import { recorder } from '../run/recorder.js';
import { rowSource } from '../run/rows.js';
import type { ConfinedWorkspace } from './databases.js';
import type { Observation, Sample } from './observation.js';
import type { Rows } from './rows.js';
import type { Sandbox } from './sandbox.js';
import { keyAmong } from './step-keys.js';
import type { Test } from './test-file.js';

const LOCKING_CLAUSE = /\s+FOR\s+(UPDATE|SHARE)(\s+(NOWAIT|SKIP\s+LOCKED))?[\s;]*$/i;

/** A read-only transaction refuses to lock rows, and a sample has no need to. */
const withoutRowLocks = (value: unknown): unknown =>
  typeof value === 'string' && /^\s*(SELECT|WITH)\b/i.test(value) ? value.replace(LOCKING_CLAUSE, '') : value;

/**
 * Replaces the named steps and entries, in every file, with the test's rows, recorders and fixed outcomes. Returns a
 * set that collects the keys of the mocks as they are used.
 */
export function installMocks(
  runtime: Runtime & { workspace: ConfinedWorkspace },
  test: Test,
  inputs: Map<string, Rows>,
  observation: Observation,
  sandbox: Sandbox,
  sample?: Sample,
): Set<string> {
  const { workspace } = runtime;
  const usedKeys = new Set<string>();

  function keyIn(keys: object, { xml, name }: NodeDefinition): string | undefined {
    const key = keyAmong(keys, workspace.nodes.get(xml)?.file, name);
    if (key !== undefined) usedKeys.add(key);
    return key;
  }

  /** Allows the sampled step, and no other, to open a repointed connection. */
  function sampled(real: StepDefinition): StepDefinition {
    const settings = Object.entries(real.settings).map(([name, setting]): [string, Setting<unknown>] => {
      const read: typeof setting.read = (node, scope) => workspace.withRepointed(() => setting.read(node, scope));
      // A second connection, such as the one that keeps a capture's position, need not be repointed.
      if (setting.kind === 'connection')
        return [name, { ...setting, read: (node, scope) => attempt(() => read(node, scope)) ?? repointed('', '') }];
      return [name, { ...setting, read: (node, scope) => withoutRowLocks(read(node, scope)) }];
    });
    return { ...real, settings: Object.fromEntries(settings) };
  }

  function requirePermission(permission: Permission, name: string, advice = 'Set'): void {
    const key = permission === 'programs' ? 'programs' : 'network';
    if (test.allow[key] || (permission === 'endpoints' && Object.keys(platform.settings.endpoints ?? {}).length))
      return;
    const what = key === 'network' ? 'the network' : 'other programs';
    const keys = `${permission === 'endpoints' ? '`endpoints` or ' : ''}\`allow.${key}\``;
    throw new Error(`The test may not let "${name}" use ${what}. ${advice} ${keys}.`);
  }

  /** Makes a type refuse to run if its effects need a permission that the test does not give. */
  function withPermissionCheck<T extends Pick<StepDefinition, 'effects' | 'verify'>>(
    real: T,
    { name }: NodeDefinition,
    key: string,
  ): T {
    const verify: StepDefinition['verify'] = (settings) => {
      for (const permission of permissionsFor(real.effects?.(settings, new Variables()) ?? []))
        requirePermission(permission, name, `List it under \`${key}\`, or set`);
      real.verify?.(settings);
    };
    return real.effects ? { ...real, verify } : real;
  }

  runtime.requirePermission = requirePermission;
  runtime.steps.mock = async (node, load) => {
    const key = keyIn(test.inputs, node);
    const isRecorded = keyIn(test.record, node) !== undefined;
    if (key === undefined)
      return isRecorded ? recorder(await load()) : withPermissionCheck(await load(), node, 'inputs` or `record');
    if (key === sample?.key) return sampled(await load());
    const { layout, rows } = inputs.get(key) as Rows;
    const isWatched = keyAmong(test.expect.received, workspace.nodes.get(node.xml)?.file, node.name) !== undefined;
    return rowSource(
      layout,
      rows.map((row) => row.slice()),
      isWatched ? (step, batch) => observation.keep('received', step, batch, step.inputLayout) : undefined,
    );
  };
  runtime.entries.mock = async (node, load) => {
    const key = keyIn(test.entries, node);
    if (key === undefined) return withPermissionCheck(await load(), node, 'entries');
    return defineEntry({
      type: node.type,
      summary: 'Gives a fixed outcome.',
      settings: {},
      run() {
        const outcome = test.entries[key];
        if (typeof outcome === 'boolean') return outcome;
        sandbox.write(outcome.files);
        return true;
      },
    });
  };
  return usedKeys;
}
