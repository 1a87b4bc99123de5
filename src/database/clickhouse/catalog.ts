import type { Catalog } from '../dialect.js';

const tables = (test: string): string => `
  SELECT database, name FROM system.tables
  WHERE database = coalesce(?, currentDatabase()) AND engine ${test} '%View' ORDER BY database, name`;

export const catalog: Catalog = {
  SCHEMA: "SELECT '', name FROM system.databases ORDER BY name",
  TABLE: tables('NOT LIKE'),
  VIEW: tables('LIKE'),
  primaryKey: 'SELECT name FROM system.columns WHERE database = ? AND table = ? AND is_in_primary_key',
};
