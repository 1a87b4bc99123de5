import type { ConnectionDefinition } from '../document/connection.js';
import type { Field } from '../values/field.js';
import type { TableName } from './effects.js';

/** Asks the databases which fields they would give, and reads no rows. It gives undefined where they cannot tell. */
export interface Describer {
  query(
    connection: ConnectionDefinition,
    sql: string,
    options?: { parameters?: readonly Field[]; keepsTextLengths?: boolean },
  ): Promise<readonly Field[] | undefined>;
  columns(table: TableName, columns: readonly string[]): Promise<readonly Field[] | undefined>;
}
