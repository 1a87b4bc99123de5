import path from 'node:path';
import { confinePaths } from '../../io/file-system/names.js';
import { UNCHANGED } from '../../io/network/endpoints.js';
import { builtInProperties } from '../../project/environment.js';
import { fromJson } from '../../values/json.js';
import { platform, type PlatformSettings } from '../../values/platform.js';
import { expandEndpoints, mergePaths } from '../run/project.js';
import { withProjectFiles } from '../run/repointing/project-files.js';
import { withPlatform } from '../run/run-platform.js';
import { ThrowawayDatabases } from './databases.js';
import { executeFile, type SandboxedRun, type SandboxedRunOptions } from './execute-file.js';
import { Sandbox } from './sandbox.js';
import type { Test } from './test-file.js';

/**
 * Runs a test's file in a scratch folder. `inspect` is called before the folder and the test's databases are removed.
 */
export async function withSandboxedRun<T>(
  test: Test,
  file: string,
  given: SandboxedRunOptions,
  inspect: (run: SandboxedRun) => T | Promise<T>,
): Promise<T> {
  const beside = (name: string): string => path.resolve(path.dirname(file), name);
  const variables = { ...given.variables, ...test.variables };
  const options = await withProjectFiles(
    beside(test.file),
    { ...given, variables },
    { ...given, parameters: test.parameters },
  );
  // The endpoints of a samovar.yaml are real servers, like its connections.
  const endpoints = { ...(test.allow.network ? options.endpoints : {}), ...test.endpoints, ...given.endpoints };
  if (!test.allow.network && Object.values(endpoints).includes(UNCHANGED))
    throw new Error(`The test may not leave an endpoint ${UNCHANGED}. Give it a URL, or set \`allow.network\`.`);
  const sandbox = new Sandbox(path.dirname(file), beside(test.file), test.allow.paths.map(beside));
  const databases = new ThrowawayDatabases(sandbox.folder);
  try {
    return await withPlatform(platformSettingsOf(test, sandbox, { ...options, endpoints }), async () => {
      confinePaths(sandbox.confine);
      if (test.clock) platform.settings.frozenAt = fromJson(test.clock, 'Date') as number;
      return inspect(await executeFile(test, { sandbox, databases, beside }, { ...options, endpoints }));
    });
  } finally {
    await databases.drop().finally(() => {
      confinePaths();
      sandbox.remove();
    });
  }
}

/** The machine's kettle.properties, time zone and locale are ignored, so a test gives the same result anywhere. */
function platformSettingsOf(test: Test, sandbox: Sandbox, options: SandboxedRunOptions): PlatformSettings {
  const [language, country] = test.locale.split('_');
  const own = {
    'user.timezone': test.zone,
    'user.language': language,
    'user.country': country,
    'file.encoding': 'UTF-8',
    'java.io.tmpdir': sandbox.temporary,
  };
  return {
    // Paths are confined on this thread only.
    properties: {
      ...builtInProperties(),
      ...own,
      ...options.variables,
      SAMOVAR_THREADS: '1',
      SAMOVAR_FORCE_THREADS: 'N',
    },
    pathMappings: Object.entries(mergePaths(options.paths, test.paths)).map(([from, to]) => ({ from, to })),
    endpoints: expandEndpoints(options.endpoints ?? {}, options.variables ?? {}),
    seed: test.seed,
  };
}
