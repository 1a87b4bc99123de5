import { isSecretName, keepSecret } from '../model/secrets.js';
import { Variables } from '../model/variables.js';
import type { Definition } from '../model/workspace.js';
import { platform } from '../values/platform.js';
import type { Run } from './execution.js';
import { JobRun } from './job-run.js';
import { TransformationRun, type TransformationOptions } from './transformation-run.js';

export type ChildOptions = Omit<TransformationOptions, 'runtime' | 'signal' | 'parent'>;

/** A run that an entry or step of `parent` starts, and that stops with it. */
export function childRun(parent: Run, definition: Definition, options: ChildOptions): Run {
  const all = { ...options, runtime: parent.runtime, signal: parent.signal, parent };
  for (const name in options.parameters) if (isSecretName(name)) keepSecret(options.parameters[name]);
  return definition.kind === 'job' ? new JobRun(definition, all) : new TransformationRun(definition, all);
}

/**
 * The variables and parameters of a child transformation. The `listed` names always reach it, with the values that
 * `outer` has for them. Unless it `inherits`, it sees of the others only the system properties and the job's name.
 */
export function handDown(
  child: Definition,
  outer: Variables,
  listed: readonly string[],
  inherits: boolean,
): Pick<ChildOptions, 'variables' | 'parameters'> {
  const isGlobal = (name: string): boolean => name in platform.settings.properties || name.startsWith('Internal.Job.');
  const variables = inherits ? outer.copy() : new Variables(outer.entries().filter(([name]) => isGlobal(name)));
  const parameters: Record<string, string> = {};
  for (const name of listed) variables.set(name, (parameters[name] = outer.get(name) ?? ''));
  if (inherits) for (const { name } of child.parameters) parameters[name] = outer.get(name) ?? '';
  return { variables, parameters };
}
