import { dialectOf } from '../../../database/dialects.js';
import { placeholderFiller } from '../../../database/sql/sql-text.js';
import type { ConnectionDefinition } from '../../../document/connection.js';
import { referencesIn } from '../../../project/variables.js';

/** For `check`. It throws as the run would if a statement does not have one question mark for each value. */
export async function requirePlaceholders(
  connection: ConnectionDefinition,
  sql: string,
  values: number,
): Promise<void> {
  // A connection that is missing or unsupported is a finding of its own.
  const dialect = await dialectOf(connection).catch(() => undefined);
  // Without values, PostgreSQL takes a question mark as an operator.
  if (!dialect || referencesIn(sql).length || (!values && dialect.name === 'PostgreSQL')) return;
  placeholderFiller(dialect.syntax)(sql, values, () => '');
}
