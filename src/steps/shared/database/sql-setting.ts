import type { Variables } from '../../../project/variables.js';
import { integer } from '../../../sdk/index.js';

export const resultLimitSetting = integer('rowlimit', {
  label: 'Number of rows to return',
  default: 0,
  about: 'The most results for each row. With 0, there is no limit.',
});

export const sqlOf = (settings: { sql: string; expandsVariables: boolean }, variables: Variables): string =>
  settings.expandsVariables ? variables.expand(settings.sql) : settings.sql;
