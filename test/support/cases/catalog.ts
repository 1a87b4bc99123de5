// Finds the cases of fixtures/cases. Its README describes their files.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';

export const casesRoot = path.resolve(import.meta.dirname, '../../../fixtures/cases');

export const readJson = (file) => JSON.parse(readFileSync(file, 'utf8'));

const foldersIn = (parent) =>
  readdirSync(parent, { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map((entry) => entry.name);

function loadCase(group, folderName) {
  const folder = path.join(casesRoot, group, folderName);
  const spec = readJson(path.join(folder, 'case.json'));
  return {
    name: `${group}/${folderName}`,
    group,
    folder,
    spec,
    /** The .ktr or .kjb that is run, relative to the folder. */
    file: spec.file ?? (existsSync(path.join(folder, 'main.kjb')) ? 'main.kjb' : 'main.ktr'),
    readExpected: () => readJson(path.join(folder, 'expected.json')),
  };
}

export const allCases = foldersIn(casesRoot).flatMap((group) =>
  foldersIn(path.join(casesRoot, group)).map((name) => loadCase(group, name)),
);

/** Reads a list of cases. Each line has a case's name, a blank and a reason. */
export const readCaseList = (file) =>
  readFileSync(path.join(casesRoot, file), 'utf8')
    .split('\n')
    .filter(Boolean)
    .map((line) => line.split(' ')[0]);

export const knownFailures = readCaseList('known-failures.txt');
