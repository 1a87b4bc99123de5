import type { ConnectionDefinition } from '../document/connection.js';
import type { Field } from '../values/field.js';
import type { TableName } from './effects.js';

/**
 * Asks the databases which fields they would give, and reads no rows. It gives undefined where they cannot tell. A String has
 * its column's length, even where the run drops that.
 */
export interface Describer {
  query(
    connection: ConnectionDefinition,
    sql: string,
    parameters?: readonly Field[],
  ): Promise<readonly Field[] | undefined>;
  columns(table: TableName, columns: readonly string[]): Promise<readonly Field[] | undefined>;
}
