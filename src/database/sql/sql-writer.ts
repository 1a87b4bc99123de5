import type { ConnectionDefinition } from '../../document/connection.js';
import type { Field } from '../../values/field.js';
import type { Dialect } from '../dialect.js';
import { Names } from './names.js';

/** Writes SQL for someone else to run, so it needs no open connection. */
export class SqlWriter {
  readonly names: Names;

  constructor(
    readonly dialect: Dialect,
    private readonly connection: ConnectionDefinition,
  ) {
    this.names = new Names(dialect, connection.attributes);
  }

  createTable(
    table: string,
    fields: readonly Field[],
    primaryKey: readonly string[] = [],
    quote = (name: string): string => this.names.quote(name),
  ): string {
    const isKey = ({ name }: Field): boolean => primaryKey.length === 1 && primaryKey[0] === name;
    const lines = fields.map((each) => `${quote(each.name)} ${this.typeOf(each, isKey(each))}`);
    if (primaryKey.length) lines.push(`PRIMARY KEY (${primaryKey.map(quote).join(', ')})`);
    return `CREATE TABLE ${table}\n(\n  ${lines.join('\n, ')}\n)\n;`;
  }

  typeOf(field: Field, isKey = false): string {
    const format = this.dialect.scriptFormat;
    const supports = (type: string): boolean => this.connection.attributes[`SUPPORTS_${type}_DATA_TYPE`] === 'Y';
    switch (field.type) {
      case 'Date':
      case 'Timestamp':
        return format.time(field.type === 'Timestamp' && supports('TIMESTAMP'));
      case 'Boolean':
        return supports('BOOLEAN') ? format.boolean : 'CHAR(1)';
      case 'Integer':
      case 'Number':
      case 'BigNumber':
        // An Integer has no decimals, whatever its precision says.
        return (isKey && format.key) || format.number(field.type === 'Integer' ? { ...field, precision: 0 } : field);
      case 'Binary':
        return format.binary;
      default:
        return format.text(field.length);
    }
  }
}
