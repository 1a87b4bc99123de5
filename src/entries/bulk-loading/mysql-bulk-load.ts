import { withDatabase } from '../../database/database.js';
import { requireDialect } from '../../database/dialects.js';
import { existingTable } from '../../database/existence.js';
import { columnList, formatClause, mysqlSessionOf } from '../../database/mysql/server-files.js';
import { defineEntry, expanded, flag, integer, path, required } from '../../sdk/index.js';
import { inputFile, readChunks, requireFile } from '../../io/input-file.js';
import { tableSettings } from '../shared/database/table-settings.js';

export default defineEntry({
  type: 'MYSQL_BULK_LOAD',
  summary: 'Loads a text file into a MySQL table with LOAD DATA.',
  differences: [
    'The server gets the named file, whichever it asks for.',
    "The log gives the number of the server's warnings, and a file that cannot be read to its end loads nothing.",
  ],
  settings: {
    ...tableSettings,
    file: required(path('filename')),
    isLocal: flag('localinfile', { about: 'The file is on this machine, not on the server.' }),
    separator: expanded('separator'),
    enclosure: expanded('enclosed'),
    escape: expanded('escaped'),
    lineStart: expanded('linestarted'),
    lineEnd: expanded('lineterminated'),
    replaces: flag('replacedata', { about: 'A row whose key is taken replaces the old one, and is not left out.' }),
    skippedLines: integer('ignorelines', { default: 0 }),
    columns: expanded('listattribut'),
    priority: integer('prorityvalue', { about: '1 is LOW_PRIORITY and 2 is CONCURRENT.' }),
    addsToResult: flag('addfiletoresult'),
  },
  verify: ({ connection }) => requireDialect(connection, 'MySQL'),
  async run({ settings, log, signal, addResultFile }) {
    const { isLocal, skippedLines, columns } = settings;
    const file = await inputFile(settings.file);
    if (isLocal) requireFile(file);
    const { count, warnings } = await withDatabase(settings.connection, { signal, log }, async (database) => {
      const session = mysqlSessionOf(database);
      const sql = [
        `LOAD DATA ${['', 'LOW_PRIORITY', 'CONCURRENT'][settings.priority] ?? ''}`,
        `${isLocal ? 'LOCAL' : ''} INFILE ${session.literal(file.path.replaceAll('\\', '/'))}`,
        settings.replaces ? 'REPLACE' : 'IGNORE',
        `INTO TABLE ${await existingTable(database, settings.schema, settings.table)}`,
        formatClause(session, 'FIELDS', {
          'TERMINATED BY': settings.separator,
          'ENCLOSED BY': settings.enclosure,
          'ESCAPED BY': settings.escape,
        }),
        formatClause(session, 'LINES', { 'STARTING BY': settings.lineStart, 'TERMINATED BY': settings.lineEnd }),
        skippedLines > 0 ? `IGNORE ${skippedLines} LINES` : '',
        columns && `(${columnList(columns)})`,
      ].join(' ');
      await database.begin();
      const completion = await database.exclusively(() =>
        isLocal ? session.load(sql, readChunks(file)) : session.run({ sql }),
      );
      await database.commit();
      return completion;
    });
    log.basic(`Loaded ${file.path}: ${count} rows affected, ${warnings ?? 0} warnings.`);
    if (settings.addsToResult) addResultFile(file.path);
    return true;
  },
});
