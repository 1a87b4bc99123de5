import type { Row } from '../../values/value.js';
import type { BatchSearch } from './support.js';
import type { Condition } from './terms.js';

/** A query of their own would cost fewer rows more than it saves. */
const MIN_ROWS = 16;
/** Stands for the rows whose patterns are too rare. */
const MIXED = '';

/**
 * Searches together the rows that have nulls in the same keys. For them, `= ~NULL` is either `=` or `IS NULL`, for which
 * a server can use all the columns of an index.
 */
export function searchByNullPattern(
  conditions: readonly Condition[],
  searcher: (conditions: readonly Condition[]) => BatchSearch | undefined,
): BatchSearch | undefined {
  const general = searcher(conditions);
  const nullable = conditions.filter(({ operator }) => operator === '= ~NULL');
  if (!general || !nullable.length) return general;

  function patternOf(row: Row): string {
    let pattern = '';
    for (const { operands } of nullable)
      pattern += operands[0].binding.bind(row[operands[0].index]).text === null ? 'n' : 'v';
    return pattern;
  }

  function narrowed(condition: Condition, pattern: string): Condition {
    const letter = pattern[nullable.indexOf(condition)];
    if (letter === 'n') return { ...condition, operator: 'IS NULL', operands: [] };
    return letter === 'v' ? { ...condition, operator: '=' } : condition;
  }

  const searches = new Map([[MIXED, general]]);
  function searchFor(pattern: string): BatchSearch {
    if (!searches.has(pattern))
      searches.set(pattern, searcher(conditions.map((each) => narrowed(each, pattern))) ?? (general as BatchSearch));
    return searches.get(pattern) as BatchSearch;
  }

  return async (rows, match, query) => {
    const groups = new Map<string, number[]>();
    rows.forEach((row, at) => {
      const pattern = patternOf(row);
      if (!groups.get(pattern)?.push(at)) groups.set(pattern, [at]);
    });
    const common = [...groups].filter(([, places]) => places.length >= MIN_ROWS);
    const rare = [...groups.values()].filter((places) => places.length < MIN_ROWS).flat();
    if (rare.length) common.push([MIXED, rare]);
    for (const [pattern, places] of common) {
      const group = places.map((at) => rows[at]);
      await searchFor(pattern)(group, (position, found) => match(places[position], found), query);
    }
  };
}
