import type { ErrorHandling } from '../document/transformation.js';
import type { Variables } from '../project/variables.js';
import type { Rejection } from '../sdk/step.js';
import { field, type Field } from '../values/field.js';
import type { Layout } from '../values/layout.js';
import type { Row, Value } from '../values/value.js';

interface ErrorColumn {
  field: Field;
  valueOf: (rejection: Rejection) => Value;
}

function limitOf(written: string, variables: Variables): number {
  const value = Number(variables.expand(written));
  if (!Number.isInteger(value)) throw new Error(`The error limit "${written}" is not a whole number.`);
  return value;
}

/** A step's error handling: the fields that describe a rejection, and the limits on rejections. */
export class ErrorPolicy {
  readonly #columns: ErrorColumn[];
  readonly #maxErrors: number;
  readonly #maxPercent: number;
  readonly #minRows: number;

  constructor(handling: ErrorHandling, variables: Variables) {
    const text = (name: string): Field => field(variables.expand(name), 'String');
    const count = field(variables.expand(handling.countField), 'Integer', { length: 3 });
    const columns: ErrorColumn[] = [
      { field: count, valueOf: (rejection) => rejection.count ?? 1 },
      { field: text(handling.descriptionField), valueOf: (rejection) => rejection.description },
      { field: text(handling.fieldsField), valueOf: (rejection) => rejection.fields ?? null },
      { field: text(handling.codeField), valueOf: (rejection) => rejection.code },
    ];
    this.#columns = columns.filter((column) => column.field.name);
    this.#maxErrors = limitOf(handling.maxErrors, variables);
    this.#maxPercent = limitOf(handling.maxPercent, variables);
    this.#minRows = limitOf(handling.minRowsForPercent, variables);
  }

  /** The layout on the error hop, given that of the rejected rows. */
  layout(rejected: Layout): Layout {
    return rejected.add(...this.#columns.map((column) => column.field));
  }

  /** The values that follow a rejected row's own. */
  describe(rejection: Rejection): Row {
    return this.#columns.map(({ valueOf }) => valueOf(rejection));
  }

  /** Throws once more rows have been rejected than the limits allow. */
  enforce(rejected: number, rowsRead: () => number): void {
    if (this.#maxErrors > 0 && rejected > this.#maxErrors)
      throw new Error(`${rejected} rows were rejected, and the limit is ${this.#maxErrors}.`);
    if (this.#maxPercent <= 0) return;
    const read = rowsRead();
    if (read >= this.#minRows && Math.ceil((100 * rejected) / read) > this.#maxPercent)
      throw new Error(`${rejected} of ${read} rows were rejected, and the limit is ${this.#maxPercent}%.`);
  }
}
