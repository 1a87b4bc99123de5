// Reads counters and the path of a job from the log. Kettle translates its messages, so only their shapes are matched.

const counterNames = ['input', 'output', 'read', 'written', 'updated', 'errors'] as const;

const STEP_SUMMARY = /^[\d/]{10} [\d:.]+ - (.*)\.\d+ - [^(]*\(((?:\S+=\d+, ){5}\S+=\d+)\)$/u;
const ENTRY_END = /^[\d/]{10} [\d:.]+ - (.*?) - [^[]*\[(.*)\] \(\S+=\[(?:true|false)\]\)$/u;

export class RunLog {
  /** By step, summed over its copies and runs, and over the steps of that name in other files. */
  readonly counters = new Map<string, number[]>();
  /** By job and entry, how often it ran. Kettle logs a result only after later entries may have changed it. */
  readonly entries = new Map<string, number[]>();
  firstError: string | undefined;

  read(line: string): void {
    const [, step, counts] = STEP_SUMMARY.exec(line) ?? [];
    const [, job, entry] = ENTRY_END.exec(line) ?? [];
    if (step) addTo(this.counters, step, counts.split(', ').map(countOf));
    else if (entry) addTo(this.entries, `${job}: ${entry}`, [1]);
    else this.firstError ??= / - (.* - ERROR.*)/.exec(line)?.[1].replace(/ERROR( \(.*?\))? ?: /, '');
  }
}

const countOf = (pair: string): number => Number(pair.split('=')[1]);

function addTo(sums: Map<string, number[]>, key: string, counts: readonly number[]): void {
  const earlier = sums.get(key);
  sums.set(
    key,
    counts.map((count, i) => count + (earlier?.[i] ?? 0)),
  );
}

export interface CountDifference {
  /** A step, or a job and its entry. */
  name: string;
  counter: string;
  kettle: number;
  samovar: number;
}

function differencesOf(names: readonly string[], ...[a, b]: Map<string, number[]>[]): CountDifference[] {
  return [...new Set([...a.keys(), ...b.keys()])].flatMap((name) =>
    names
      .map((counter, i) => ({ name, counter, kettle: a.get(name)?.[i] ?? 0, samovar: b.get(name)?.[i] ?? 0 }))
      .filter(({ kettle, samovar }) => kettle !== samovar),
  );
}

export const compareLogs = (kettle: RunLog, samovar: RunLog): CountDifference[] => [
  ...differencesOf(['runs'], kettle.entries, samovar.entries),
  ...differencesOf(counterNames, kettle.counters, samovar.counters),
];
