import { reachableEntries, type EntryNode, type JobDefinition } from '../../document/job.js';
import type { EntryDefinition } from '../../sdk/define-entry.js';
import { traceEffects } from './outside.js';
import { readLeniently } from './read-steps.js';
import { byPosition, type Stream } from './streams.js';
import type { Outcome, Visit } from './visit.js';

/** The entries that can run, each after those that lead to it, as far as loops allow. */
function inRunOrder(successors: ReturnType<typeof reachableEntries>): EntryNode[] {
  const seen = new Set<EntryNode>();
  const ended: EntryNode[] = [];
  function follow(entry: EntryNode): void {
    if (seen.has(entry)) return;
    seen.add(entry);
    for (const next of successors.get(entry)?.toReversed() ?? []) follow(next.entry);
    ended.push(entry);
  }
  for (const entry of successors.keys()) follow(entry);
  return ended.reverse();
}

/** Follows variables and result rows along the hops of one run of a job. */
export async function traceJob(definition: JobDefinition, visit: Visit): Promise<Outcome> {
  const { datasets, runtime } = visit.survey;
  const successors = reachableEntries(definition);
  const arriving = new Map<EntryNode, Set<Stream>>();
  const ends = new Set<Stream>();

  for (const entry of inRunOrder(successors)) {
    const given = [...(arriving.get(entry) ?? [])];
    let result = given.length ? byPosition(given) : visit.previous;
    const step = visit.step(entry);
    const cause = [...visit.cause, ...visit.variablesUsedBy(entry, step)];
    const read = await readLeniently(entry, definition, runtime, visit.variables);
    if (typeof read === 'string') {
      step.unknown(read);
    } else {
      const { effects, type, settings } = read;
      visit.exposeSecretsIn(entry, effects);
      const { result: queried } = traceEffects(effects, {
        step,
        datasets,
        files: runtime.files,
        read: { fields: [], rows: cause },
        holdsFields: undefined,
      });
      if (queried && effects.some((each) => each.kind === 'sql' && each.givesRows))
        result = byPosition(result ? [result, queried] : [queried]);
      for (const { name, value } of (type as EntryDefinition).sets?.(settings) ?? []) visit.assign(name, value);
      for (const effect of effects.filter((each) => each.kind === 'child')) {
        const rows = effect.call?.runsForEachRow ? (result?.rows ?? []) : [];
        const child = await visit.call(step, effect, visit.variables, {
          previous: result,
          cause: [...visit.cause, ...rows],
        });
        result = child?.result;
      }
    }
    const next = successors.get(entry) ?? [];
    if (result && !next.length) ends.add(result);
    for (const { entry: to } of next) if (result) arriving.set(to, (arriving.get(to) ?? new Set<Stream>()).add(result));
  }
  return { outputs: new Map(), ports: [], result: ends.size ? byPosition([...ends]) : undefined };
}
