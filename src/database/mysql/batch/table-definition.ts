import { queryTexts } from '../../raw-query.js';
import type { Session } from '../../session.js';
import { sharingTrips } from '../../shared-trips.js';
import { NAME, nameParts, unquoted } from '../names.js';
import { hasPrivilege, showsTriggersToWriters } from './privileges.js';

interface ForeignKey {
  schema: string;
  table: string;
  /** Whether a change to the parent changes the child. */
  cascades: boolean;
}

/** What the catalog says about a table or view as a whole. Names are written as the server stores them. */
export interface TableDefinition {
  schema: string;
  name: string;
  /** It is '' for a view. */
  engine: string;
  foreignKeys: ForeignKey[];
  /** The visible triggers. A body that is hidden is ''. */
  triggers: { body: string; isBefore: boolean }[];
  /** Whether it may have triggers that this user cannot see. */
  hidesTriggers: boolean;
}

const FOREIGN_KEY = new RegExp(` REFERENCES (?:(${NAME})\\.)?(${NAME})(.*)`, 'g');

const TRIGGERS = `SELECT action_statement, action_timing FROM information_schema.triggers
  WHERE event_object_schema = ? AND event_object_table = ?`;

/** Gives undefined for a temporary table, which the catalog does not list. */
export async function definitionOf(
  session: Session,
  table: string,
  together = sharingTrips(session),
): Promise<TableDefinition | undefined> {
  const [givenName, givenSchema = null] = nameParts(table);
  const [listed] = await queryTexts(
    together,
    `SELECT table_schema, table_name, engine, VERSION() FROM information_schema.tables
    WHERE table_schema = COALESCE(?, DATABASE()) AND table_name = ?`,
    givenSchema,
    givenName,
  );
  if (!listed) return undefined;
  const [schema, name, engine, version] = listed;
  if (!engine) return { schema, name, engine, foreignKeys: [], triggers: [], hidesTriggers: false };
  const [listedTriggers, [[, text]]] = await Promise.all([
    queryTexts(together, TRIGGERS, schema, name),
    queryTexts(together, `SHOW CREATE TABLE ${table}`),
  ]);
  const foreignKeys = [...text.matchAll(FOREIGN_KEY)].map(([, parentSchema, parent, rules]) => ({
    schema: parentSchema ? unquoted(parentSchema) : schema,
    table: unquoted(parent),
    cascades: / ON (DELETE|UPDATE) (CASCADE|SET)/.test(rules),
  }));
  const hidesTriggers = !showsTriggersToWriters(version) && !(await hasPrivilege(session, 'TRIGGER', schema, name));
  const triggers = listedTriggers.map(([body, timing]) => ({ body, isBefore: timing === 'BEFORE' }));
  return { schema, name, engine, foreignKeys, triggers, hidesTriggers };
}
