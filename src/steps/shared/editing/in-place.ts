import type { RowHandler } from '../../../sdk/index.js';
import { converter } from '../../../values/convert.js';
import { retyped, materialized, type Field } from '../../../values/field.js';
import type { Layout } from '../../../values/layout.js';
import { ValueError, type Value } from '../../../values/value.js';

/** A step that writes to fields must make them normal first. This gives the layout in which they are no longer lazy. */
export const withMaterialized = (input: Layout, names: readonly string[]): Layout =>
  names.reduce((layout, name) => layout.change(name, materialized), input);

/** Wraps a handler so that it first converts the fields that are lazy in `input` but not in `output`. */
export function materializingFirst(input: Layout, output: Layout, handle: RowHandler): RowHandler {
  const columns = input.columns
    .filter(({ field, index }) => field.lazy && !output.fields[index].lazy)
    .map((column) => ({ index: column.index, read: column.reader() }));
  if (!columns.length) return handle;
  return (row) => {
    for (const { index, read } of columns) row[index] = read(row);
    return handle(row);
  };
}

/** What a step writes over a field's value. */
export interface Replacement {
  value: string;
  mask: string;
  isEmptyString: boolean;
}

/** Gives a replacement in a field's type. It is parsed on first use, because text that no row needs is not an error. */
export function replacementFor(target: Field, { value, mask, isEmptyString }: Replacement): () => Value {
  const written = { ...retyped(target, 'String'), mask: mask || target.mask };
  const convert = converter(written, { ...target, mask: written.mask });

  let result: Value | undefined;
  if (isEmptyString) result = target.type === 'String' ? '' : null;
  return () => {
    if (result === undefined) result = convert(value || null);
    return result;
  };
}

export function requireListedOnce(names: readonly string[]): void {
  const lowered = names.map((name) => name.toLowerCase());
  const repeated = names.find((_, i) => lowered.indexOf(lowered[i]) < i);
  if (repeated !== undefined) throw new ValueError(`The field "${repeated}" is listed twice.`, repeated);
}
