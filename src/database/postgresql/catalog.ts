import type { Catalog } from '../dialect.js';
import { standardKey } from '../sql/information-schema.js';

const relations = (kind: string): string => `
  SELECT nspname, relname FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace
  WHERE relkind = '${kind}' AND nspname !~ '^pg_' AND nspname <> 'information_schema' AND nspname LIKE COALESCE(?, '%')
  ORDER BY 1, 2`;

/** The words that PostgreSQL cannot take for a column's name. Kettle's list has hundreds more. */
const RESERVED = new RegExp(
  `^(${`all analyse analyze and any array as asc asymmetric authorization binary both case cast check collate collation
  column concurrently constraint create cross current_(catalog|date|role|schema|time|timestamp|user) default deferrable
  desc distinct do else end except false fetch for foreign freeze from full grant group having ilike in initially inner
  intersect into is isnull join lateral leading left like limit localtime localtimestamp natural not notnull null offset
  on only or order outer overlaps placing primary references returning right select session_user similar some symmetric
  system_user table tablesample then to trailing true union unique user using variadic verbose when where window with`.replace(
    /\s+/g,
    '|',
  )})$`,
  'i',
);

export const catalog: Catalog = {
  CATALOG: "SELECT '', current_database()",
  SCHEMA: "SELECT '', nspname FROM pg_namespace WHERE nspname !~ '^pg_(toast|temp_)' ORDER BY 2",
  TABLE: relations('r'),
  VIEW: relations('v'),
  PROCEDURE:
    "SELECT '', proname FROM pg_proc JOIN pg_user ON usesysid = proowner WHERE usename = session_user ORDER BY 2",
  primaryKey: standardKey,
  needsNoQuotes: (column) => /^[a-z_]\w*$/i.test(column) && !RESERVED.test(column),
};
