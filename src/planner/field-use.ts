import { isSameOrNumbered, type Rename } from '../sdk/field-flow.js';
import { sameName } from '../values/names.js';
import { changesData } from './effects.js';
import type { WholeFlow } from './field-flow.js';
import type { PlannedStep } from './planned-step.js';

/** A way into or out of a mapping. The rows go on as those that `next` puts out. */
export interface Crossing {
  next: PlannedStep;
  renames: readonly Rename[];
}

/** What only a run knows: which steps are watched, and how rows pass through mappings. */
export interface Surroundings {
  isWatched: (step: PlannedStep) => boolean;
  /** Where the input of a step goes, if the step only sends it through a mapping. */
  passageInto?: (step: PlannedStep) => Crossing | undefined;
  /** Where the rows of such a mapping's output step go. */
  passageOutOf?: (step: PlannedStep) => Crossing | undefined;
}

/** What counts as a use of a field's value. */
interface UseRules extends Omit<Surroundings, 'isWatched'> {
  /** Whether something outside the transformation takes the rows that a step puts out. */
  isTaken: (step: PlannedStep) => boolean;
  /** Whether the way down the first step's error hop counts. */
  followsErrorHop: boolean;
  /** Whether a field is used if it reaches a step that no hop leaves. */
  isUsedAtEnd: boolean;
  /** Whether a field is used if a step changes it, even if it is dropped afterwards. */
  isUsedIfChanged: boolean;
  /** Whether a step that drops a field of the same name is sure to drop this one, unless a join came in between. */
  trustsDrops: boolean;
  /** Whether a step's reading of a field does not count. */
  isExcused?: (step: PlannedStep, name: string) => boolean;
}

/** The names under which a field leaves a step. */
function namesAfter({ keeps, renames, drops }: WholeFlow, name: string, trustsDrops: boolean): string[] {
  const newNames = renames.filter(({ from }) => isSameOrNumbered(from, name)).map(({ to }) => to);
  if (keeps) return keeps.some((kept) => isSameOrNumbered(kept, name)) ? [name, ...newNames] : newNames;
  const isGone = trustsDrops && [...drops, ...renames.map(({ from }) => from)].some((gone) => sameName(gone, name));
  return isGone ? newNames : [name, ...newNames];
}

/** All the names that a field may have after a crossing, at which renames may be applied in either direction, one after another. */
function namesAcross({ renames }: Crossing, name: string): string[] {
  const names = new Set([name]);
  for (const known of names) {
    for (const { from, to } of renames) {
      if (isSameOrNumbered(from, known)) names.add(to);
      if (isSameOrNumbered(to, known)) names.add(from);
    }
  }
  return [...names];
}

/** Follows one of a step's output fields down the hops, until a step uses it. */
function isUsed(start: PlannedStep, fieldName: string, rules: UseRules): boolean {
  const visited = new Map<PlannedStep, Set<string>>();

  function isUsedAfter(step: PlannedStep, name: string, trustsDrops: boolean): boolean {
    const ways = visited.get(step) ?? new Set<string>();
    const way = `${trustsDrops} ${name}`;
    if (ways.has(way)) return false;
    visited.set(step, ways.add(way));

    const routes = rules.followsErrorHop ? step.routes : step.mainRoutes;
    const crossing = routes.length ? undefined : rules.passageOutOf?.(step);
    if (crossing) return isUsedAcross(crossing, name);
    if (rules.isTaken(step) || routes.some(({ partitioning }) => partitioning)) return true;
    if (!routes.length) return rules.isUsedAtEnd;
    return routes.some(({ hops }) => hops.some(({ to }) => isUsedBy(to, name, trustsDrops)));
  }

  function isUsedAcross(crossing: Crossing, name: string): boolean {
    return namesAcross(crossing, name).some((each) => isUsedAfter(crossing.next, each, false));
  }

  function isUsedBy(step: PlannedStep, name: string, trustsDrops: boolean): boolean {
    const { flow, facts } = step;
    // Streams that merge are matched by position, and rejected rows keep all their fields.
    if (step.mergesStreams || facts.errorPolicy) return true;
    const crossing = rules.passageInto?.(step);
    if (crossing) return isUsedAcross(crossing, name);
    const isNamedIn = (names: readonly string[]): boolean => names.some((each) => isSameOrNumbered(each, name));
    const isRead = (flow.reads === 'all' || isNamedIn(flow.reads)) && !rules.isExcused?.(step, name);
    if (isRead || (rules.isUsedIfChanged && isNamedIn(flow.changes))) return true;
    const keepsName = trustsDrops && !facts.infoSteps.length;
    return namesAfter(flow, name, trustsDrops).some((each) => isUsedAfter(step, each, keepsName));
  }

  return isUsedAfter(start, fieldName, rules.trustsDrops);
}

/** Whether a step must give one of its output fields a value, since a later step or a watcher may look at it. */
export function isFieldNeeded(
  step: PlannedStep,
  name: string,
  { isWatched, ...passages }: Surroundings,
  isExcused?: UseRules['isExcused'],
): boolean {
  return isUsed(step, name, {
    ...passages,
    isExcused,
    isTaken: isWatched,
    followsErrorHop: true,
    isUsedAtEnd: false,
    isUsedIfChanged: true,
    trustsDrops: false,
  });
}

/**
 * Whether the value of a step's output field may have any effect. Unlike `isFieldNeeded`, the answer stays the same when a
 * tool watches the rows.
 */
export function isFieldKept(step: PlannedStep, name: string, feedsParent: UseRules['isTaken']): boolean {
  // Where nothing is written, the rows that reach an end are all that the run gives.
  const isUsedAtEnd = !step.plan.some(({ facts, effects }) => changesData(facts.type, effects));
  return isUsed(step, name, {
    isTaken: feedsParent,
    followsErrorHop: false,
    isUsedAtEnd,
    isUsedIfChanged: false,
    trustsDrops: true,
  });
}
