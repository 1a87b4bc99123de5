import type { ErrorHandling } from '../document/transformation.js';
import type { Variables } from '../project/variables.js';
import { field, type Field } from '../values/field.js';
import type { Layout } from '../values/layout.js';
import type { Row, Value } from '../values/value.js';
import type { Rejection } from './pure-step.js';

/** A step's error handling: the fields that describe a rejection, and the limits on rejections. */
export class ErrorPolicy {
  readonly #columns: { field: Field; valueOf: (rejection: Rejection) => Value }[];
  readonly #maxErrors: number;
  readonly #maxPercent: number;
  readonly #minRows: number;

  constructor(handling: ErrorHandling, variables: Variables) {
    const text = (name: string): Field => field(variables.expand(name), 'String');
    this.#columns = [
      {
        field: field(variables.expand(handling.countField), 'Integer', { length: 3 }),
        valueOf: (r: Rejection) => r.count ?? 1,
      },
      { field: text(handling.descriptionField), valueOf: (r: Rejection) => r.description },
      { field: text(handling.fieldsField), valueOf: (r: Rejection) => r.fields ?? null },
      { field: text(handling.codeField), valueOf: (r: Rejection) => r.code },
    ].filter((column) => column.field.name);
    const limit = (written: string): number => {
      const value = Number(variables.expand(written));
      if (!Number.isInteger(value)) throw new Error(`The error limit "${written}" is not a whole number.`);
      return value;
    };
    [this.#maxErrors, this.#maxPercent, this.#minRows] = [
      handling.maxErrors,
      handling.maxPercent,
      handling.minRowsForPercent,
    ].map(limit);
  }

  layout(rejected: Layout): Layout {
    return rejected.add(...this.#columns.map((column) => column.field));
  }

  describe(rejection: Rejection): Row {
    return this.#columns.map(({ valueOf }) => valueOf(rejection));
  }

  enforce(rejected: number, rowsRead: () => number): void {
    if (this.#maxErrors > 0 && rejected > this.#maxErrors) {
      throw new Error(`${rejected} rows were rejected, and the limit is ${this.#maxErrors}.`);
    }
    if (this.#maxPercent <= 0) return;
    const read = rowsRead();
    if (read >= this.#minRows && Math.ceil((100 * rejected) / read) > this.#maxPercent) {
      throw new Error(`${rejected} of ${read} rows were rejected, and the limit is ${this.#maxPercent}%.`);
    }
  }
}
