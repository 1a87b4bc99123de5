import type { DialectOverrides, TransactionSql } from './dialect.js';
import { ManyRows } from './many-rows.js';
import { multiRowInserts, type InsertRules } from './multi-row-insert.js';
import type { Pipeline, Session } from './session.js';

/**
 * The dialect of a server that speaks the protocol of PostgreSQL or MySQL, and is neither. It gets none of their
 * batches, bulk loads and pipelines, and its sessions are not used again.
 */
export interface Lookalike {
  overrides: DialectOverrides & { transactionSql: TransactionSql };
  /** Without these, each row is inserted with its own statement. */
  inserts?: InsertRules;
  /** Whether it refuses the settings with which the family's sessions start. */
  refusesSettings?: boolean;
}

/** Each has a pattern for what the server says that it is, and loads its dialect. */
export type Lookalikes = [RegExp, () => Promise<{ default: Lookalike }>][];

export const findLookalike = async (known: Lookalikes, banner: string): Promise<Lookalike | undefined> =>
  (await known.find(([pattern]) => pattern.test(banner))?.[1]())?.default;

export const pipelineOf = (session: Session, { overrides, inserts }: Lookalike): Pipeline | undefined =>
  inserts && new ManyRows(session, overrides.transactionSql, multiRowInserts(session, inserts));
