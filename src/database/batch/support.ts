import { field } from '../../values/field.js';
import type { Row } from '../../values/value.js';
import type { RowFormat } from '../encoding/cells.js';
import type { Statement } from '../statement.js';
import type { Dependencies } from './dependencies.js';
import type { ColumnFacts, Operand, Condition } from './terms.js';

/** What the catalog says of a table. */
export interface TableFacts {
  columns: ColumnFacts[];
  /** The column that a name in SQL means. */
  column(quotedName: string): ColumnFacts | undefined;
  /**
   * Whether a write does nothing but write, and can be undone: it is no view, has transactions, and has no triggers,
   * rules, row security, deferred constraints or foreign key to itself, and no default or check that calls a user's
   * function.
   */
  isPlain: boolean;
  /** What to tell the user, if the table may well be plain but the catalog does not say. */
  advice?: string | undefined;
  /** Whether a foreign key makes a delete change other rows. Undefined if the user may not know. */
  deletesCascade(): Promise<boolean | undefined>;
  /** The columns of each unique index; undefined for one on an expression or a part of a column. */
  uniqueIndexes: (string[] | undefined)[];
}

export interface Change {
  kind: 'insert' | 'update' | 'delete';
  table: string;
  values: readonly Operand[];
  conditions: readonly Condition[];
  /** Whether it is an insert that leaves a column to the table's counter. */
  leavesCounter: boolean;
}

export interface Search {
  table: string;
  /** Quoted, with commas between. */
  columns: string;
  conditions: readonly Condition[];
  /** With its keywords, or ''. */
  orderBy: string;
  /** The most matches wanted for each row. */
  limit: number;
  format: RowFormat;
}

/** Runs a query, and gives its rows as bytes. */
export type Ask = (query: Statement) => Promise<{ chunks: Buffer[]; count: number }>;

/** Gives `match` each row's first matches, in order. A match may have more values after the wanted ones. */
export type BatchSearch = (
  rows: readonly Row[],
  match: (position: number, found: Row) => void,
  ask: Ask,
) => Promise<void>;

/** COPY or LOAD DATA, for one insert. */
export interface Loader {
  /** Whether the server allows it, and so many rows are quicker that way. */
  isWorthIt(count: number): boolean;
  suits(row: Row): boolean;
  /** Takes what `tabText` makes of `count` rows. */
  load(chunks: Iterable<Buffer>, count: number): Promise<void>;
}

/**
 * How a server does for many rows at once what the plain statements do for one. Each method gives undefined where it
 * could not do just the same. What they give may throw at any doubt: the rows are then done again, one by one.
 */
export interface BatchSupport {
  readonly dependencies: Dependencies;
  /** Undefined where the session's settings are not known to leave batches the same as single statements. */
  describe(table: string): Promise<TableFacts | undefined>;
  searcher(search: Search): BatchSearch | undefined;
  /** No two of the rows of an update or delete match the same row of the table. */
  changer(change: Change): ((rows: readonly Row[]) => Promise<void>) | undefined;
  loader(table: string, values: readonly Operand[], facts: TableFacts): Loader | undefined;
  /** The positions of the texts that a column holds to be equal, for each group of two or more. */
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
