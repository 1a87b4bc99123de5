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
  /** The lists are used again and again, so `#sizes` tells how much of each counts. */
  readonly #columns: Json[][];
  readonly #sizes: number[];
  readonly #selectors: Selector[];
  readonly #hasValue: boolean[];
  readonly #isCaptured: boolean;
  #taken = 0;

  constructor(
    { paths: steps, capture }: ReadingPlan,
    private readonly rules: MatchRules,
  ) {
    this.#columns = steps.map(() => []);
    this.#sizes = steps.map(() => 0);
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
    for (let i = 0; i < this.#sizes.length; i++) {
      this.#sizes[i] = 0;
      this.#hasValue[i] = false;
    }
    this.#taken = 0;
  }

  /**
   * Takes the rows that are complete. It holds the last one back, because a row of nulls is kept if it is the only row.
   */
  ready(): Json[][] {
    return this.#take(Math.min(...this.#sizes) - 1, this.rules.keepsNullRows);
  }

  /** Takes the remaining rows. Throws if the paths found different numbers of values. */
  rest(): Json[][] {
    const { paths, ignoresMissing, keepsNullRows } = this.rules;
    const sizes = this.#sizes;
    let most = 0;
    for (let i = 0; i < sizes.length; i++) most = Math.max(most, this.#taken + sizes[i]);
    for (let i = 0; i < sizes.length; i++) {
      const count = this.#taken + sizes[i];
      if (!ignoresMissing && !this.#hasValue[i]) throw new Error(`The path ${paths[i]} finds no value.`);
      if (count && count < most) {
        const longest = paths[sizes.indexOf(most - this.#taken)];
        throw new Error(`The path ${paths[i]} finds ${count} values, but ${longest} finds ${most}.`);
      }
    }
    return most > 1 ? this.#take(most - this.#taken, keepsNullRows) : this.#take(1, true);
  }

  #found(column: number, value: Json | undefined): void {
    if (value === undefined) return;
    this.#columns[column][this.#sizes[column]++] = value;
    if (value !== null) this.#hasValue[column] = true;
  }

  #take(count: number, keepsNullRows: boolean): Json[][] {
    const columns = this.#columns;
    const sizes = this.#sizes;
    const rows: Json[][] = [];
    for (let i = 0; i < count; i++, this.#taken++) {
      const row = new Array<Json>(columns.length);
      let isKept = keepsNullRows;
      for (let c = 0; c < columns.length; c++) {
        row[c] = i < sizes[c] ? columns[c][i] : null;
        if (row[c] !== null) isKept = true;
      }
      if (isKept) rows.push(row);
    }
    for (let c = 0; c < columns.length && count > 0; c++) {
      sizes[c] = Math.max(0, sizes[c] - count);
      for (let i = 0; i < sizes[c]; i++) columns[c][i] = columns[c][count + i];
    }
    return rows;
  }
}
