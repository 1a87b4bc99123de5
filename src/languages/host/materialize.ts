import type { Field } from '../../values/field.js';
import { Layout } from '../../values/layout.js';
import type { Row } from '../../values/value.js';

/** Returns a function that converts, in place, the fields that are lazy in the input but not in the output. */
export function materializer(input: readonly Field[], output: readonly Field[]): (row: Row) => void {
  const columns = new Layout(input).columns.filter(({ field, index }) => field.lazy && !output[index].lazy);
  const readers = columns.map((column) => ({ index: column.index, read: column.reader() }));
  return (row) => {
    for (let i = 0; i < readers.length; i++) row[readers[i].index] = readers[i].read(row);
  };
}
