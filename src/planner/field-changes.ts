import type { Layout } from '../values/layout.js';
import { sameName } from '../values/names.js';
import type { WholeFlow } from './field-flow.js';

/** What a step does with the fields that it really gets. */
export interface FieldChanges {
  /** The input fields whose values it looks at. */
  reads: string[];
  /** The input fields that it gives another value or type. */
  changes: string[];
  /** The output fields that no input has under that name, each with the input fields that it may be made from. */
  adds: { name: string; from: string[] }[];
  /** The input fields that it does not put out under their own names. */
  drops: string[];
}

/** Applies a step's flow to the layouts of all its inputs and of its output. */
export function fieldChangesOf(flow: WholeFlow, inputs: readonly Layout[], output: Layout): FieldChanges {
  const inputNames = [...new Set(inputs.flatMap(({ names }) => names))];
  const among = (names: readonly string[]): string[] =>
    inputNames.filter((name) => names.some((each) => sameName(each, name)));
  const reads = flow.reads === 'all' ? inputNames : among(flow.reads);

  /** A new field may be made from one that the same step has made before it, as in a Calculator. */
  function sourcesOf(name: string, seen: readonly string[] = []): string[] {
    const renamed = flow.renames.filter(({ to }) => sameName(to, name)).map(({ from }) => from);
    const made = flow.makes.filter((each) => sameName(each.name, name)).flatMap(({ from }) => from);
    if (!renamed.length && !flow.makes.some((each) => sameName(each.name, name))) return reads;
    const indirect = made.filter((each) => !among([each]).length && !seen.includes(each));
    return among([...renamed, ...made, ...indirect.flatMap((each) => sourcesOf(each, [...seen, ...indirect]))]);
  }

  return {
    reads,
    changes: among(flow.changes),
    adds: output.names.filter((name) => !among([name]).length).map((name) => ({ name, from: sourcesOf(name) })),
    drops: inputNames.filter((name) => !output.has(name)),
  };
}
