import { resolveLocalPath } from '../../io/file-system/file-system.js';
import { findUnsupported } from '../../planner/unsupported.js';
import { variablesOf } from '../../planner/variables.js';
import { KETTLE_VERSION } from '../../project/environment.js';
import { shownValue } from '../../project/secrets.js';
import type { Definition } from '../../project/workspace.js';
import type { RunOptions } from '../../runtime/runtime.js';
import { Log, logLevels } from '../../sdk/log.js';
import { guardSecrets } from '../../service/processes/guard-secrets.js';
import { tuneNode } from '../../service/processes/tune-node.js';
import { messageOf, UnsupportedError } from '../../values/errors.js';
import type { LogFile } from '../log-file.js';
import { consoleSink, print } from '../print.js';
import { projectOf, refuseStrayUrls } from '../project-options.js';
import { batchArguments, takeBatchLine } from './batch-line.js';
import { execute } from './execute.js';
import { parseLauncherArguments } from './kettle-arguments.js';
import {
  BAD_OPTION,
  flagsOf,
  hiddenOptions,
  NO_OPTIONS,
  NOTHING_RUN,
  UNEXPECTED_ERROR,
  valueOptionsOf,
  type Launcher,
} from './launchers.js';
import { configureLauncher, findAndLoad, type Invocation } from './load.js';
import { acceptedOptions, extractSamovarOptions } from './samovar-options.js';

type CommandLine = Pick<Invocation, 'parsed' | 'project'>;

/** Does what Kettle's pan or kitchen does with a command line, and returns the exit code. */
export async function runLauncher(launcher: Launcher, args: string[]): Promise<number> {
  guardSecrets();
  const line = takeBatchLine();
  const batch = line === undefined ? undefined : batchArguments(line);
  const words = batch?.words ?? args;
  if (!words.length) {
    printOptions(launcher);
    return NO_OPTIONS;
  }

  let commandLine: CommandLine;
  try {
    commandLine = parseCommandLine(launcher, words);
    if (batch) commandLine.parsed.positional = commandLine.parsed.positional.flatMap(batch.piecesOf);
  } catch (error) {
    new Log(launcher.name, 'Error', [consoleSink]).error(messageOf(error));
    return BAD_OPTION;
  }

  const { options } = commandLine.parsed;
  const level = logLevels.find((each) => each === options.level) ?? 'Basic';
  let log = new Log(launcher.name, level, [consoleSink]);
  try {
    const refused = launcher.refusedOptions.find((name) => name in options);
    if (refused) throw new UnsupportedError(`The option -${refused}`);
    configureLauncher(commandLine.project);
    tuneNode();
    const logFile = await openLog(options.logfile ?? options.log);
    log = log.child(launcher.name, level, logFile?.sink);
    const code = await launch({ ...commandLine, launcher, log });
    await logFile?.close();
    return code;
  } catch (error) {
    log.error(messageOf(error));
    return UNEXPECTED_ERROR;
  }
}

function printOptions(launcher: Launcher): void {
  const withValues = [...valueOptionsOf(launcher), ...acceptedOptions].map((name) => `  -${name}=VALUE\n`);
  const flags = flagsOf(launcher).map((name) => `  -${name}\n`);
  print(`Options:\n${[...withValues, ...flags].join('')}`);
}

function parseCommandLine(launcher: Launcher, words: string[]): CommandLine {
  const { options: own, rest } = extractSamovarOptions(words);
  const valueOptions = [...valueOptionsOf(launcher), ...hiddenOptions, ...launcher.refusedOptions];
  const parsed = parseLauncherArguments(rest, valueOptions, flagsOf(launcher));
  refuseStrayUrls(parsed.error ? rest : parsed.positional, own.connection);
  return { parsed, project: projectOf({ ...own, repository: own.repository?.at(-1), root: own.root?.at(-1) }) };
}

async function openLog(name: string | undefined): Promise<LogFile | undefined> {
  // The console already gets every line.
  if (!name || name === '/dev/stdout') return undefined;
  const { openLogFile } = await import('../log-file.js');
  return openLogFile(resolveLocalPath(name));
}

async function launch(invocation: Invocation): Promise<number> {
  const { launcher, parsed, log } = invocation;
  const { options } = parsed;
  const { exitCodes } = launcher;
  for (const warning of parsed.warnings) log.error(warning);
  if (parsed.error) log.error(parsed.error);
  if (parsed.error && exitCodes.badArguments) return exitCodes.badArguments;
  if (options.version) log.basic(`Kettle version ${KETTLE_VERSION}, build samovar`);
  log.minimal('Start of run.');

  const loaded = await findAndLoad(invocation);
  if ('exitCode' in loaded) return loaded.exitCode;
  const { definition, runOptions } = loaded;
  if (options.listparam) return listParameters(definition, runOptions);

  const unsupported = await findUnsupported(definition, runOptions);
  for (const { message } of unsupported) log.error(message);
  return unsupported.length ? exitCodes.cannotStart : execute(invocation, definition, runOptions);
}

function listParameters(definition: Definition, options: RunOptions): number {
  const variables = variablesOf(definition, options);
  for (const { name, defaultValue, description } of definition.parameters) {
    const shown = (value = ''): string => shownValue(name, value);
    const given = options.parameters?.[name] && variables.get(name);
    print(`Parameter: ${name}=${shown(given)}${defaultValue && `, default=${shown(defaultValue)}`} : ${description}\n`);
  }
  return NOTHING_RUN;
}
