import type { StepCopy } from './step-copy.js';

/** Whether a name may be that of a field after a join or a clash of names has given it a number. */
export function mayName(name: string, fieldName: string): boolean {
  const [given, field] = [name.toLowerCase(), fieldName.toLowerCase()];
  return given.startsWith(field) && /^(_\d+)*$/.test(given.slice(field.length));
}

/**
 * Whether the value of a field that a step puts out may have any effect. It has none if on every way from the step it
 * is dropped before a step looks at it. Unlike `unneededFields`, this does not change when a tool watches the rows.
 */
export function isKept(from: StepCopy, fieldName: string): boolean {
  // Where nothing is written, the rows that reach an end are all that the run gives.
  const endsKeep = !from.run.steps.some(({ definition, settings }) => definition.writes?.(settings));
  const seen = new Set<string>();

  function isKeptAfter(step: StepCopy, name: string): boolean {
    const way = JSON.stringify([step.name, name]);
    if (seen.has(way)) return false;
    seen.add(way);
    const routes = step.routesOf(step.main);
    if (step.isTapped || routes.some(({ partitioning }) => partitioning)) return true;
    return routes.length ? routes.some(({ hops }) => hops.some(({ to }) => isKeptBy(to, name))) : endsKeep;
  }

  function isKeptBy(step: StepCopy, name: string): boolean {
    const { definition, settings } = step;
    // Streams that merge are matched by position, and rejected rows keep all their fields.
    if (new Set(step.input.hops.map((hop) => hop.from.name)).size > 1 || step.hasErrorHop) return true;
    if (definition.namesAfter) return definition.namesAfter(settings, name).some((each) => isKeptAfter(step, each));
    if (definition.needs?.(settings, [])?.some((each) => mayName(each, name)) ?? true) return true;
    const passesOn = definition.needs?.(settings, [name])?.includes(name) ?? true;
    const names = step.infoSteps.length ? [name, `${name}_1`] : [name];
    return passesOn && names.some((each) => isKeptAfter(step, each));
  }

  return isKeptAfter(from, fieldName);
}
