import path from 'node:path';
import { Database } from '../../database/database.js';
import { repointed } from '../../document/connection.js';
import { fileUrl } from '../../io/file-system/names.js';
import { makePrivate, OWN_FOLDER } from './privacy.js';

export const historyIn = (folder: string): string => path.join(folder, OWN_FOLDER, 'history.db');

export const isDatabaseUrl = (location: string): boolean => /^[a-z:]{2,}:\/\//i.test(location);

/** Opens a PostgreSQL URL or an SQLite file. A missing file is created. */
export function connect(location: string, sqliteOptions = ''): Promise<Database> {
  if (isDatabaseUrl(location)) {
    if (!/^postgres(ql)?:/.test(location)) throw new Error('The history is an SQLite file or a postgresql:// URL.');
    return Database.open(repointed('history', location));
  }
  makePrivate(location);
  const url = fileUrl(path.resolve(location)).replaceAll('?', '%3F');
  return Database.open(repointed('history', `sqlite:${url}?${sqliteOptions}`));
}
