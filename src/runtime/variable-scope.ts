import { keepSecretsIn } from '../project/secrets.js';
import { platform } from '../values/platform.js';
import type { Run } from './execution.js';

/** How far up a variable is set: in so many enclosing jobs, in all of them, or in those and the system properties. */
export type Reach = number | 'root' | 'system';

/** Sets a variable in a run, the transformations that it is part of, and the jobs within `reach`. A job counts itself. */
export function setVariable(run: Run, reach: Reach, name: string, value: string | undefined): void {
  keepSecretsIn([[name, value]]);
  if (reach === 'system') {
    if (value === undefined) delete platform.settings.properties[name];
    else platform.settings.properties[name] = value;
  }
  let current: Run | undefined = run;
  for (; current?.kind === 'transformation'; current = current.parent) current.variables.set(name, value);
  const wanted = typeof reach === 'number' ? reach : Infinity;
  let jobs = 0;
  for (; current?.kind === 'job' && jobs < wanted; current = current.parent, jobs++) current.variables.set(name, value);
  if (typeof reach === 'number' && jobs < reach) {
    const which = run.kind === 'transformation' && jobs ? 'grand-parent' : 'parent';
    throw new Error(`The variable ${name} cannot be set in the ${which} job, since there is none.`);
  }
}
