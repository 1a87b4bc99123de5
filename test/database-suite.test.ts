import { describe } from 'vitest';
import { databaseKinds, isMariadb, useDatabases } from './support/databases.js';
import { profiles, testDialect } from './support/dialect-suite.js';
import { scratch } from './support/files.js';
import { odbcString } from './support/odbc.js';

const odbcLimits = {
  // This driver does not tell a boolean from a number, or say which row of an array has failed.
  mysql: { boolean: '', failingRow: /Row (62|51: .* \(in this row or one of the next 24)/ },
  // This driver keeps 15 digits of a double.
  sqlite: { longestDouble: 0.123456789012345 },
};

describe.each([...databaseKinds, 'sqlite'])('%s', (kind) => {
  const database = kind === 'sqlite' ? async () => ({ url: `sqlite:${scratch()}/test.db` }) : useDatabases(kind);
  const profile = profiles[kind.toUpperCase()];

  describe('with its own driver', () => testDialect(async () => (await database()).url, profile));
  // The driver for mysql is MariaDB's.
  describe.runIf(isMariadb)('through ODBC', () => {
    testDialect(async () => `odbc:${odbcString((await database()).url)}`, { ...profile, ...odbcLimits[kind] });
  });
});

for (const [name, profile] of Object.entries(profiles)) {
  const url = process.env[`SAMOVAR_TEST_${name}_URL`];
  if (url) describe(`the server in SAMOVAR_TEST_${name}_URL`, () => testDialect(() => url, profile));
}
