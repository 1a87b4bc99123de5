import { repointed, supportsType, type ConnectionDefinition } from '../../document/connection.js';
import type { Field } from '../../values/field.js';
import type { Dialect } from '../dialect.js';
import { dialectNameOf, dialectOf } from '../dialects.js';
import { CLOB, type DefinitionFormat } from '../sql/script-format.js';
import { SqlWriter } from '../sql/sql-writer.js';

/** An Integer of this length gets the type for 64 bits. */
const LONG_DIGITS = 18;
const MOST_INDEX_COLUMNS = 16;
const LONGEST_NAME = 60;

export interface PrimaryKey {
  column: string;
  /** Whether the server gives its values. */
  isCounter: boolean;
}

/** The connection as it would be if it were pointed at another kind of database. It cannot be opened. */
export async function onDialect(type: string, original: ConnectionDefinition): Promise<ConnectionDefinition> {
  const { isKnownType } = await import('../odbc/kettle-types.js');
  const originalType = type.toUpperCase();
  const native = { ...repointed(original.name, `${type}://`, original), originalType };
  const typed = { ...native, type: originalType, url: '' };
  if (dialectNameOf(typed) !== 'ODBC') return native;
  if (isKnownType(originalType)) return typed;
  throw new Error(`There is no dialect "${type}". Name a URL scheme, such as postgresql, or a type of Kettle's.`);
}

/** Writes the statements that make or change a table. Its column types are Kettle's, except where those lose data. */
export class DefinitionWriter {
  readonly #writer: SqlWriter;
  readonly #format: DefinitionFormat;

  private constructor(
    readonly dialect: Dialect,
    private readonly connection: ConnectionDefinition,
  ) {
    this.#writer = new SqlWriter(dialect, connection);
    this.#format = dialect.scriptFormat.definitions ?? {};
  }

  static async for(connection: ConnectionDefinition): Promise<DefinitionWriter> {
    return new DefinitionWriter(await dialectOf(connection), connection);
  }

  tableName(schema: string, table: string): string {
    return this.#writer.names.table(schema, table);
  }

  createTable(table: string, fields: readonly Field[], key?: PrimaryKey): string {
    const lines = fields.map((each) => {
      const type = each.name === key?.column ? this.#keyType(each, key) : this.#typeOf(each);
      return `${this.#quote(each.name)} ${type}`;
    });
    if (key) lines.push(`PRIMARY KEY (${this.#quote(key.column)})`);
    return `CREATE TABLE ${table} (\n  ${lines.join(',\n  ')}\n)`;
  }

  addColumn(table: string, field: Field): string {
    return `ALTER TABLE ${table} ADD ${this.#quote(field.name)} ${this.#typeOf(field)}`;
  }

  /** `rest` is what follows the type in the column's definition. It gives undefined if the dialect cannot do this. */
  changeType(table: string, field: Field, rest: string | undefined): string | undefined {
    const change = this.#format.changeType?.(this.#quote(field.name), this.#typeOf(field), rest);
    return change && `ALTER TABLE ${table} ${change}`;
  }

  createIndex(table: string, name: string, fields: readonly Field[]): string {
    const indexed = fields.slice(0, MOST_INDEX_COLUMNS);
    const parts = indexed.map((each) => this.#quote(each.name) + (this.#format.indexPrefix?.(each, indexed) ?? ''));
    // The end of a long name is kept, since that is where the names of one table's indexes differ.
    const shortened = name.length > LONGEST_NAME ? `idx_${name.slice(4 - LONGEST_NAME)}` : name;
    return `CREATE INDEX ${this.#quote(shortened)} ON ${table} (${parts.join(', ')})`;
  }

  /** Gives undefined if there are no sequences. The steps then count on from the highest key. */
  createSequence(schema: string, name: string): string | undefined {
    return this.dialect.nextValueSql && `CREATE SEQUENCE ${this.tableName(schema, name)} START WITH 1`;
  }

  #quote(name: string): string {
    return this.#writer.names.quote(name);
  }

  #keyType(field: Field, { isCounter }: PrimaryKey): string {
    const counter = this.#format.counter ?? this.dialect.scriptFormat.key;
    if (isCounter && counter && !this.dialect.lacksAutoIncrement) return counter;
    return `${this.#typeOf(field)} NOT NULL`;
  }

  #typeOf(field: Field): string {
    const { type, length, precision } = field;
    const { anyText, anyDecimal, date, timestamp } = this.#format;
    const asKettle = (changes: Partial<Field> = {}): string => this.#writer.typeOf({ ...field, ...changes });
    const isSized = length > 0 && precision >= 0;
    switch (type) {
      case 'Integer':
        return asKettle({ length: length > 0 ? length : LONG_DIGITS });
      case 'Number':
        return isSized ? asKettle() : asKettle({ length: -1, precision: -1 });
      case 'BigNumber':
        if (isSized) return this.#format.decimal?.(length, precision) ?? asKettle();
        return anyDecimal ?? asKettle({ length: 31, precision: 10 });
      case 'Date':
        return date ?? asKettle();
      case 'Timestamp':
        return timestamp ?? this.dialect.scriptFormat.time(true);
      case 'Boolean':
        return supportsType(this.connection, 'BOOLEAN') ? this.dialect.scriptFormat.boolean : 'CHAR(1)';
      case 'String':
        return (length < 1 || length >= CLOB ? anyText : undefined) ?? asKettle();
      default:
        return asKettle();
    }
  }
}
