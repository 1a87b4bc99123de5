// Records the rows of a new test's readers and lookups from real servers, and masks them.
import { hasName } from '../../project/connection-names.js';
import type { DraftedNode } from './draft.js';
import type { SandboxedRun } from './execute-file.js';
import type { Masks } from './masks.js';
import type { Sample } from './observation.js';
import { changedFields, type Rows } from './rows.js';
import { SNAPSHOT } from './test-file.js';

/** A step that has input, such as a lookup, may put out this many rows for each that a reader may. */
const LOOKUP_FACTOR = 100;

/** The rows of the steps under `inputs`, by their keys. */
export type Inputs = Map<string, Rows>;

/** Runs the test that is being written, with these inputs and expectations. */
export type Trial = (inputs: Inputs, expect: object, sample?: Sample) => Promise<SandboxedRun>;

/** Samples each reader in a run that uses the earlier samples, so that a lookup's rows match the rows that reach it. */
export async function recordInputs(
  inputs: Inputs,
  readers: readonly DraftedNode[],
  maxRows: number,
  trial: Trial,
): Promise<void> {
  for (const { key, hasInput } of readers) {
    const limit = hasInput ? maxRows * LOOKUP_FACTOR : maxRows;
    const { observation } = await trial(inputs, { rows: { [key]: SNAPSHOT } }, { key, limit });
    if (observation.sampleFailure)
      throw new Error(`No rows could be sampled from "${key}": ${observation.sampleFailure}`);
    const seen = observation.rows.get(key);
    if (seen) inputs.set(key, { layout: seen.layout, rows: seen.rows.slice(0, limit) });
  }
}

/**
 * Masks the named fields in every input. A lookup's rows repeat the fields that reach it, and those may have been renamed
 * or computed from a masked one, even by a script. So a field is masked too if masking has changed it on its way there.
 */
export async function maskInputs(
  inputs: Inputs,
  readers: readonly DraftedNode[],
  { names, masks }: { names: readonly string[]; masks: Masks },
  trial: Trial,
): Promise<Inputs> {
  const receivedBy = async (key: string, given: Inputs): Promise<Rows | undefined> =>
    (await trial(given, { received: { [key]: SNAPSHOT } })).observation.received.get(key);
  function indexesIn({ layout, rows }: Rows, wanted: readonly string[]): number[] {
    const repeatsMasked = (index: number): boolean => rows.some((row) => masks.hasMasked(row[index]));
    return layout.names.flatMap((name, index) => (hasName(wanted, name) || repeatsMasked(index) ? index : []));
  }

  // This makes the named fields' texts known, so that they are also found in the readers before them.
  for (const rows of inputs.values())
    masks.apply(
      rows,
      rows.layout.names.flatMap((name, i) => (hasName(names, name) ? i : [])),
    );
  const masked = new Map(inputs);
  for (const { key, hasInput } of readers) {
    const rows = inputs.get(key) as Rows;
    const derived = hasInput ? changedFields(await receivedBy(key, inputs), await receivedBy(key, masked)) : [];
    // A Boolean that was computed from a masked field has nothing to be replaced with.
    const maskable = derived.filter((name) => rows.layout.has(name) && rows.layout.find(name).field.type !== 'Boolean');
    masked.set(key, masks.apply(rows, indexesIn(rows, [...names, ...maskable])));
  }
  return masked;
}
