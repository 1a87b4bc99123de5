import type { Dependencies, Link } from '../../batch/dependencies.js';
import { queryTexts } from '../../raw-query.js';
import type { Session } from '../../session.js';

const LIST = 'SELECT json_array_elements_text(?::text::json)';

const NAMED = `
  WITH names(name) AS (${LIST}), schemas AS (
    SELECT oid FROM pg_namespace
    WHERE nspname <> 'pg_catalog' AND (nspname = ANY (current_schemas(true)) OR lower(nspname) IN (${LIST}))
  )
  SELECT 'table', oid::text FROM pg_class
  WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND lower(relname) IN (TABLE names) AND relnamespace IN (TABLE schemas)
  UNION ALL
  SELECT 'routine', CASE WHEN lanname IN ('sql', 'plpgsql') AND prosrc <> '' THEN concat(prosrc, ' ', proconfig) END
  FROM pg_proc JOIN pg_language l ON l.oid = prolang
  WHERE lanname NOT IN ('c', 'internal') AND provolatile <> 'i'
    AND lower(proname) IN (TABLE names) AND pronamespace IN (TABLE schemas)`;

/** The functions that a table's defaults and checks call, and those of its columns' domains. Built-in ones are left out. */
export const calledFunctions = (table: string): string => `
  SELECT p.oid::regproc::text FROM (
    SELECT tableoid, oid FROM pg_attrdef WHERE adrelid = ${table}
    UNION ALL SELECT tableoid, oid FROM pg_constraint WHERE conrelid = ${table}
    UNION ALL SELECT 'pg_type'::regclass, atttypid FROM pg_attribute WHERE attrelid = ${table}
    UNION ALL SELECT pg_constraint.tableoid, oid FROM pg_attribute JOIN pg_constraint ON contypid = atttypid
      WHERE attrelid = ${table}
  ) callers(class, caller)
  JOIN pg_depend ON classid = class AND objid = caller
  JOIN pg_proc p ON p.oid = refobjid
  JOIN pg_language l ON l.oid = prolang
  WHERE refclassid = 'pg_proc'::regclass`;

/** A default or a check counts as a trigger, since it may call a function. A foreign table's rows may be anywhere. */
const LINKS = `
  WITH ids(id) AS (SELECT id::oid FROM (${LIST}) given(id))
  SELECT 'part', inhrelid::text FROM pg_inherits JOIN ids ON id = inhparent
  UNION SELECT 'part', inhparent::text FROM pg_inherits JOIN ids ON id = inhrelid
  UNION SELECT CASE WHEN confdeltype IN ('a', 'r') AND confupdtype IN ('a', 'r') THEN 'parent' ELSE 'cascade' END,
    confrelid::text FROM pg_constraint JOIN ids ON id = conrelid WHERE contype = 'f'
  UNION SELECT 'query', pg_get_viewdef(id) FROM pg_class c JOIN ids ON id = c.oid WHERE relkind IN ('v', 'f')
  UNION SELECT 'query', concat_ws(' ', pg_get_expr(polqual, id), pg_get_expr(polwithcheck, id), 'true')
    FROM pg_policy JOIN ids ON id = polrelid
  UNION SELECT 'trigger', tgfoid::regproc::text FROM pg_trigger JOIN ids ON id = tgrelid
    WHERE NOT tgisinternal AND tgenabled <> 'D'
  UNION SELECT 'trigger', pg_get_ruledef(r.oid) FROM pg_rewrite r JOIN ids ON id = ev_class WHERE rulename <> '_RETURN'
  UNION SELECT 'trigger', name FROM ids, LATERAL (${calledFunctions('id')}) called(name)`;

export function dependenciesIn(session: Pick<Session, 'run' | 'framing'>): Dependencies {
  const query = (sql: string, ...values: string[]): Promise<string[][]> => queryTexts(session, sql, ...values);
  return {
    identity: async () =>
      (await query('SELECT extract(epoch FROM pg_postmaster_start_time()), current_database()')).join(),
    idOf: async (table) => (await query('SELECT ?::text::regclass::oid', table))[0][0],
    async named(names, schemas) {
      const found = await query(NAMED, JSON.stringify(names), JSON.stringify(schemas));
      const textsOf = (wanted: string): string[] => found.filter(([kind]) => kind === wanted).map(([, text]) => text);
      return { ids: textsOf('table'), routines: textsOf('routine') };
    },
    linksOf: async (ids) =>
      (await query(LINKS, JSON.stringify(ids))).map(
        ([kind, text]) => (kind === 'query' || kind === 'trigger' ? { kind, sql: text } : { kind, id: text }) as Link,
      ),
  };
}
