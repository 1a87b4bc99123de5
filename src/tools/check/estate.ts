// Examines a set of files together: those that are named, those that they run, and what they pass to each other.
import type { RunStart } from '../../planner/variables.js';
import type { Runtime } from '../../runtime/runtime.js';
import { examine, type ExaminedFile } from './examine.js';
import { familiesOf } from './related-files.js';

/** A properties file can lead to a child that reads another. That is followed this many times. */
const MOST_ROUNDS = 5;

/** The variables to which a family's properties files give one value. Those that they disagree on count as set by the run. */
function storedValuesOf(family: readonly ExaminedFile[]): Record<string, string> {
  const values = new Map<string, Set<string>>();
  for (const { stored } of family)
    for (const [name, value] of stored) values.set(name, (values.get(name) ?? new Set<string>()).add(value));
  for (const { stored, sets } of family) for (const [name] of stored) if (values.get(name)?.size !== 1) sets.add(name);
  return Object.fromEntries(
    [...values].flatMap(([name, [value, ...others]]) => (others.length ? [] : [[name, value]])),
  );
}

/** Examines files and all that they run. Each is examined with the variables that its family's properties files hold. */
export async function examineAll(
  roots: Iterable<string>,
  start: RunStart<Runtime>,
  examineOne = examine,
): Promise<Map<string, ExaminedFile>> {
  const files = new Map<string, ExaminedFile>();
  const due = new Map<string, Record<string, string>>([...roots].map((file) => [file, {}]));
  for (let round = 1; due.size; round++) {
    for (const [file, supplied] of due) {
      const examined = await examineOne(file, start, supplied);
      files.set(file, examined);
      for (const call of examined.calls) if (!files.has(call.file) && !due.has(call.file)) due.set(call.file, supplied);
    }
    due.clear();
    for (const family of familiesOf(files)) {
      const values = storedValuesOf(family);
      const isStale = ({ supplied }: ExaminedFile): boolean => JSON.stringify(supplied) !== JSON.stringify(values);
      if (round < MOST_ROUNDS) for (const { file } of family.filter(isStale)) due.set(file, values);
    }
  }
  return files;
}
