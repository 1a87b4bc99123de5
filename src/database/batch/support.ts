import { field } from '../../values/field.js';
import type { Row } from '../../values/value.js';
import type { RowFormat } from '../encoding/cells.js';
import type { Parameter } from '../encoding/parameters.js';
import type { Statement, StatementResult } from '../statement.js';
import type { Dependencies } from './dependencies.js';
import type { LineFormat } from './lines.js';
import type { ColumnFacts, Operand, Condition } from './terms.js';

/** What the catalog says of a table. */
export interface TableFacts {
  columns: ColumnFacts[];
  /** Finds the column that a name in SQL refers to. */
  column(quotedName: string): ColumnFacts | undefined;
  /**
   * Whether a write has no side effects and can be undone. The table must support transactions and not be a view. It
   * must have no triggers, rules, row security, deferred constraints or foreign key to itself, and no default or check
   * that calls a user's function.
   */
  isPlain: boolean;
  /** Whether it keeps its own rows, has no rules or row security, and the catalog shows all its triggers. */
  isOrdinary: boolean;
  /** A message for the user if the table is probably plain, but the catalog does not confirm that. */
  advice?: string | undefined;
  /** Whether a foreign key makes a delete change other rows, or undefined if the user may not see that. */
  deletesCascade(): Promise<boolean | undefined>;
  /** The columns of each unique index. An index on an expression or on a part of a column is undefined. */
  uniqueIndexes: (string[] | undefined)[];
}

export interface Change {
  kind: 'insert' | 'update' | 'delete';
  table: string;
  values: readonly Operand[];
  conditions: readonly Condition[];
  /** Whether it is an insert that gives no value for a counter column. */
  omitsCounter: boolean;
}

export interface Search {
  table: string;
  /** The quoted names of the columns, separated by commas. */
  columns: string;
  conditions: readonly Condition[];
  /** Whether the keys cover a unique index. */
  isUnique: boolean;
  /** The whole ORDER BY clause, or ''. */
  orderBy: string;
  /** The most matches wanted for each row. */
  limit: number;
  format: RowFormat;
}

/** A query of the user's, which is run for each row. */
export interface UserQuery {
  sql: string;
  /** The most matches wanted for each row. With 0, there is no limit. */
  limit: number;
  format: RowFormat;
  bind: (row: Row) => Parameter[];
}

/** Runs a query, and gives its rows as bytes. Several may be asked for at once, and then run in order. */
export type RunQuery = (query: Statement) => Promise<StatementResult>;

/** Calls `match` for each row's first matches, in order. A match may have more values after the wanted ones. */
export type BatchSearch = (
  rows: readonly Row[],
  match: (position: number, found: Row) => void,
  query: RunQuery,
) => Promise<void>;

/** Does the work of one INSERT with COPY or LOAD DATA. */
export interface Loader extends LineFormat {
  /** Whether the server allows it, and it is faster than INSERT for this many rows. */
  isWorthwhile(count: number): boolean;
  accepts: (row: Row) => boolean;
  /** Takes what `encode` makes of `count` rows. */
  load(chunks: Iterable<Buffer>, count: number): Promise<void>;
}

/**
 * Does for many rows at once what single statements do for one row. A method gives undefined if it could not get
 * exactly the same result. The functions that they give may throw whenever they are not sure, and the rows are then
 * done again one by one.
 */
export interface BatchSupport {
  readonly dependencies: Dependencies;
  /** Gives undefined if, under the session's settings, a batch might not do the same as single statements. */
  describe(table: string): Promise<TableFacts | undefined>;
  searcher(search: Search): BatchSearch | undefined;
  /** It is left out where a pipeline of the queries is as fast. */
  userSearcher?(query: UserQuery): BatchSearch | undefined;
  /** For an update or delete, the caller makes sure that no two rows match the same row of the table. */
  changer(change: Change): ((rows: readonly Row[]) => Promise<void>) | undefined;
  /** The fastest comes first. */
  loaders(table: string, values: readonly Operand[], facts: TableFacts): Loader[];
  /**
   * Groups the texts that a column's collation takes to be equal. It gives the positions in each group of two or more.
   */
  equalTexts(column: ColumnFacts, texts: readonly string[]): Promise<number[][]>;
}

/** The format of a search's result with more columns after the wanted ones. */
export function extended({ framing, columns, fields }: RowFormat, ...types: ('Integer' | 'String')[]): RowFormat {
  const column = { name: 'extra', type: 'other', size: -1, scale: -1 } as const;
  return {
    framing,
    columns: [...columns, ...types.map(() => column)],
    fields: [...fields, ...types.map((type) => field(column.name, type))],
  };
}
