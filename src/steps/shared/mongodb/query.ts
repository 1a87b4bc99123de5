// A query that takes values from a row, as `?{field}`.
import type { Layout } from '../../../values/layout.js';
import type { Row } from '../../../values/value.js';

const PLACEHOLDER = /\?\{([^}]*)}/g;
const STRING_OR_PLACEHOLDER = /"(?:\\[^]|[^"\\])*"|'(?:\\[^]|[^'\\])*'|\?\{[^}]*}/g;

export const placeholderDifference =
  'A `?{field}` between quotes stays text, whatever it holds. In Kettle, a quote in the value ends the text and changes the query.';

export const fieldsIn = (query: string): string[] => [...query.matchAll(PLACEHOLDER)].map(([, name]) => name);

/** Puts a row's values into a query. As in Kettle, a placeholder stays if its field is null or missing. */
export function queryFiller(query: string, input: Layout): (row: Row) => string {
  const used = input.columns.filter(({ field }) => query.includes(`?{${field.name}}`));
  const readers = new Map(used.map((column) => [column.field.name, column.readerAs('String')]));
  return (row) =>
    query.replace(STRING_OR_PLACEHOLDER, (found) =>
      found.replace(PLACEHOLDER, (placeholder, name: string) => {
        const value = readers.get(name)?.(row) ?? placeholder;
        return found === placeholder ? value : value.replace(/["'\\]/g, '\\$&');
      }),
    );
}
