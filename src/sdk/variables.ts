import { keepSecretsIn } from '../project/secrets.js';
import { Variables } from '../project/variables.js';
import type { Definition } from '../project/workspace.js';
import { platform } from '../values/platform.js';
import type { ChildOptions, Run } from './run.js';

/** How far up a variable is set: in so many enclosing jobs, in all of them, or in those and the system properties. */
export type VariableScope = number | 'root' | 'system';

/** Sets a variable in a run, the transformations that it is part of, and the jobs in `scope`. A job counts itself. */
export function setVariable(run: Run, scope: VariableScope, name: string, value: string | undefined): void {
  keepSecretsIn([[name, value]]);
  if (scope === 'system') {
    if (value === undefined) delete platform.settings.properties[name];
    else platform.settings.properties[name] = value;
  }

  let current: Run | undefined = run;
  for (; current?.kind === 'transformation'; current = current.parent) current.variables.set(name, value);

  const wanted = typeof scope === 'number' ? scope : Infinity;
  let jobs = 0;
  for (; current?.kind === 'job' && jobs < wanted; current = current.parent, jobs++) current.variables.set(name, value);
  if (typeof scope === 'number' && jobs < scope) {
    const which = run.kind === 'transformation' && jobs ? 'grand-parent' : 'parent';
    throw new Error(`The variable ${name} cannot be set in the ${which} job, since there is none.`);
  }
}

/**
 * The variables and parameters of a child. The `listed` ones always reach it, and a blank one has its value in `outer`.
 * Unless the child `inheritsAll`, it sees only the system properties and the job's name besides. `outer` is not changed.
 */
export function inheritVariables(
  child: Definition,
  outer: Variables,
  listed: readonly { name: string; value: string }[],
  inheritsAll: boolean,
): Pick<ChildOptions, 'variables' | 'parameters'> {
  const isGlobal = (name: string): boolean => name in platform.settings.properties || name.startsWith('Internal.Job.');
  const all = outer.copy();
  const variables = inheritsAll ? all : new Variables(outer.entries().filter(([name]) => isGlobal(name)));
  const parameters: Record<string, string> = {};
  for (const { name, value } of listed) {
    if (!name) continue;
    const text = all.expand(value);
    parameters[name] = text.trim() ? text : (all.get(name) ?? '');
    all.set(name, parameters[name]);
    variables.set(name, parameters[name]);
  }
  if (inheritsAll) {
    for (const { name } of child.parameters) parameters[name] = all.get(name) ?? '';
  }
  return { variables, parameters };
}
