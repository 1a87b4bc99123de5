import path from 'node:path';
import { resolveLocalPath } from '../io/file-system/file-system.js';
import { findUnsupported } from '../planner/unsupported.js';
import { variablesOf } from '../planner/variables.js';
import { KETTLE_VERSION } from '../project/environment.js';
import { FileRepository, listRepositories, type FileKind } from '../project/repository.js';
import { shownValue } from '../project/secrets.js';
import type { Definition } from '../project/workspace.js';
import type { RunOptions } from '../runtime/runtime.js';
import { Log, logLevels, logTime, type LogSink } from '../sdk/log.js';
import type { Result } from '../sdk/result.js';
import type { Run, Transformation } from '../sdk/run.js';
import { guardSecrets } from '../service/processes/guard-secrets.js';
import { tuneNode } from '../service/processes/tune-node.js';
import { createTopRun, rootVariables } from '../tools/run/launch.js';
import { projectRuntime, type ProjectOptions } from '../tools/run/project.js';
import { withProjectFiles } from '../tools/run/repointing/project-files.js';
import { messageOf, UnsupportedError } from '../values/errors.js';
import { platform } from '../values/platform.js';
import { Capture } from './capture.js';
import { parseLauncherArguments, type LauncherArguments } from './launcher-arguments.js';
import { extractExtras, takenOptions } from './launcher-extras.js';
import { consoleSink, print } from './print.js';
import { configureProcess, stopOnSignals } from './process.js';
import { projectOf, refuseStrayUrls } from './project-options.js';

/** Where pan and kitchen differ. */
interface Launcher {
  name: string;
  kind: FileKind;
  /** The options that name a file in a repository, and that list those files. */
  nameOption: string;
  listOption: string;
  otherOptions: string[];
  otherFlags: string[];
  refusedOptions: string[];
  exitCodes: { badArguments?: number; loadFailed: number; cannotStart: number; listedRepositories: number };
}

export const pan: Launcher = {
  name: 'Pan',
  kind: 'transformation',
  nameOption: 'trans',
  listOption: 'listtrans',
  otherOptions: [],
  otherFlags: ['safemode', 'metrics'],
  refusedOptions: ['exprep', 'jarfile', 'stepname', 'copynum', 'zip'],
  exitCodes: { badArguments: 8, loadFailed: 1, cannotStart: 3, listedRepositories: 0 },
};

export const kitchen: Launcher = {
  name: 'Kitchen',
  kind: 'job',
  nameOption: 'job',
  listOption: 'listjobs',
  otherOptions: ['custom'],
  otherFlags: [],
  refusedOptions: ['export', 'zip'],
  exitCodes: { loadFailed: 7, cannotStart: 1, listedRepositories: 7 },
};

const commonOptions = [
  'file',
  'param',
  'level',
  'logfile',
  'rep',
  'user',
  'pass',
  'trustuser',
  'dir',
  'maxloglines',
  'maxlogtimeout',
  'capture',
];
const hiddenOptions = ['log', 'initialDir', 'uuid'];
const commonFlags = ['norep', 'listdir', 'listrep', 'listparam', 'version'];
const NOTHING_RUN = 7;
/** For samovar's own options, kitchen has this code too. */
const BAD_OPTION = 8;

