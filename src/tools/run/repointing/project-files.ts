import path from 'node:path';
import { Log, type LogSink } from '../../../sdk/log.js';
import { resolveLocalPath } from '../../../io/file-system/file-system.js';
import { existsLocally, localStats, realLocalPath } from '../../../io/local-files.js';
import { attempt, FileError } from '../../../values/errors.js';
import { platformSettings, projectFileIn, type ProjectOptions } from '../project.js';
import { withPlatformSync } from '../run-platform.js';

const STICKY_AND_OPEN = 0o1002;

function nearestAbove(folder: string): string | undefined {
  const file = projectFileIn(folder);
  if (!file) return folder === path.dirname(folder) ? undefined : nearestAbove(path.dirname(folder));
  // A samovar.yaml can load plugins, and anyone can leave a file in a folder such as /tmp.
  const isOpenToAll = ((localStats(folder)?.mode ?? 0) & STICKY_AND_OPEN) === STICKY_AND_OPEN;
  if (isOpenToAll && localStats(file)?.owner !== process.geteuid?.())
    throw new FileError({ file }, 'It belongs to another user and lies in a folder that is open to all. Remove it.');
  return file;
}

/** The samovar.yaml files that apply to a Kettle file: the one in `root`, and then the nearest to the file. */
function projectFilesOf(file: string, root?: string): string[] {
  if (root !== undefined && !existsLocally(root)) throw new Error(`There is no folder ${root}.`);
  const folders = new Set([attempt(() => realLocalPath(file)) ?? file, file].map((each) => path.dirname(each)));
  const found = [projectFileIn(path.resolve(root ?? '.')), ...[...folders].map(nearestAbove)];
  const real = found.flatMap((each) => (each ? path.join(realLocalPath(path.dirname(each)), path.basename(each)) : []));
  return [...new Set(real.reverse())].reverse();
}

/** The file that a name means under the caller's own path mappings. */
function localPathOf(file: string, options: ProjectOptions): string {
  if (existsLocally(file) && !Object.keys(options.paths ?? {}).length) return path.resolve(file);
  return withPlatformSync(platformSettings(options), () => attempt(() => resolveLocalPath(file)) ?? path.resolve(file));
}

/**
 * Adds the top-level settings of the samovar.yaml files around a Kettle file to `options`, which override them. Without
 * them, a run would reach the very databases that they point away from.
 */
export async function withProjectFiles<Options extends ProjectOptions>(
  file: string,
  options: Options,
  { parameters, onLog }: { parameters?: Record<string, string>; onLog?: LogSink } = {},
): Promise<Options> {
  const files = projectFilesOf(localPathOf(file, options), options.root).filter(
    (each) => !options.scope?.files.includes(each),
  );
  if (!files.length) return options;
  const { applyProjectFiles } = await import('./apply-project-files.js');
  const applied = applyProjectFiles(files, { ...options, parameters });
  const names = Object.keys(applied.connections ?? {}).filter((name) => applied.scope?.connections.includes(name));
  const repointing = names.length ? `, which repoint ${names.map((name) => `"${name}"`).join(', ')}` : '';
  if (onLog)
    new Log('samovar', 'Minimal', [onLog]).minimal(`Using the settings of ${files.join(' and ')}${repointing}.`);
  return { ...options, ...applied };
}

/** Groups the files that have the same samovar.yaml around them. */
export function byProject(files: readonly string[], root: string | undefined): Set<string>[] {
  const projects = new Map<string, Set<string>>();
  for (const file of files) {
    const key = projectFilesOf(file, root).join();
    projects.set(key, (projects.get(key) ?? new Set<string>()).add(file));
  }
  return [...projects.values()];
}
