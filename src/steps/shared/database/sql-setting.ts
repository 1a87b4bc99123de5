import type { Variables } from '../../../project/variables.js';

export const sqlOf = (settings: { sql: string; expandsVariables: boolean }, variables: Variables): string =>
  settings.expandsVariables ? variables.expand(settings.sql) : settings.sql;
