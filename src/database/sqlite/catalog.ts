import type { Catalog } from '../dialect.js';

const objects = (type: string): string =>
  `SELECT '', name FROM sqlite_master WHERE type = '${type}' AND name NOT GLOB 'sqlite_*' ORDER BY name`;

export const catalog: Catalog = {
  TABLE: objects('table'),
  VIEW: objects('view'),
  primaryKey: 'SELECT name FROM (SELECT ? unused), pragma_table_info(?) WHERE pk > 0 ORDER BY pk',
};
