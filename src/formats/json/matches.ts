import type { ReadingPlan } from './items.js';
import { selector, type Selector } from './select.js';
import type { Json } from './value.js';

interface MatchRules {
  paths: string[];
  leafIsNull: boolean;
  ignoresMissing: boolean;
  keepsNullRows: boolean;
}

/** Collects the values that each path finds in a document. Row n is made of the nth value of every path. */
export class Matches {
  readonly #columns: Json[][];
  readonly #selectors: Selector[];
  readonly #hasValue: boolean[];
  readonly #isCaptured: boolean;
  #taken = 0;

  constructor(
    { paths: steps, capture }: ReadingPlan,
    private readonly rules: MatchRules,
  ) {
    this.#columns = steps.map(() => []);
    this.#hasValue = steps.map(() => false);
    this.#isCaptured = capture !== undefined;
    this.#selectors = steps.map((path, i) => selector(path, rules, (value) => this.#found(i, value)));
  }

  readonly add = (item: Json): void => {
    if (!this.#isCaptured) return this.#selectors.forEach((select) => select(item, item));
    const slots = item as (Json | undefined)[];
    for (let i = 0; i < slots.length; i++) this.#found(i, slots[i]);
  };

  /** Prepares for the next document. */
  reset(): void {
    for (const column of this.#columns) column.length = 0;
    this.#hasValue.fill(false);
    this.#taken = 0;
  }

  /**
   * Takes the rows that are complete. It holds the last one back, because a row of nulls is kept if it is the only row.
   */
  ready(): Json[][] {
    return this.#take(Math.min(...this.#columns.map(({ length }) => length)) - 1, this.rules.keepsNullRows);
  }

  /** Takes the remaining rows. Throws if the paths found different numbers of values. */
  rest(): Json[][] {
    const { paths, ignoresMissing, keepsNullRows } = this.rules;
    const counts = this.#columns.map(({ length }) => this.#taken + length);
    const most = Math.max(0, ...counts);
    counts.forEach((count, i) => {
      if (!ignoresMissing && !this.#hasValue[i]) throw new Error(`The path ${paths[i]} finds no value.`);
      if (count && count < most)
        throw new Error(
          `The path ${paths[i]} finds ${count} values, but ${paths[counts.indexOf(most)]} finds ${most}.`,
        );
    });
    return most > 1 ? this.#take(most - this.#taken, keepsNullRows) : this.#take(1, true);
  }

  #found(column: number, value: Json | undefined): void {
    if (value === undefined) return;
    this.#columns[column].push(value);
    if (value !== null) this.#hasValue[column] = true;
  }

  #take(count: number, keepsNullRows: boolean): Json[][] {
    const columns = this.#columns;
    const rows: Json[][] = [];
    for (let i = 0; i < count; i++, this.#taken++) {
      const row = new Array<Json>(columns.length);
      let isKept = keepsNullRows;
      for (let c = 0; c < columns.length; c++) if ((row[c] = columns[c][i] ?? null) !== null) isKept = true;
      if (isKept) rows.push(row);
    }
    for (const column of columns) column.splice(0, count);
    return rows;
  }
}
