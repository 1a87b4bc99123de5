// Chooses what a new test expects, from what its first runs show.
import type { DraftedNode } from './draft.js';
import type { SandboxedRun } from './execute-file.js';
import type { Observation } from './observation.js';
import { differences, storeRows, type Rows } from './rows.js';
import { SNAPSHOT } from './test-file.js';

type Section = 'rows' | 'received';

export const keysOf = (drafted: readonly DraftedNode[], isWanted: (each: DraftedNode) => unknown): string[] => [
  ...new Set(drafted.filter(isWanted).map(({ key }) => key)),
];

export const recordOf = <T>(keys: readonly string[], value: T): Record<string, T> =>
  Object.fromEntries(keys.map((key) => [key, value]));

export const withoutEmptyParts = (parts: Record<string, object>): Record<string, object> =>
  Object.fromEntries(Object.entries(parts).filter(([, part]) => Object.keys(part).length));

/**
 * Whether the rows of a step show it at work. They do not if it has none, or puts out just what it got, as does a filter,
 * a step that sets variables, or one that replaces nulls where there are none.
 */
function showsItsWork({ key, previous }: DraftedNode, { rows }: Observation): boolean {
  const textsOf = (seen: Rows | undefined): string[] =>
    seen ? storeRows(seen).rows.map((row) => JSON.stringify(row)) : [];
  const own = textsOf(rows.get(key));
  const received = previous.flatMap((each) => textsOf(rows.get(each)));
  const known = new Set(received);
  return own.some((row) => !known.has(row));
}

/** `unsampled` are the readers that have no rows yet. Their snapshots are empty, which fails the test until they get some. */
export async function firstExpectations(
  drafted: readonly DraftedNode[],
  unsampled: readonly string[],
  run: (expect: object) => Promise<SandboxedRun>,
): Promise<object> {
  const wanted = {
    rows: [...keysOf(drafted, (one) => one.showsResult), ...unsampled],
    received: keysOf(drafted, (one) => one.replacedUnder === 'inputs' && one.hasInput),
  };
  const received = recordOf(wanted.received, SNAPSHOT);
  const everything = { path: SNAPSHOT, rows: recordOf(keysOf(drafted, Boolean), SNAPSHOT), received };
  const { ok, observation } = await run(everything);
  const settings = keysOf(drafted, (one) => one.hidesSettings || !showsItsWork(one, observation));
  const failure = ok ? undefined : observation.abortedBy;
  if (!ok && failure === undefined)
    return withoutEmptyParts({ rows: recordOf(wanted.rows, SNAPSHOT), received, settings });

  const again = (await run(everything)).observation;
  const hasRows = (section: Section, key: string): boolean => Boolean(observation[section].get(key)?.rows.length);
  const isMeaningful =
    !unsampled.some((key) => observation.rows.has(key)) &&
    (['rows', 'received'] as const).some((section) => wanted[section].some((key) => hasRows(section, key)));

  /** Leaves out the steps that did not run. A step that correctly has no rows is expected to have none. */
  function expectationsIn(section: Section): object {
    const expected: Record<string, unknown> = {};
    for (const key of wanted[section]) {
      const first = observation[section].get(key);
      const second = again[section].get(key) ?? first;
      if (!first || !second) continue;
      if (isMeaningful && !first.rows.length) expected[key] = [];
      else expected[key] = differences(first, second, true).length ? { rows: SNAPSHOT, ordered: 'false' } : SNAPSHOT;
    }
    return expected;
  }
  return {
    ...(failure === undefined ? {} : { failure }),
    ...withoutEmptyParts({ rows: expectationsIn('rows'), received: expectationsIn('received'), settings }),
  };
}
