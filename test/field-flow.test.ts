// Readers leave null every field that no later step's flow reads, so a flow that omits a field gives wrong results.
import { existsSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { activeGraph, transformationOf } from '../src/document/transformation.js';
import { readXml } from '../src/io/text/xml-file.js';
import { allCases, knownFailures } from './support/cases/catalog.js';
import { unexpectedChanges } from './support/field-flow.js';
import { scratch } from './support/files.js';

const STEPS_PER_TYPE = 15;

const startsMockServer = ({ folder }) => existsSync(path.join(folder, 'mock.mjs'));

const cases = allCases
  .filter(
    ({ name, group, spec }) => group !== 'cli' && !spec.database && !spec.options && !knownFailures.includes(name),
  )
  .filter((each) => !startsMockServer(each) && each.readExpected().exitCode === 0);

/** The steps that have an input, in all of a case's transformations. */
function subjectsIn(testCase) {
  const files = readdirSync(testCase.folder).filter((name) => name.endsWith('.ktr'));
  return files.flatMap((file) => {
    const fullPath = path.join(testCase.folder, file);
    const { steps, hops } = activeGraph(transformationOf(readXml(fullPath), fullPath));
    return steps
      .filter(({ name }) => hops.some(({ to }) => to === name))
      .map(({ name, type }) => ({ testCase, file, stepName: name, type }));
  });
}

const subjects = cases.flatMap(subjectsIn);
// No row reaches Detect empty stream in its cases.
const types = [...new Set(subjects.map(({ type }) => type))].filter((type) => type !== 'DetectEmptyStream').sort();
const subjectsOf = (type) => subjects.filter((each) => each.type === type).slice(0, STEPS_PER_TYPE);

/** What changed unexpectedly in each step of a type that got rows, by the step's place. */
async function changesByStep(type, editFlow = undefined) {
  const folder = path.join(scratch(), 'work');
  const found = [];
  for (const subject of subjectsOf(type)) {
    const changes = await unexpectedChanges(subject, folder, editFlow);
    if (changes) found.push({ step: `${subject.testCase.name}/${subject.file}: ${subject.stepName}`, changes });
  }
  return found;
}

const withChanges = (found) => found.filter(({ changes }) => changes.length);

beforeAll(() => vi.setSystemTime(Date.UTC(2024, 1, 29)));
afterAll(() => vi.useRealTimers());

test.each(types)('%s uses no field that its flow does not read', async (type) => {
  const found = await changesByStep(type);
  expect(found, 'the steps that got rows').not.toEqual([]);
  expect(withChanges(found)).toEqual([]);
});

describe('the check finds a flow', () => {
  const withoutFirstRead = (flow) => ({ ...flow, reads: flow.reads === 'all' ? [] : flow.reads.slice(1) });

  test.each([
    ['Calculator', 'field'],
    ['StreamLookup', 'field'],
    ['SwitchCase', 'rows to'],
    ['TextFileOutput', 'file'],
    ['ExcelOutput', 'file'],
    ['WriteToLog', 'log'],
    ['RowsToResult', 'result rows'],
  ])('that omits a field that %s reads', async (type, where) => {
    const found = await changesByStep(type, withoutFirstRead);
    expect(found.flatMap(({ changes }) => changes)).toContainEqual(expect.stringMatching(`^${where}`));
  });

  test('that omits a new name', async () => {
    const found = await changesByStep('SelectValues', (flow) => ({ ...flow, renames: [] }));
    expect(withChanges(found)).not.toEqual([]);
  });
});
