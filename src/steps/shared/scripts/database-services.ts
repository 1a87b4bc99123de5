import type { DatabaseServices } from '../../../languages/host/database-services.js';
import { withCatchableErrors } from '../../../languages/thread/protocol.js';
import type { CodeDatabases, DatabaseRules } from './code-databases.js';

/** Whether a statement may change something, so that a preview leaves it out. */
export const mayWrite = (sql: string): boolean =>
  /^(?![\s(]*(select|with|show|values)\b)|\b(into|update|delete)\s/i.test(sql);

const names = [
  ...['quoteName', 'quoteTable', 'createTableSql', 'openDatabase', 'closeDatabase', 'endTransaction', 'canSelect'],
  ...['listObjects', 'nextValue', 'truncate', 'runScript', 'runStatement', 'callProcedure', 'nextPage', 'closeCursor'],
] as (keyof DatabaseServices)[];

/** Most code uses no database, so the services are loaded at the first call. */
export function databaseServices(rules: Omit<DatabaseRules, 'skips'>, beforeOwn: () => void): DatabaseServices {
  let loading: Promise<CodeDatabases> | undefined;
  const skips = (sql: string): boolean => rules.isDry && mayWrite(sql);

  function call(name: keyof DatabaseServices, values: unknown[]): Promise<unknown> {
    if (name === 'openDatabase' && typeof values[0] !== 'string') beforeOwn();
    loading ??= import('./code-databases.js').then(({ CodeDatabases }) => new CodeDatabases({ ...rules, skips }));
    return withCatchableErrors(async () => {
      const databases = (await loading) as CodeDatabases;
      return (databases[name] as (...values: unknown[]) => unknown)(...values);
    });
  }

  const services = names.map((name) => [name, (...values: unknown[]) => call(name, values)]);
  return Object.fromEntries(services) as DatabaseServices;
}
