import { mentionsAny } from '../../database/schema/defined-names.js';
import type { Answer, LiveSchema, LiveSchemas } from '../../database/schema/live-schema.js';
import { splitScript } from '../../database/sql/sql-text.js';
import type { ConnectionDefinition } from '../../document/connection.js';
import { referencesIn } from '../../project/variables.js';
import type { Describer } from '../../sdk/describer.js';
import type { TableName } from '../../sdk/effects.js';
import type { Field } from '../../values/field.js';

/** The variables that a connection's settings still refer to. */
export const unsetVariablesOf = (connection: ConnectionDefinition): string[] =>
  referencesIn(JSON.stringify(Object.values(connection)));

/** The databases as one file will find them. It does not describe what the run itself makes or changes. */
export class Databases implements Describer {
  constructor(
    private readonly schemas: LiveSchemas,
    /** What the SQL of the file, and of the files that run with it, creates or alters. */
    private readonly defined: ReadonlySet<string>,
  ) {}

  /** Gives undefined if it is not known where the connection leads, and throws if it cannot be opened. */
  async schemaOf(connection: ConnectionDefinition): Promise<LiveSchema | undefined> {
    return unsetVariablesOf(connection).length ? undefined : this.schemas.of(connection);
  }

  /** Whether a statement or a name has something that the run creates or alters. */
  mayChange(sql: string): boolean {
    return mentionsAny(sql, this.defined);
  }

  async query(
    connection: ConnectionDefinition,
    sql: string,
    parameters?: readonly Field[],
  ): Promise<readonly Field[] | undefined> {
    if (referencesIn(sql).length || this.mayChange(sql)) return undefined;
    const schema = await this.schemaOf(connection);
    const statements = schema ? splitScript(sql, schema.database.dialect.syntax) : [];
    if (!schema || statements.length !== 1) return undefined;
    return fieldsOf(schema, await schema.describe(statements[0], parameters));
  }

  async columns(name: TableName, columns: readonly string[]): Promise<readonly Field[] | undefined> {
    if (!columns.length) return [];
    const schema = this.mayChange(name.table) ? undefined : await this.schemaOf(name.connection);
    const table = schema?.database.names.table(name.schema, name.table);
    return schema && fieldsOf(schema, await schema.columns(table as string, columns));
  }
}

const fieldsOf = ({ database }: LiveSchema, { columns }: Answer): readonly Field[] | undefined =>
  columns?.length ? database.format(columns, true).fields : undefined;
