import { defineStep, type StepDefinition } from '../../sdk/define-step.js';
import type { StepStatus } from '../../sdk/run.js';
import { Decimal } from '../../values/decimal.js';
import { field, type Field } from '../../values/field.js';
import { Layout } from '../../values/layout.js';
import { longOf } from '../../values/long.js';
import { parser } from '../../values/parse.js';
import { isDateType, ValueError, type Row, type Value, type ValueType } from '../../values/value.js';

/** A row by field name. */
export type RowObject = Record<string, Value>;

/** Rows to output in place of a step's own. Text is read by the field's mask. */
export interface RowInput {
  fields: (Partial<Field> & { name: string; type: ValueType })[];
  rows: Iterable<Record<string, Value | Date | undefined>> | AsyncIterable<Record<string, Value | Date | undefined>>;
}

export function rowObjects(rows: readonly Row[], layout: Layout): RowObject[] {
  const readers = layout.columns.map((column) => [column.field.name, column.reader()] as const);
  return rows.map((row) => Object.fromEntries(readers.map(([name, read]) => [name, read(row)])));
}

function coercer(wanted: Field): (given: Value | Date | undefined) => Value {
  const { type, name } = wanted;
  const parse = parser(wanted);
  return (given) => {
    if (given === undefined || given === null) return null;
    if (typeof given === 'string') return parse(given);
    if (isDateType(type) && (given instanceof Date || Number.isSafeInteger(given))) return Number(given);
    if (type === 'Integer' && (typeof given === 'bigint' || Number.isInteger(given)))
      return longOf(BigInt(given as number));
    if (type === 'BigNumber' && (typeof given === 'number' || typeof given === 'bigint'))
      return Decimal.parse(String(given)) ?? parse('?');
    const hasRightType =
      (type === 'Number' && typeof given === 'number') ||
      (type === 'Timestamp' && typeof given === 'bigint') ||
      (type === 'Boolean' && typeof given === 'boolean') ||
      (type === 'BigNumber' && given instanceof Decimal) ||
      (type === 'Binary' && given instanceof Uint8Array);
    if (hasRightType) return given;
    throw new ValueError(`Field "${name}": ${given.toString()} is not a ${type}.`, name);
  };
}

/** A step that outputs the given rows. Its input is ignored, but is first passed to `onInput` if there is one. */
export function rowSource(
  layout: Layout,
  rows: Iterable<Row> | AsyncIterable<Row>,
  onInput?: (step: StepStatus, batch: Row[]) => void,
): StepDefinition {
  return defineStep({
    type: 'GivenRows',
    kind: 'source',
    summary: 'Puts out given rows in place of a step.',
    settings: {},
    layout: () => layout,
    create: ({ step }) => ({
      async run() {
        if (onInput) for await (const batch of step.input) onInput(step.status, batch);
        if (Symbol.iterator in rows) return step.send(rows);
        // A slow source's rows must not wait for a batch to fill.
        const timer = setInterval(() => step.dispatch(), 20);
        step.onClose(() => clearInterval(timer));
        let count = 0;
        for await (const row of rows) {
          step.put(row);
          if (++count % step.batchRows === 0 || step.signal.aborted) await step.flush();
        }
      },
    }),
  });
}

export function inputStep({ fields, rows }: RowInput): StepDefinition {
  const layout = Layout.empty.add(...fields.map((each) => field(each.name, each.type, each)));
  const coercers = layout.fields.map(coercer);
  const rowOf = (object: Record<string, Value | Date | undefined>): Row =>
    coercers.map((coerce, i) => coerce(object[fields[i].name]));
  function* all(objects: Iterable<RowObject>): Generator<Row> {
    for (const object of objects) yield rowOf(object);
  }
  async function* arriving(objects: AsyncIterable<RowObject>): AsyncGenerator<Row> {
    for await (const object of objects) yield rowOf(object);
  }
  return rowSource(
    layout,
    Symbol.iterator in rows ? all(rows as Iterable<RowObject>) : arriving(rows as AsyncIterable<RowObject>),
  );
}
