import { keepSecretsIn, sealing } from '../project/secrets.js';
import type { TransformationDefinition } from '../document/transformation.js';
import { Variables } from '../project/variables.js';
import type { Definition } from '../project/workspace.js';
import { platform } from '../values/platform.js';
import type { Run } from './execution.js';
import { JobRun } from './job-run.js';
import { TransformationRun, type TransformationOptions } from './transformation-run.js';

export type ChildOptions = Omit<TransformationOptions, 'runtime' | 'signal' | 'parent'>;

/** A run that an entry or step of `parent` starts, and that stops with it. */
export function childRun(parent: Run, definition: TransformationDefinition, options: ChildOptions): TransformationRun;
export function childRun(parent: Run, definition: Definition, options: ChildOptions): Run;
export function childRun(parent: Run, definition: Definition, options: ChildOptions): Run {
  const all = { runtime: parent.runtime, signal: parent.signal, parent, ...options };
  sealing(() => {
    keepSecretsIn(Object.entries(options.parameters ?? {}));
    keepSecretsIn(definition.parameters.map(({ name, defaultValue }) => [name, defaultValue]));
  });
  if (definition.kind === 'job') return new JobRun(definition, all);
  return new TransformationRun(definition, { ...all, variables: withSystemProperties(options.variables) });
}

/** As in Kettle, a transformation sees the system properties as they are when it starts, unless its parent hides them. */
function withSystemProperties(inherited: Variables): Variables {
  const variables = inherited.copy();
  const { properties } = platform.settings;
  for (const name in properties) if (variables.get(name) === undefined) variables.set(name, properties[name]);
  return variables;
}

/**
 * The variables and parameters of a child. The `listed` ones always reach it; a blank one has its value in `outer`.
 * Unless it `inherits`, it sees of the others only the system properties and the job's name. `outer` is left as it is.
 */
export function inheritVariables(
  child: Definition,
  outer: Variables,
  listed: readonly { name: string; value: string }[],
  inherits: boolean,
): Pick<ChildOptions, 'variables' | 'parameters'> {
  const isGlobal = (name: string): boolean => name in platform.settings.properties || name.startsWith('Internal.Job.');
  const all = outer.copy();
  const variables = inherits ? all : new Variables(outer.entries().filter(([name]) => isGlobal(name)));
  const parameters: Record<string, string> = {};
  for (const { name, value } of listed) {
    if (!name) continue;
    const text = all.expand(value);
    parameters[name] = text.trim() ? text : (all.get(name) ?? '');
    for (const each of [all, variables]) each.set(name, parameters[name]);
  }
  if (inherits) for (const { name } of child.parameters) parameters[name] = all.get(name) ?? '';
  return { variables, parameters };
}
