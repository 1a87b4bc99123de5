import type { ConnectionDefinition } from '../document/connection.js';
import type { FileReference } from '../document/settings.js';
import type { ValueType } from '../values/value.js';
import type { Rename } from './field-flow.js';

/** `insert` only adds rows, and stops at the first that is refused. `delete` may also insert and update. */
export type TableAction = 'read' | 'insert' | 'update' | 'delete';

export interface TableName {
  connection: ConnectionDefinition;
  schema: string;
  /** Empty where the name comes in a row. */
  table: string;
}

/** A column, and the field that it goes with. The field is empty where the step gives the value itself. */
export interface ColumnField {
  column: string;
  field: string;
  /** The type of a value that the step gives itself. */
  own?: { type: ValueType; length?: number };
}

/** What a step does with the columns of a table. */
export interface TableColumns {
  /** Those by which it finds rows. */
  keys?: readonly ColumnField[];
  /** Those that it writes. With `'all'`, each input field goes to the column of its name. */
  writes?: readonly ColumnField[] | 'all';
  /** Those that become new fields. */
  returns?: readonly ColumnField[];
  /** Those that it asks the server to search for each row, if they are not its `keys`. One of them needs an index. */
  searchedBy?: readonly string[];
  /** The text of an ORDER BY clause that chooses among several matches. */
  orderBy?: string;
  /** The column that numbers the rows that it adds. */
  technicalKey?: { column: string; creation: 'tablemax' | 'autoinc' | 'sequence'; sequence: string };
  /** It writes only to rows that are there. */
  neverInserts?: boolean;
  /** It sends all values as text, which the server converts. */
  sendsText?: boolean;
}

/** What a step or entry hands to the file that it runs, and takes from it. Without `feeds`, the file gets result rows. */
export interface ChildCall {
  /** One that names a field takes its value from a row. */
  parameters: readonly { name: string; value: string; field?: string }[];
  inherits: boolean;
  /** Whether the file sees its parent's variables even if its parameters do not inherit them. */
  sharesVariables?: boolean;
  runsForEachRow?: boolean;
  /** The rows of the step `from`, or else the main input, go into the child's step `port`, or else its only input step. */
  feeds?: readonly { from: string; port: string; renames: readonly Rename[] }[];
  /** The rows of the child's step `port`, or else its only output step, go to `target`, or else to all next steps. */
  taps?: readonly { port: string; target: string; renames: readonly Rename[] }[];
  /** The step that gets the child's result rows, under the names `rowNames`. */
  resultTarget?: string;
  rowNames?: readonly string[];
  /** The step that gets the input rows as they are. */
  copyTarget?: string;
}

/** Something outside its rows that a step or entry reads or changes. A name is undefined where only the run can know it. */
export type Effect =
  | {
      kind: 'file';
      action: 'read' | 'write';
      name: string | undefined;
      /** The name with a `*` for what the run adds. */ pattern?: string;
    }
  | { kind: 'url'; action: 'read' | 'write'; name: string | undefined }
  | ({ kind: 'table'; action: TableAction; columns?: TableColumns; mayBeMissing?: boolean } & TableName)
  | {
      kind: 'sql';
      action: 'read' | 'write';
      connection: ConnectionDefinition;
      sql: string | undefined;
      once: boolean;
      givesRows?: boolean;
    }
  | { kind: 'program'; action: 'write'; name: string | undefined }
  | { kind: 'child'; action: 'read' | 'write'; reference: FileReference; call?: ChildCall }
  | { kind: 'code' | 'parent rows'; action: 'read' };

/** It reads a file, or lists a folder. */
export const readsFile = (name?: string): Effect => ({ kind: 'file', action: 'read', name: name || undefined });

/** It makes, changes, moves or deletes a file or folder. */
export const writesFile = (name?: string): Effect => ({ kind: 'file', action: 'write', name: name || undefined });

/** It writes files whose names the run completes. `pattern` has a `*` for what is added. */
export const writesFiles = (pattern: string): Effect => ({ kind: 'file', action: 'write', name: undefined, pattern });

/** It fetches something from a server other than a database, and changes nothing there. */
export const readsUrl = (url?: string): Effect => ({ kind: 'url', action: 'read', name: url || undefined });

/** It sends something to a server other than a database, or deletes something there. */
export const writesUrl = (url?: string): Effect => ({ kind: 'url', action: 'write', name: url || undefined });

/** Without `columns`, their lineage is unknown. */
export const usesTable = (
  action: TableAction,
  { connection, schema, table }: TableName,
  columns?: TableColumns,
): Effect => ({
  kind: 'table',
  action,
  connection,
  schema,
  table,
  columns,
});

/** It asks whether a table, or some of its columns, are there. */
export const testsTable = ({ connection, schema, table }: TableName): Effect => ({
  kind: 'table',
  action: 'read',
  connection,
  schema,
  table,
  mayBeMissing: true,
});

/**
 * With `once`, it does not go back to the server for each row, so the batches of other steps cannot show to it. With
 * `givesRows`, an entry adds the query's rows to the job's result.
 */
export const runsSql = (
  action: 'read' | 'write',
  connection: ConnectionDefinition,
  { sql, once = false, givesRows }: { sql?: string; once?: boolean; givesRows?: boolean } = {},
): Effect => ({ kind: 'sql', action, connection, sql, once, givesRows });

export const runsProgram = (command?: string): Effect => ({
  kind: 'program',
  action: 'write',
  name: command || undefined,
});

/** It runs another file. A preview can leave out the writers of a transformation, but a job counts as a write. */
export const runsFile = (reference: FileReference, call?: ChildCall): Effect => ({
  kind: 'child',
  action: reference.kind === 'job' ? 'write' : 'read',
  reference,
  call,
});

/** It runs users' code, which may start as soon as the step is set up. The planner never sets such a step up. */
export const runsCode: Effect = { kind: 'code', action: 'read' };

/** Its rows come from the file that runs its own, so they may have other fields than its `layout` says. */
export const readsParentRows: Effect = { kind: 'parent rows', action: 'read' };

/** What a test must allow before a step or entry may use it. `endpoints` is the part of the network that is mail and HTTP. */
export type Permission = 'network' | 'endpoints' | 'programs';

/** Only mail and HTTP take their server from a row. */
export const permissionForUrl = (url: string | undefined): Permission =>
  url === undefined || /^(https?|smtp):/i.test(url) ? 'endpoints' : 'network';

function permissionFor(effect: Effect): Permission | undefined {
  if (effect.kind === 'url') return permissionForUrl(effect.name);
  return effect.kind === 'program' ? 'programs' : undefined;
}

export const permissionsFor = (effects: readonly Effect[]): Permission[] => [
  ...new Set(effects.flatMap((effect) => permissionFor(effect) ?? [])),
];
