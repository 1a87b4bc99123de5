import type { Dependencies, Link } from '../../batch/dependencies.js';
import { DatabaseError } from '../../errors.js';
import { queryTexts } from '../../raw-query.js';
import type { Session } from '../../session.js';
import { quotedName } from '../names.js';
import { definitionOf, type TableDefinition } from './table-definition.js';

/**
 * The engines that keep their own rows. A table of another engine, such as MERGE or FEDERATED, may show the rows of any
 * table.
 */
export const SELF_CONTAINED = /^(InnoDB|MyISAM|Aria|MEMORY|ARCHIVE|CSV|ROCKSDB)$/i;

const idOf = (...names: string[]): string => names.map(quotedName).join('.');

export function dependenciesIn(session: Session): Dependencies {
  const known = new Map<string, TableDefinition>();

  async function define(table: string): Promise<TableDefinition> {
    const definition = known.get(table) ?? (await definitionOf(session, table));
    if (!definition) throw new DatabaseError(`The catalog does not list ${table}.`);
    known.set(idOf(definition.schema, definition.name), definition);
    return definition;
  }

  async function linksOf(id: string): Promise<Link[]> {
    const { schema, name, engine, foreignKeys, triggers, hidesTriggers } = await define(id);
    if (!SELF_CONTAINED.test(engine)) {
      const sql = 'SELECT view_definition FROM information_schema.views WHERE table_schema = ? AND table_name = ?';
      const [[query] = ['']] = await queryTexts(session, sql, schema, name);
      return [{ kind: 'query', sql: query }];
    }
    // The names in a trigger refer to the schema of its table.
    const bodies = triggers.map(({ body }) => body && `${idOf(schema)} ${body}`);
    if (hidesTriggers) bodies.push('');
    return [
      ...foreignKeys.map((key): Link => ({
        kind: key.cascades ? 'cascade' : 'parent',
        id: idOf(key.schema, key.table),
      })),
      ...bodies.map((sql): Link => ({ kind: 'trigger', sql })),
    ];
  }

  return {
    identity: async () => (await queryTexts(session, 'SELECT @@hostname, @@port, @@datadir')).join(),
    idOf: (table) => define(table).then(({ schema, name }) => idOf(schema, name)),
    async named(names, schemas) {
      const list = (texts: readonly string[]): string => texts.map((text) => session.literal(text)).join(', ');
      const where = (schema: string, name: string): string =>
        `WHERE (${schema} = DATABASE() OR LOWER(${schema}) IN (${list(schemas)})) AND LOWER(${name}) IN (${list(names)})`;
      const tables = await queryTexts(
        session,
        `SELECT table_schema, table_name FROM information_schema.tables ${where('table_schema', 'table_name')}`,
      );
      const routines = await queryTexts(
        session,
        `SELECT routine_definition FROM information_schema.routines ${where('routine_schema', 'routine_name')}`,
      );
      return { ids: tables.map((parts) => idOf(...parts)), routines: routines.map(([body]) => body) };
    },
    async linksOf(ids) {
      const links: Link[] = [];
      for (const id of ids) links.push(...(await linksOf(id)));
      return links;
    },
  };
}
