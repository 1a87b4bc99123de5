import type { Constraints } from '../../database/dialect.js';
import type { SqlColumn } from '../../database/encoding/columns.js';
import { misfitOf, type Misfit } from '../../database/schema/column-fit.js';
import type { LiveSchema } from '../../database/schema/live-schema.js';
import { sameName } from '../../values/names.js';
import type { TableUse, UsedColumn } from './table-use.js';

/** How a table differs from what a step needs. */
export interface TableComparison {
  /** The server's reason, if it does not describe the table. Nothing else is then compared. */
  refusal?: string;
  /** The columns that it has, under the names that the step uses. */
  found: Map<string, SqlColumn>;
  missing: UsedColumn[];
  misfits: (Misfit & { column: UsedColumn })[];
  /** The columns that refuse null and get no value. */
  unfilled: string[];
  lacksIndex: boolean;
  constraints?: Constraints;
}

async function misfitIn(
  schema: LiveSchema,
  table: string,
  use: TableUse,
  { name, field, isWritten, isOwn }: UsedColumn,
  stored: SqlColumn,
): Promise<Misfit | undefined> {
  const { database } = schema;
  if (!field || !use.changes || use.sendsText || database.dialect.ignoresTypes) return undefined;
  const column = database.names.quote(name);
  const misfit = isWritten ? misfitOf(field, database.binding(field).type, stored) : undefined;
  if (misfit?.isCertain) return misfit;
  // Only the server knows which of its types it converts to which.
  const probes = [
    ...(isWritten && !isOwn ? [`INSERT INTO ${table} (${column}) VALUES (?)`] : []),
    ...(use.searchedBy.includes(name) ? [`SELECT 1 FROM ${table} WHERE ${column} = ?`] : []),
  ];
  for (const sql of probes) {
    const { refusal } = await schema.describe(sql, [field]);
    if (refusal) return { isCertain: true, reason: `has the type ${field.type}, and the server says: ${refusal}` };
  }
  return isOwn ? undefined : misfit;
}

function unfilledIn(
  { database }: LiveSchema,
  use: TableUse,
  { required }: Constraints,
  found: TableComparison['found'],
): string[] {
  if (!use.inserts || use.isPartial) return [];
  const { column: key, creation } = use.technicalKey ?? {};
  const isLeftToServer = (name: string): boolean =>
    name === key && creation === 'autoinc' && !database.dialect.lacksAutoIncrement;
  const filled = use.columns.filter(({ name, isWritten }) => isWritten && !isLeftToServer(name));
  return required.filter((each) => !filled.some(({ name }) => sameName(found.get(name)?.name ?? name, each)));
}

export async function compareTable(schema: LiveSchema, use: TableUse): Promise<TableComparison> {
  const table = schema.database.names.table(use.schema, use.table);
  const { refusal } = await schema.columns(table);
  const result: TableComparison = {
    refusal,
    found: new Map(),
    missing: [],
    misfits: [],
    unfilled: [],
    lacksIndex: false,
  };
  if (refusal || !use.columns.length) return result;

  // The server is asked for the columns by name, since it decides whether letter case counts.
  const names = use.columns.map(({ name }) => name);
  const all = (await schema.columns(table, names)).columns;
  for (const [i, column] of use.columns.entries()) {
    const stored = all?.[i] ?? (await schema.columns(table, [column.name])).columns?.[0];
    if (!stored) {
      result.missing.push(column);
      continue;
    }
    result.found.set(column.name, stored);
    const misfit = await misfitIn(schema, table, use, column, stored);
    if (misfit) result.misfits.push({ ...misfit, column });
  }

  const constraints = await schema.constraints(table);
  if (!constraints) return result;
  const isIndexed = (name: string): boolean =>
    constraints.indexed.some((each) => sameName(each, result.found.get(name)?.name ?? name));
  const lacksIndex = use.searchedBy.length > 0 && !use.searchedBy.some(isIndexed);
  return { ...result, constraints, lacksIndex, unfilled: unfilledIn(schema, use, constraints, result.found) };
}
