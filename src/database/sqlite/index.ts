import { standardTransactions, type Dialect } from '../dialect.js';
import { setUp } from '../set-up.js';
import { standardSyntax } from '../sql-text.js';
import { SqliteSession } from './session.js';

export default {
  name: 'SQLite',
  syntax: { ...standardSyntax, quoted: /'[^']*'|"[^"]*"|`[^`]*`|\[[^\]]*\]/ },
  quotes: ['"', '"'],
  reservedWords: `ADD ALL ALTER AND AS AUTOINCREMENT BETWEEN CASE CHECK COLLATE COMMIT CONSTRAINT CREATE DEFAULT DELETE
    DISTINCT DROP ELSE ESCAPE EXCEPT EXISTS FOREIGN FROM GROUP HAVING IN INDEX INSERT INTERSECT INTO IS ISNULL JOIN LIMIT
    NOT NOTHING NOTNULL NULL ON OR ORDER PRIMARY REFERENCES RETURNING SELECT SET TABLE THEN TO TRANSACTION UNION UNIQUE
    UPDATE USING VALUES WHEN WHERE`,
  framing: 'packed',
  truncatesByDelete: true,
  limitSql: (count) => ` LIMIT ${count}`,
  transactionSql: {
    ...standardTransactions,
    begin: 'BEGIN IMMEDIATE',
    readOnly: { before: ['PRAGMA query_only = ON'] },
  },
  connect: async (address, setup) => setUp(new SqliteSession(address), setup),
} satisfies Dialect;
