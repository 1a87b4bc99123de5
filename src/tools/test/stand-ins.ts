import { defineEntry } from '../../sdk/define-entry.js';
import type { StepDefinition } from '../../sdk/define-step.js';
import type { Permission } from '../../sdk/effects.js';
import type { Runtime } from '../../runtime/execution.js';
import type { Setting } from '../../document/settings.js';
import type { NodeDefinition } from '../../document/definition.js';
import { recorder } from '../run/recorder.js';
import { rowSource } from '../run/rows.js';
import type { ConfinedWorkspace } from './databases.js';
import type { Observation, Sample } from './observation.js';
import type { Rows } from './rows.js';
import { keyAmong } from './step-keys.js';
import type { Test } from './test-file.js';

/**
 * Puts a test's rows, recorders and fixed outcomes in place of the steps and entries of those names, in every file.
 * Gives the keys that the runtime is then asked for.
 */
export function installStandIns(
  runtime: Runtime & { workspace: ConfinedWorkspace },
  test: Test,
  inputs: Map<string, Rows>,
  observation: Observation,
  sample?: Sample,
): Set<string> {
  const { workspace } = runtime;
  const met = new Set<string>();

  function keyIn(keys: object, { xml, name }: NodeDefinition): string | undefined {
    const key = keyAmong(keys, workspace.nodes.get(xml)?.file, name);
    if (key !== undefined) met.add(key);
    return key;
  }

  /** The one step that may open a repointed connection. */
  function sampled(real: StepDefinition): StepDefinition {
    const settings = Object.entries(real.settings).map(([name, setting]): [string, Setting<unknown>] => [
      name,
      { ...setting, read: (node, scope) => workspace.withRepointed(() => setting.read(node, scope)) },
    ]);
    return { ...real, settings: Object.fromEntries(settings) };
  }

  function permit(reach: Permission, name: string, advice = 'Set'): void {
    if (test.allow[reach]) return;
    const what = reach === 'network' ? 'the network' : 'other programs';
    throw new Error(`The test may not let "${name}" use ${what}. ${advice} \`allow.${reach}\`.`);
  }

  function allowed<T extends Pick<StepDefinition, 'reaches' | 'verify'>>(
    real: T,
    { name }: NodeDefinition,
    key: string,
  ): T {
    const refuse: StepDefinition['verify'] = (settings) => {
      for (const reach of real.reaches?.(settings) ?? []) permit(reach, name, `List it under \`${key}\`, or set`);
      real.verify?.(settings);
    };
    return real.reaches ? { ...real, verify: refuse } : real;
  }

  runtime.permit = permit;
  runtime.steps.standIn = async (node, load) => {
    const key = keyIn(test.inputs, node);
    const isRecorded = keyIn(test.record, node) !== undefined;
    if (key === undefined)
      return isRecorded ? recorder(await load()) : allowed(await load(), node, 'inputs` or `record');
    if (key === sample?.key) return sampled(await load());
    const { layout, rows } = inputs.get(key) as Rows;
    const isWatched = keyAmong(test.expect.received, workspace.nodes.get(node.xml)?.file, node.name) !== undefined;
    return rowSource(
      layout,
      rows.map((row) => row.slice()),
      isWatched ? (step, batch) => observation.keep('received', step, batch, step.input.layout) : undefined,
    );
  };
  runtime.entries.standIn = async (node, load) => {
    const key = keyIn(test.entries, node);
    if (key === undefined) return allowed(await load(), node, 'entries');
    return defineEntry({
      type: node.type,
      summary: 'Gives a fixed outcome.',
      settings: {},
      run: () => test.entries[key],
    });
  };
  return met;
}
