import { queryTexts } from '../../raw-query.js';
import type { Session } from '../../session.js';
import { NAME, nameParts, unquoted } from '../names.js';
import { hasRight, showsTriggersToWriters } from './privileges.js';

export interface ForeignKey {
  schema: string;
  table: string;
  /** Whether a change to the parent changes the child. */
  cascades: boolean;
}

/** What the catalog says of a table or view as a whole. Names are spelt as the server keeps them. */
export interface TableDefinition {
  schema: string;
  name: string;
  /** '' for a view. */
  engine: string;
  foreignKeys: ForeignKey[];
  /** The body of each that shows, or '' where that is hidden. */
  triggers: string[];
  /** Whether it may have triggers that do not show. */
  hidesTriggers: boolean;
}

const FOREIGN_KEY = new RegExp(` REFERENCES (?:(${NAME})\\.)?(${NAME})(.*)`, 'g');

/** Undefined for a temporary table, which the catalog does not list. */
export async function definitionOf(session: Session, table: string): Promise<TableDefinition | undefined> {
  const [givenName, givenSchema = null] = nameParts(table);
  const [listed] = await queryTexts(
    session,
    `SELECT table_schema, table_name, engine, VERSION() FROM information_schema.tables
    WHERE table_schema = COALESCE(?, DATABASE()) AND table_name = ?`,
    givenSchema,
    givenName,
  );
  if (!listed) return undefined;
  const [schema, name, engine, version] = listed;
  if (!engine) return { schema, name, engine, foreignKeys: [], triggers: [], hidesTriggers: false };
  const triggers = await queryTexts(
    session,
    'SELECT action_statement FROM information_schema.triggers WHERE event_object_schema = ? AND event_object_table = ?',
    schema,
    name,
  );
  const [[, text]] = await queryTexts(session, `SHOW CREATE TABLE ${table}`);
  const foreignKeys = [...text.matchAll(FOREIGN_KEY)].map(([, parentSchema, parent, rules]) => ({
    schema: parentSchema ? unquoted(parentSchema) : schema,
    table: unquoted(parent),
    cascades: / ON (DELETE|UPDATE) (CASCADE|SET)/.test(rules),
  }));
  const hidesTriggers = !showsTriggersToWriters(version) && !(await hasRight(session, 'TRIGGER', schema, name));
  return { schema, name, engine, foreignKeys, triggers: triggers.map(([body]) => body), hidesTriggers };
}
