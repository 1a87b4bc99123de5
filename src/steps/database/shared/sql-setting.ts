import type { Variables } from '../../../model/variables.js';

export const sqlOf = (settings: { sql: string; expandsVariables: boolean }, variables: Variables): string =>
  settings.expandsVariables ? variables.expand(settings.sql) : settings.sql;
