import path from 'node:path';
import type { EntryStatistics, StepStatistics } from '../../tools/run/statistics.js';
import { summaryOf, type RunRecord, type RunSummary } from './run-record.js';

/** One thing as each of two runs had it. A side is null if that run did not have it. */
export interface Sides<T> {
  a: T | null;
  b: T | null;
}

/** Files are named from the folder of their run's own file, so that runs from two folders can be compared. */
export interface RunComparison {
  a: RunSummary & Pick<RunRecord, 'failure'>;
  b: RunComparison['a'];
  /** The files that differ, with the hash of each version that ran. It is null if either run has no hashes. */
  files: ({ file: string } & Sides<string[]>)[] | null;
  /** The parameters that differ. */
  parameters: ({ name: string } & Sides<string>)[];
  /** Every step and entry, since their times always differ. */
  steps: ({ file: string; step: string } & Sides<StepStatistics>)[];
  entries: ({ file: string; entry: string } & Sides<EntryStatistics>)[];
}

/** Pairs the items of two runs that have equal keys. */
function pairUp<Key extends object, T>(
  runs: readonly [RunRecord, RunRecord],
  itemsOf: (run: RunRecord) => [Key, T][],
): (Key & Sides<T>)[] {
  const pairs = new Map<string, Key & Sides<T>>();
  for (const [index, side] of (['a', 'b'] as const).entries()) {
    for (const [key, item] of itemsOf(runs[index])) {
      const id = JSON.stringify(key);
      pairs.set(id, { ...key, a: null, b: null, ...pairs.get(id), [side]: item });
    }
  }
  return [...pairs.values()];
}

const differs = ({ a, b }: Sides<unknown>): boolean => JSON.stringify(a) !== JSON.stringify(b);

const nameIn = (run: RunRecord, file: string): string =>
  path.isAbsolute(file) ? path.relative(path.dirname(run.file), file).replaceAll(path.sep, '/') : file;

function hashesOf(run: RunRecord): [{ file: string }, string[]][] {
  const { files = [] } = run;
  const versionsOf = (file: string): string[] => files.flatMap((each) => (each.file === file ? each.sha256 : []));
  return files.map(({ file }) => [{ file: nameIn(run, file) }, versionsOf(file)]);
}

const outcomeOf = (run: RunRecord): RunComparison['a'] => ({ ...summaryOf(run), failure: run.failure });

export function compareRuns(a: RunRecord, b: RunRecord): RunComparison {
  const runs = [a, b] as const;
  return {
    a: outcomeOf(a),
    b: outcomeOf(b),
    files: a.files && b.files ? pairUp(runs, hashesOf).filter(differs) : null,
    parameters: pairUp(runs, (run) =>
      Object.entries(run.parameters).map(([name, value]) => [{ name }, value] as [{ name: string }, string]),
    ).filter(differs),
    steps: pairUp(runs, (run) => run.steps.map((each) => [{ file: nameIn(run, each.file), step: each.step }, each])),
    entries: pairUp(runs, (run) =>
      run.entries.map((each) => [{ file: nameIn(run, each.file), entry: each.entry }, each]),
    ),
  };
}
