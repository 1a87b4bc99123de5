import path from 'node:path';
import { resolveLocalPath, resolvePath } from '../../io/file-system/file-system.js';
import { existsLocally } from '../../io/local-files.js';
import { FileRepository, listRepositories } from '../../project/repository.js';
import type { Definition } from '../../project/workspace.js';
import type { RunOptions } from '../../runtime/runtime.js';
import type { Log, LogSink } from '../../sdk/log.js';
import { fetchIfRemote, rootVariables } from '../../tools/run/launch.js';
import { projectRuntime, type ProjectOptions } from '../../tools/run/project.js';
import { withProjectFiles } from '../../tools/run/repointing/project-files.js';
import { messageOf } from '../../values/errors.js';
import { platform } from '../../values/platform.js';
import { print } from '../print.js';
import { configureProcess } from '../process.js';
import { repositoryNamed, repositoryNameOf } from './find-repository.js';
import type { LauncherArguments } from './kettle-arguments.js';
import { BAD_OPTION, NOTHING_RUN, type Launcher } from './launchers.js';

/** One call of pan or kitchen. */
export interface Invocation {
  launcher: Launcher;
  parsed: LauncherArguments;
  /** The values of samovar's own options. */
  project: ProjectOptions;
  log: Log;
}

interface LoadedFile {
  definition: Definition;
  runOptions: RunOptions;
}

/** The command is over, and nothing is run. */
interface Exit {
  exitCode: number;
}

/** One of samovar's own settings cannot take effect. */
class BadOptionError extends Error {}

function throwBadOption(error: unknown): never {
  throw new BadOptionError(messageOf(error));
}

export function configureLauncher(project: ProjectOptions): void {
  configureProcess(project);
  platform.settings.takesDrivesAsFolders = true;
}

/** Finds and loads the file that the command line names. Errors are logged, and become an exit code. */
export async function findAndLoad(invocation: Invocation): Promise<LoadedFile | Exit> {
  try {
    const found = await findFile(invocation);
    return 'exitCode' in found ? found : await load(found.file, found.repository, invocation);
  } catch (error) {
    invocation.log.error(messageOf(error));
    return { exitCode: error instanceof BadOptionError ? BAD_OPTION : invocation.launcher.exitCodes.loadFailed };
  }
}

/** Also handles the options that list repositories and their contents. */
async function findFile({
  launcher,
  parsed,
  project,
  log,
}: Invocation): Promise<{ file: string; repository?: FileRepository } | Exit> {
  const { options } = parsed;
  const { kind, nameOption } = launcher;

  const repositoryName = repositoryNameOf(options);
  const inFolder = project.repository ? new FileRepository(resolveLocalPath(project.repository)) : undefined;
  const repository = repositoryName ? await repositoryNamed(repositoryName, project) : inFolder;
  if (repositoryName && !repository) {
    log.error(`The repository "${repositoryName}" is not in repositories.xml, and SAMOVAR_REPOSITORY names no folder.`);
    return { exitCode: NOTHING_RUN };
  }
  if (repository && !existsLocally(repository.root))
    throw new BadOptionError(`There is no repository at ${repository.root}.`);

  const directory = options.dir ?? '/';
  if (repository && (options.listdir || options[launcher.listOption])) {
    for (const name of repository.list(options.listdir ? 'folder' : kind, directory)) print(`${name}\n`);
    return { exitCode: 0 };
  }
  if (options.listrep) {
    for (const [i, { name, description, id }] of listRepositories().entries())
      print(`#${i + 1} : ${name} [${description}]  id=${id}\n`);
  }

  const storedName = options[nameOption];
  if (repository && storedName) return { file: repository.file(kind, directory, storedName), repository };
  if (options.file) return { file: fileNamed(options.file, options.initialDir), repository };
  if (options.listrep) return { exitCode: launcher.exitCodes.listedRepositories };
  if (!options.version) log.error(`There is no ${kind} to run: give -file, or -rep and -${nameOption}.`);
  return { exitCode: NOTHING_RUN };
}

const fileNamed = (name: string, folder = ''): string =>
  resolvePath(folder && !/^([a-z\d]+:|[\\/])/i.test(name) ? path.join(folder, name) : name);

async function load(
  file: string,
  repository: FileRepository | undefined,
  { launcher, parsed, project: given, log }: Invocation,
): Promise<LoadedFile> {
  const { options, parameters, positional } = parsed;
  const onLog: LogSink = ({ text }) => log.minimal(text);
  const project = await withProjectFiles(file, given, { parameters, onLog }).catch(throwBadOption);
  if (project !== given) configureLauncher(project);

  const runtime = await projectRuntime(project, repository).catch(throwBadOption);
  runtime.safeMode = Boolean(options.safemode);
  runtime.gathersMetrics = Boolean(options.metrics);
  const runOptions = { runtime, log, variables: rootVariables(), parameters, arguments: positional };
  await fetchIfRemote(file, runOptions);
  const definition = runtime.workspace.load(file, launcher.kind);

  // Most command lines use none of samovar's own options, and start faster without this module.
  if (project.scope || Object.keys({ ...project.connections, ...project.variables }).length) {
    const { verifyRepointing } = await import('../../tools/run/repointing/verify.js');
    await verifyRepointing(definition, runOptions, project).catch(throwBadOption);
  }
  return { definition, runOptions };
}
