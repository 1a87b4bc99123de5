// Makes a test of each case. The files of test/cases call these functions, so that the cases run on every core.
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { isMariadb, useDatabases } from '../databases.js';
import { allCases, knownFailures, readCaseList } from './catalog.js';
import { differences } from './compare.js';
import { runCase } from './run-case.js';
import { readSetup } from './tables.js';

/** `check` promises that a file which it calls ready is never refused. */
async function expectCheckToWarn({ folder, file }, log) {
  const { check } = await import('../../../src/index.js');
  const { files } = await check(path.join(folder, file));
  expect(files[0].status, `check calls the file ready, but its run is refused:\n${log}`).not.toBe('ready');
}

async function expectRecordedResults(testCase, database = undefined) {
  const actual = await runCase(testCase, database);
  const found = [...differences(testCase.readExpected(), actual, testCase.spec)];
  if (knownFailures.includes(testCase.name))
    expect(found, 'The case passes now. Take it out of fixtures/cases/known-failures.txt').not.toEqual([]);
  else expect(found, `${testCase.spec.about}\n${actual.log.slice(-4000)}`).toEqual([]);

  if (actual.log.includes('is not supported')) await expectCheckToWarn(testCase, actual.log);
}

/** Tests the cases of a group that need no database. */
export function testGroup(group) {
  for (const testCase of allCases.filter((each) => each.group === group && !each.spec.database))
    test(testCase.name, () => expectRecordedResults(testCase));
}

/** Tests the cases of all groups that need this kind of database, on one server. */
export function testDatabaseCases(kind) {
  const skipped = isMariadb ? [] : readCaseList('mariadb-only.txt');
  describe(`on ${kind}`, () => {
    const createDatabase = useDatabases(kind);
    for (const testCase of allCases.filter((each) => each.spec.database === kind)) {
      test.skipIf(skipped.includes(testCase.name))(testCase.name, async () => {
        await expectRecordedResults(testCase, await createDatabase(readSetup(testCase.folder)));
      });
    }
  });
}
