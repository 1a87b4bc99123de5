import { fieldChangesOf, type FieldChanges } from '../planner/field-changes.js';
import { flowOf } from '../planner/field-flow.js';
import { planLayouts, type StepLayouts } from '../planner/layouts.js';
import { maskSecrets } from '../project/secrets.js';
import type { StepDefinition } from '../sdk/define-step.js';
import type { Effect } from '../sdk/effects.js';
import type { Field } from '../values/field.js';
import { rootVariables } from './run/launch.js';
import { platformSettings, projectRuntime, requireKnownOptions, type ProjectOptions } from './run/project.js';
import { withProjectFiles } from './run/repointing/project-files.js';
import { withPlatform } from './run/run-platform.js';

export interface PlanOptions extends ProjectOptions {
  parameters?: Record<string, string>;
}

/** Something outside its rows that a step uses. */
export interface PlannedEffect extends Pick<Effect, 'kind' | 'action'> {
  /** The file, URL, table, SQL or program. It is missing where only the run can know it. */
  name?: string;
  connection?: string;
}

/** What is known of a step without running it. All but its name is missing if its settings cannot run. */
export interface StepPlan {
  step: string;
  type?: string;
  kind?: StepDefinition['kind'];
  /** The fields that it puts out. They are missing where a database, a file or the rows decide them. */
  fields?: readonly Field[];
  /** It is missing unless the fields of all its inputs and of its output are known. */
  flow?: FieldChanges;
  effects?: PlannedEffect[];
}

/** Describes the steps of a transformation, each after those that feed it. It runs nothing, and connects to nothing. */
export async function plan(file: string, given: PlanOptions = {}): Promise<StepPlan[]> {
  requireKnownOptions(given, ['parameters']);
  const options = await withProjectFiles(file, given, {});
  return withPlatform(platformSettings(options), async () => {
    const runtime = await projectRuntime(options);
    const definition = runtime.workspace.load(runtime.files.localPath(file), 'transformation');
    const steps = await planLayouts(definition, { runtime, variables: rootVariables(), parameters: given.parameters });
    return [...steps].map(([name, step]) => stepPlanOf(name, step));
  });
}

function stepPlanOf(step: string, { facts, inputs, output }: StepLayouts): StepPlan {
  if (!facts) return { step };
  const { type, settings, variables } = facts;
  const known = [...inputs.values()].flatMap(({ layout }) => layout ?? []);
  const { layout } = output;
  return {
    step,
    type: type.type,
    kind: type.kind,
    fields: layout?.materialized().fields,
    flow: layout && known.length === inputs.size ? fieldChangesOf(flowOf(type, facts), known, layout) : undefined,
    effects: (type.effects?.(settings, variables) ?? []).map(plannedEffectOf),
  };
}

/** A connection is given by its name alone, since its definition holds a password. */
function plannedEffectOf(effect: Effect): PlannedEffect {
  const { kind, action } = effect;
  const name = nameOf(effect);
  return {
    kind,
    action,
    ...(name && { name: maskSecrets(name) }),
    ...('connection' in effect && { connection: effect.connection.name }),
  };
}

function nameOf(effect: Effect): string | undefined {
  if (effect.kind === 'table') return effect.table && [effect.schema, effect.table].filter(Boolean).join('.');
  if (effect.kind === 'sql') return effect.sql;
  if (effect.kind === 'child') return effect.reference.file || effect.reference.name;
  return 'name' in effect ? effect.name : undefined;
}
