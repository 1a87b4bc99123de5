import path from 'node:path';
import { KETTLE_FILE } from '../../document/file-names.js';
import { existsLocally, findLocalFiles, localStats } from '../../io/local-files.js';
import { hasName } from '../../project/connection-names.js';
import { maskSecrets } from '../../project/secrets.js';
import { messageOf } from '../../values/errors.js';
import { rootVariables } from '../run/launch.js';
import { platformSettings, projectRuntime } from '../run/project.js';
import { withProjectFiles } from '../run/repointing/project-files.js';
import { Survey } from '../run/repointing/survey.js';
import { withPlatform } from '../run/run-platform.js';
import { newTest, testFileOf, type InitOptions, type NewTest } from './init.js';
import { Masks } from './masks.js';
import type { TestResult } from './run-test.js';
import { writeDocument } from './test-file.js';

/** A file, with the files that it runs and those of the options that it has a use for. */
interface Candidate {
  file: string;
  runs: ReadonlySet<string>;
  options: InitOptions;
}

const only = (all: Record<string, string> = {}, isWanted: (name: string) => boolean): Record<string, string> =>
  Object.fromEntries(Object.entries(all).filter(([name]) => isWanted(name)));

async function candidateOf(file: string, given: InitOptions): Promise<Candidate> {
  const options = await withProjectFiles(file, given, given);
  return withPlatform(platformSettings(options), async () => {
    const runtime = await projectRuntime(options);
    const definition = runtime.workspace.load(file);
    const parameters = only(given.parameters, (name) => definition.parameters.some((each) => each.name === name));
    const survey = await new Survey().add(definition, { runtime, variables: rootVariables(), parameters });
    const connections = only(given.connections, (name) => hasName(survey.known, name));
    const setups = only(given.setups, (name) => hasName(survey.known, name));
    return { file, runs: survey.files, options: { ...given, parameters, connections, setups } };
  });
}

/** The files of a folder that no other runs. The test of such a file covers its children. */
async function entryPointsIn(folder: string, given: InitOptions): Promise<Candidate[]> {
  const all: Candidate[] = [];
  for (const file of findLocalFiles([folder], KETTLE_FILE)) {
    // A file that cannot be loaded is reported when its test is made.
    const unloaded = {
      file,
      runs: new Set([file]),
      options: { ...given, parameters: {}, connections: {}, setups: {} },
    };
    all.push(await candidateOf(file, given).catch(() => unloaded));
  }
  if (!all.length) throw new Error(`There is no .ktr or .kjb file in ${folder}.`);

  const entryPoints: Candidate[] = [];
  for (const each of all.toSorted((a, b) => b.runs.size - a.runs.size))
    if (!entryPoints.some(({ runs }) => runs.has(each.file))) entryPoints.push(each);
  for (const [key, noun] of [
    ['parameters', 'parameter'],
    ['connections', 'connection'],
    ['setups', 'connection'],
  ] as const) {
    const isUsed = (name: string): boolean => entryPoints.some(({ options }) => name in (options[key] ?? {}));
    const unused = Object.keys(given[key] ?? {}).find((name) => !isUsed(name));
    if (unused !== undefined) throw new Error(`No file that gets a test has the ${noun} "${unused}".`);
  }
  return all.filter((each) => entryPoints.includes(each));
}

/**
 * Writes a test for a file, or for each file of a folder that needs one. Returns the tests' paths, and a result for each
 * file of a folder that could not be given a test.
 */
export async function initTests(
  target: string,
  given: InitOptions,
): Promise<{ files: string[]; failures: TestResult[] }> {
  const masks = new Masks();
  const tests = new Map<string, NewTest>();
  const failures: TestResult[] = [];
  const isFolder = localStats(target)?.isFolder;
  if (isFolder && given.downloads?.length) throw new Error('With --download, name one job and not a folder.');
  const candidates = isFolder ? await entryPointsIn(target, given) : [{ file: target, options: given }];
  const untested = candidates.filter(({ file }) => !existsLocally(testFileOf(file)));
  if (!untested.length)
    throw new Error(
      isFolder ? `The files in ${target} have their tests already.` : `${testFileOf(target)} is there already.`,
    );

  for (const { file, options } of untested) {
    try {
      // A job and a transformation may have one name.
      const testFile = tests.has(testFileOf(file)) ? `${file}.test.yaml` : testFileOf(file);
      tests.set(testFile, await newTest(file, options, masks));
    } catch (error) {
      if (!isFolder || given.signal?.aborted) throw error;
      failures.push({ file, seconds: 0, problems: maskSecrets(messageOf(error)).split('\n'), updated: false });
    }
  }

  // With a misspelt name, the real values would be written.
  const fields = [...tests.values()].flatMap(({ inputFields }) => inputFields);
  const unmatched = given.masked.find((name) => !hasName(fields, name));
  if (unmatched !== undefined && tests.size) {
    throw new Error(
      `No test is written for ${path.basename(target)}, because no recorded field is named "${unmatched}". The fields are: ${[...new Set(fields)].join(', ') || 'none'}.`,
    );
  }
  for (const [file, { content }] of tests) writeDocument(file, content);
  return { files: [...tests.keys()], failures };
}