/** Does what Kettle's pan or kitchen does with a command line, and gives its exit code. */
export async function runLauncher(launcher: Launcher, words: string[]): Promise<number> {
  const valued = [...commonOptions, launcher.nameOption, ...launcher.otherOptions];
  const flags = [...commonFlags, launcher.listOption, ...launcher.otherFlags];
  guardSecrets();
  if (!words.length) {
    print(
      `Options:\n${[...[...valued, ...takenOptions].map((name) => `  -${name}=VALUE\n`), ...flags.map((name) => `  -${name}\n`)].join('')}`,
    );
    return 9;
  }
  let parsed: LauncherArguments;
  let project: ProjectOptions;
  try {
    const { options: own, rest } = extractExtras(words);
    parsed = parseLauncherArguments(rest, [...valued, ...hiddenOptions, ...launcher.refusedOptions], flags);
    refuseStrayUrls(parsed.error ? rest : parsed.positional, own.connection);
    project = projectOf({ ...own, repository: own.repository?.at(-1), root: own.root?.at(-1) });
  } catch (error) {
    new Log(launcher.name, 'Error', [consoleSink]).error(messageOf(error));
    return BAD_OPTION;
  }
  const { options } = parsed;
  const level = logLevels.find((each) => each === options.level) ?? 'Basic';
  let log = new Log(launcher.name, level, [consoleSink]);
  try {
    const refused = launcher.refusedOptions.find((name) => name in options);
    if (refused) throw new UnsupportedError(`The option -${refused}`);
    configure(project);
    tuneNode();
    const logName = options.logfile ?? options.log;
    // The console already has every line.
    const toFile = logName && logName !== '/dev/stdout' && (await import('./log-file.js'));
    const logFile = toFile ? await toFile.openLogFile(resolveLocalPath(logName)) : undefined;
    log = log.child(launcher.name, level, logFile?.sink);
    const code = await launch(launcher, parsed, project, log);
    await logFile?.close();
    return code;
  } catch (error) {
    log.error(messageOf(error));
    return 2;
  }
}

function configure(project: ProjectOptions): void {
  configureProcess(project);
  platform.settings.takesDrivesAsFolders = true;
}

/** A setting of samovar's own that cannot take effect. */
class BadOptionError extends Error {}

function badOption(error: unknown): never {
  throw new BadOptionError(messageOf(error));
}

async function launch(launcher: Launcher, parsed: LauncherArguments, given: ProjectOptions, log: Log): Promise<number> {
  const { options } = parsed;
  const { exitCodes, kind } = launcher;
  for (const problem of [...parsed.warnings, ...(parsed.error ? [parsed.error] : [])]) log.error(problem);
  if (parsed.error && exitCodes.badArguments) return exitCodes.badArguments;
  if (options.version) log.basic(`Kettle version ${KETTLE_VERSION}, build samovar`);
  log.minimal('Start of run.');

  const repositoryName = options.norep
    ? ''
    : platform.property('KETTLE_REPOSITORY') || process.env.KETTLE_REPOSITORY || options.rep;
  let runOptions: RunOptions;
  let definition: Definition;
  try {
    if (repositoryName && given.repository) throw new BadOptionError('Give -rep or -repository, not both.');
    const folder = given.repository ? new FileRepository(resolveLocalPath(given.repository)) : undefined;
    const repository = repositoryName ? FileRepository.named(repositoryName) : folder;
    if (repositoryName && !repository) {
      log.error(`The repository "${repositoryName}" is not in repositories.xml.`);
      return NOTHING_RUN;
    }
    const directory = options.dir ?? '/';
    if (repository && (options.listdir || options[launcher.listOption])) {
      for (const name of repository.list(options.listdir ? 'folder' : kind, directory)) print(`${name}\n`);
      return 0;
    }
    if (options.listrep) {
      listRepositories().forEach(({ name, description, id }, i) =>
        print(`#${i + 1} : ${name} [${description}]  id=${id}\n`),
      );
    }
    const stored = options[launcher.nameOption];
    const file =
      repository && stored
        ? repository.file(kind, directory, stored)
        : options.file && localFile(options.file, options.initialDir);
    if (!file) {
      if (!options.listrep && !options.version)
        log.error(`There is no ${kind} to run: give -file, or -rep and -${launcher.nameOption}.`);
      return options.listrep ? exitCodes.listedRepositories : NOTHING_RUN;
    }
    const onLog: LogSink = ({ text }) => log.minimal(text);
    const project = await withProjectFiles(file, given, { parameters: parsed.parameters, onLog }).catch(badOption);
    if (project !== given) configure(project);
    const runtime = await projectRuntime(project, repository).catch(badOption);
    runtime.safeMode = Boolean(options.safemode);
    definition = runtime.workspace.load(file, kind);
    runOptions = {
      runtime,
      log,
      variables: rootVariables(),
      parameters: parsed.parameters,
      arguments: parsed.positional,
    };
    // Most command lines have nothing of samovar's own, and start faster without this.
    if (project.scope || Object.keys({ ...project.connections, ...project.variables }).length) {
      const { verifyRepointing } = await import('../tools/run/repointing/verify.js');
      await verifyRepointing(definition, runOptions, project).catch(badOption);
    }
  } catch (error) {
    log.error(messageOf(error));
    return error instanceof BadOptionError ? BAD_OPTION : exitCodes.loadFailed;
  }
  if (options.listparam) return listParameters(definition, runOptions);

  const unsupported = await findUnsupported(definition, runOptions);
  for (const { message } of unsupported) log.error(message);
  return unsupported.length ? exitCodes.cannotStart : execute(launcher, definition, runOptions, options.capture);
}

