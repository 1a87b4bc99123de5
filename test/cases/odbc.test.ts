// The cases of PostgreSQL, with ODBC as the access type of their connections. `npm run test:odbc` runs them.
import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { allCases, knownFailures } from '../support/cases/catalog.js';
import { differences } from '../support/cases/compare.js';
import { runCase } from '../support/cases/run-case.js';
import { readSetup } from '../support/cases/tables.js';
import { useDatabases } from '../support/databases.js';
import { scratch } from '../support/files.js';
import { odbcEnvironment, odbcString } from '../support/odbc.js';

const createDatabase = useDatabases('postgresql');

function copyThroughOdbc({ folder }, url) {
  const copy = scratch();
  cpSync(folder, copy, { recursive: true });
  const names = readdirSync(copy, { recursive: true }).filter((name) => /\.k(tr|jb)$|shared\.xml$/.test(name));
  for (const file of names.map((name) => path.join(copy, name))) {
    const text = readFileSync(file, 'utf8').replaceAll('<access>Native<', '<access>ODBC<');
    writeFileSync(file, text.replaceAll('<database>${DB_NAME}<', `<database>${odbcString(url).split(';UID=')[0]}<`));
  }
  return copy;
}

/** The bulk loader needs PostgreSQL's own protocol, as Kettle's does. */
const isFit = ({ name, group, spec }) =>
  group === 'db' && spec.database === 'postgresql' && !name.includes('bulk-loader') && !knownFailures.includes(name);

for (const testCase of allCases.filter(isFit)) {
  test.runIf(process.env.SAMOVAR_TEST_ODBC_CASES)(testCase.name, async () => {
    const database = await createDatabase(readSetup(testCase.folder));
    const folder = copyThroughOdbc(testCase, database.url);
    const actual = await runCase({ ...testCase, folder, environment: odbcEnvironment() }, database);
    expect([...differences(testCase.readExpected(), actual, testCase.spec)], actual.log.slice(-600)).toEqual([]);
  });
}
