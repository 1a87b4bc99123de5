// Runs a file on a PDI install and on samovar, away from its real targets, and compares what they did.
import path from 'node:path';
import { resolveLocalPath } from '../../io/file-system/file-system.js';
import { existsLocally } from '../../io/local-files.js';
import { findUnsupported } from '../../planner/unsupported.js';
import { exposeSecrets, keepSecretsIn } from '../../project/secrets.js';
import type { LogSink } from '../../sdk/log.js';
import { rootVariables } from '../run/launch.js';
import { platformSettings, projectRuntime, type ProjectOptions } from '../run/project.js';
import { withProjectFiles } from '../run/repointing/project-files.js';
import { verifyRepointing } from '../run/repointing/verify.js';
import { withPlatform } from '../run/run-platform.js';
import { ThrowawayDatabases } from '../test/databases.js';
import { compareDatabases, type TableComparison } from './compare-databases.js';
import { compareFiles, type FileComparison, type Tree } from './compare-files.js';
import { engines, runEngine, scriptIn, type Engine, type Outcome } from './engines.js';
import { rewrite, type Rewritten } from './rewrite.js';
import { compareLogs, type CountDifference } from './run-log.js';
import { Scratch } from './scratch.js';
import type { TestDatabaseChoice } from './test-databases.js';

export interface BesideOptions extends ProjectOptions {
  pdiFolder: string;
  parameters: Record<string, string>;
  arguments: readonly string[];
  /** By the names of connections. Their URLs may hold variables. */
  testDatabases: Record<string, TestDatabaseChoice>;
  /** The names of files, tables and columns that are not compared. */
  ignored: readonly string[];
  signal: AbortSignal;
  onLog: LogSink;
  onStart: (engine: Engine) => void;
}

export interface BesideReport {
  /** Whether both runs succeeded, and nothing differs. */
  ok: boolean;
  same: boolean;
  runs: Record<Engine, { exitCode: number; seconds: number; steps: number; entries: number; firstError?: string }>;
  files: FileComparison[];
  tables: TableComparison[];
  counters: CountDifference[];
  /** Unless it is ok, the folder that has both logs and the files that each engine wrote. */
  kept?: string;
}

const forEngines = <T>(make: (engine: Engine) => T): Record<Engine, T> => ({
  kettle: make('kettle'),
  samovar: make('samovar'),
});

async function compareTables(
  { connections }: Rewritten,
  trees: Record<Engine, Tree>,
  { mirror }: Scratch,
  { ignored, signal }: BesideOptions,
): Promise<TableComparison[]> {
  const databases = connections.testDatabases.map(({ name, urls }) => [name, urls as Record<Engine, string>] as const);
  for (const file of connections.sqliteFiles) {
    const copies = forEngines((engine) =>
      path.join(trees[engine].root, path.relative(mirror.root, mirror.pathOf(file))),
    );
    if (Object.values(copies).some(existsLocally))
      databases.push([file, forEngines((engine) => `sqlite:${copies[engine]}`)]);
  }
  const tables: TableComparison[] = [];
  for (const [name, urls] of databases)
    tables.push(...(await compareDatabases(name, urls, [...ignored, ...connections.logTables], signal)));
  return tables;
}

async function trial(
  file: string,
  options: BesideOptions,
  scratch: Scratch,
  throwaways: ThrowawayDatabases,
): Promise<BesideReport> {
  const runtime = await projectRuntime(options);
  const root = runtime.workspace.load(resolveLocalPath(file));
  scriptIn(options.pdiFolder, root.kind);
  const start = { runtime, variables: rootVariables(), parameters: options.parameters };
  keepSecretsIn(Object.entries(options.parameters));
  const unsupported = await findUnsupported(root, start);
  if (unsupported.length) throw new Error(unsupported.map(({ message }) => message).join('\n'));
  await verifyRepointing(root, start, options);
  const choices = Object.entries(options.testDatabases).map(([name, choice]): [string, TestDatabaseChoice] => [
    name,
    'setupFiles' in choice ? choice : forEngines((engine) => start.variables.expand(choice[engine])),
  ]);
  const rewritten = await rewrite(root, start, scratch, Object.fromEntries(choices));
  const { connections, logs } = rewritten;

  const trees = {} as Record<Engine, Tree>;
  const outcomes = {} as Record<Engine, Outcome>;
  for (const engine of engines) {
    const variables: Record<string, string> = {};
    for (const database of connections.testDatabases)
      Object.assign(variables, await database.prepare(engine, throwaways));
    // Kettle's log may repeat any secret.
    exposeSecrets();
    options.onStart(engine);
    const places = {
      home: scratch.home,
      workingFolder: scratch.mirror.pathOf(process.cwd()),
      logFile: scratch.logOf(engine),
    };
    trees[engine] = await scratch.lend(engine, rewritten.files, async () => {
      outcomes[engine] = await runEngine(engine, {
        ...options,
        ...places,
        kind: root.kind,
        file: rewritten.main,
        variables,
      });
    });
  }

  const skipped = [...logs, ...connections.sqliteFiles];
  const files = await compareFiles(
    trees,
    (each) => skipped.some((place) => each.startsWith(place)) || options.ignored.includes(path.basename(each)),
  );
  const tables = await compareTables(rewritten, trees, scratch, options);
  const { kettle, samovar } = outcomes;
  const counters = compareLogs(kettle.log, samovar.log);
  const isAlike = [...files, ...tables].every(({ outcome }) => outcome === 'same');
  const same = isAlike && !counters.length && kettle.exitCode === samovar.exitCode;
  const ok = same && kettle.exitCode === 0;
  const runs = forEngines((engine) => {
    const { log, ...outcome } = outcomes[engine];
    return { ...outcome, steps: log.counters.size, entries: log.entries.size, firstError: log.firstError };
  });
  return { ok, same, runs, files, tables, counters, kept: ok ? undefined : scratch.keep(trees) };
}

export async function runBeside(file: string, given: BesideOptions): Promise<BesideReport> {
  const options = await withProjectFiles(file, given, given);
  if (options.plugins?.length) throw new Error('What a plugin does in Kettle cannot be known, so a trial takes none.');
  const settings = platformSettings(options);
  // Kettle looks for JNDI sources in its install folder.
  const jndiRoot = settings.properties.KETTLE_JNDI_ROOT || process.env.KETTLE_JNDI_ROOT;
  settings.properties.KETTLE_JNDI_ROOT = path.resolve(jndiRoot || path.join(options.pdiFolder, 'simple-jndi'));
  return withPlatform(settings, async () => {
    const scratch = new Scratch();
    const throwaways = new ThrowawayDatabases(scratch.folder);
    try {
      return await trial(file, options, scratch, throwaways);
    } finally {
      scratch.remove();
      await throwaways.drop();
    }
  });
}