const localFile = (name: string, folder = ''): string =>
  resolveLocalPath(folder && !/^([a-z]+:|[\\/])/i.test(name) ? path.join(folder, name) : name);

function listParameters(definition: Definition, options: RunOptions): number {
  const variables = variablesOf(definition, options);
  for (const { name, defaultValue, description } of definition.parameters) {
    const shown = (value = ''): string => shownValue(name, value);
    const given = options.parameters?.[name] && variables.get(name);
    print(`Parameter: ${name}=${shown(given)}${defaultValue && `, default=${shown(defaultValue)}`} : ${description}\n`);
  }
  return NOTHING_RUN;
}

async function execute(
  launcher: Launcher,
  definition: Definition,
  options: RunOptions,
  captureFile?: string,
): Promise<number> {
  const { log } = options;
  const capture = new Capture();
  if (captureFile) options.runtime.observers.push(capture);
  const { run, result } = await runAndRecord(definition, { ...options, signal: stopOnSignals() });
  if (captureFile) capture.write(captureFile, run);
  if (run.kind === 'transformation' && !run.hasStarted) return launcher.exitCodes.cannotStart;

  const stop = Date.now();
  const seconds = Math.floor((stop - run.startedAt) / 1000);
  const precise = (time: number): string => `${logTime(time)}.${String(time % 1000).padStart(3, '0')}`;
  log.minimal('Finished!');
  log.minimal(`Start=${precise(run.startedAt)}, Stop=${precise(stop)}`);
  log.minimal(`Processing ended after ${durationText(seconds)}.`);
  if (run.kind === 'job') return result.ok ? 0 : 1;
  if (!result.ok) return Number(/^[+-]?\d+$/.exec(run.variables.get('KETTLE_TRANS_PAN_JVM_EXIT_CODE') ?? '')?.[0] ?? 1);
  logStatistics(run, seconds);
  return 0;
}

/** Only SAMOVAR_HISTORY makes a run leave a record. */
async function runAndRecord(definition: Definition, options: RunOptions): Promise<{ run: Run; result: Result }> {
  const history = platform.property('SAMOVAR_HISTORY') || process.env.SAMOVAR_HISTORY;
  if (history) return (await import('../service/history/record-run.js')).recordRun(history, definition, options);
  const run = createTopRun(definition, options);
  return { run, result: await run.execute() };
}

function durationText(seconds: number): string {
  if (seconds <= 60) return `${seconds} seconds`;
  const days = seconds > 86_400 ? `${Math.floor(seconds / 86_400)} days, ` : '';
  const hours = seconds > 3600 ? `${Math.floor(seconds / 3600) % 24} hours, ` : '';
  return `${days}${hours}${Math.floor(seconds / 60) % 60} minutes and ${seconds % 60} seconds (${seconds} seconds total)`;
}

function logStatistics(run: Transformation, seconds: number): void {
  for (const { name, copy, counters } of run.steps) {
    const lines = Math.max(counters.read, counters.written);
    const rate = seconds ? Math.floor(lines / seconds) : '-';
    run.log.basic(`Step ${name}.${copy} ended successfully, processed ${lines} lines. ( ${rate} lines/s)`);
  }
}
