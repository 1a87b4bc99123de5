import type { Row } from '../../../values/value.js';
import type { Dependencies } from '../../batch/dependencies.js';
import {
  extended,
  type BatchSupport,
  type BatchSearch,
  type Change,
  type Loader,
  type Search,
  type TableFacts,
} from '../../batch/support.js';
import { operandsOf, whereSql, type ColumnFacts, type Operand } from '../../batch/terms.js';
import { rowDecoder } from '../../encoding/cells.js';
import type { Parameter, ParameterType } from '../../encoding/parameters.js';
import { DatabaseError } from '../../errors.js';
import { queryTexts } from '../../raw-query.js';
import { binaryArray, quoted, textArray } from './arrays.js';
import { dependenciesIn } from './dependencies.js';
import { describe } from './describe.js';
import { loadersOf } from './loaders.js';
import type { BatchSession } from './session.js';

export const typeNames: Partial<Record<ParameterType, string>> = {
  text: 'character varying',
  integer: 'bigint',
  double: 'double precision',
  decimal: 'numeric',
  boolean: 'boolean',
  binary: 'bytea',
};

/**
 * Rows as a table named samovar. It is made of one array for each operand, with the type that the operand's parameter
 * would have.
 */
interface Unnested {
  sql: string;
  toSql: (operand: Operand) => string;
  bind(rows: readonly Row[]): Parameter[];
}

export class PostgresBatch implements BatchSupport {
  readonly dependencies: Dependencies;

  constructor(private readonly session: BatchSession) {
    this.dependencies = dependenciesIn(session);
  }

  describe(table: string): Promise<TableFacts> {
    return describe(this.session, table);
  }

  /** The server runs the single-row query once for each row, so it finds the same matches. */
  searcher({ table, columns, conditions, orderBy, limit, format }: Search): BatchSearch | undefined {
    const keys = this.#unnest(operandsOf(conditions));
    if (!keys) return undefined;
    const each = `SELECT ${columns} FROM ${table} WHERE ${whereSql(conditions, keys.toSql)}${orderBy} LIMIT ${limit}`;
    const sql = `SELECT found.*, samovar_position FROM ${keys.sql}, LATERAL (${each}) found`;
    const decode = rowDecoder(extended(format, 'Integer'));
    const last = format.fields.length;
    return async (rows, match, query) => {
      const { chunks } = await query({ sql, parameters: keys.bind(rows) });
      for (const chunk of chunks) decode(chunk, (found) => match((found[last] as number) - 1, found));
    };
  }

  changer({ kind, table, values, conditions }: Change): ((rows: readonly Row[]) => Promise<void>) | undefined {
    const columns = values.map(({ column }) => column).join(', ');
    const source = this.#unnest([...values, ...operandsOf(conditions)]);
    if (!source) return undefined;
    // `= ANY` prevents a hash join, which would read the whole table for every batch.
    const byIndex = (operand: Operand): string =>
      conditions.some(({ operator, operands }) => operator === '=' && operands[0] === operand)
        ? `ANY (ARRAY[${source.toSql(operand)}])`
        : source.toSql(operand);
    const where = whereSql(conditions, byIndex);
    const sql = {
      insert: `INSERT INTO ${table} (${columns}) SELECT ${values.map(source.toSql).join(', ')} FROM ${source.sql}`,
      update: `UPDATE ${table} SET ${values.map((value) => `${value.column} = ${source.toSql(value)}`).join(', ')} FROM ${source.sql} WHERE ${where}`,
      delete: `DELETE FROM ${table} USING ${source.sql} WHERE ${where}`,
    }[kind];
    const limited = kind === 'update' ? values.filter(({ facts }) => facts?.type === 'text' && facts.size >= 0) : [];
    return async (rows) => {
      // A plain UPDATE fails for such a text even if it matches no row.
      for (const { index, facts } of limited) {
        if (rows.some(({ [index]: value }) => typeof value === 'string' && value.length > (facts?.size ?? 0)))
          throw new DatabaseError('A text may be too long for its column.');
      }
      await this.session.run({ sql, parameters: source.bind(rows) });
    };
  }

  loaders(table: string, values: readonly Operand[]): Loader[] {
    return loadersOf(this.session, table, values);
  }

  async equalTexts({ typeName, collation }: ColumnFacts, texts: readonly string[]): Promise<number[][]> {
    const sql = `SELECT json_agg(n - 1) FROM unnest(?::text::${typeName}[]) WITH ORDINALITY AS texts(value, n)
      GROUP BY value ${collation ? `COLLATE ${collation}` : ''} HAVING count(*) > 1`;
    const groups = await queryTexts(this.session, sql, `{${texts.map(quoted).join(',')}}`);
    return groups.map(([group]) => JSON.parse(group) as number[]);
  }

  #unnest(operands: readonly Operand[]): Unnested | undefined {
    const types = operands.map(({ binding: { type }, facts }) =>
      this.session.oids[type] ? typeNames[type] : facts?.typeName,
    );
    if (!operands.length || types.some((type) => !type || type.endsWith(']'))) return undefined;
    const names = operands.map((_, i) => `samovar_${i}`);
    const takesBytes = !!this.session.copy;
    const arrays = types.map((type) => `?::${type}[]`);
    return {
      sql: `unnest(${arrays.join(', ')}) WITH ORDINALITY AS samovar(${names.join(', ')}, samovar_position)`,
      toSql: (operand) => names[operands.indexOf(operand)],
      bind: (rows) =>
        operands.map(
          (operand, i) => (takesBytes && binaryArray(operand, types[i] ?? '', rows)) || textArray(operand, rows),
        ),
    };
  }
}
