import { KETTLE_FILE } from '../../document/file-names.js';
import { parseXml } from '../../io/text/xml-file.js';
import type { PlanningContext } from '../../planner/context.js';
import { maskSecrets } from '../../project/secrets.js';
import { definitionOf, type Definition } from '../../project/workspace.js';
import { FileError, messageOf } from '../../values/errors.js';
import { projectRuntime, type ProjectOptions } from '../run/project.js';
import { outlineOf } from './outline.js';
import { changesBetween, type PartChange } from './part-changes.js';
import { ONLY_FILE, versionOf, type Version } from './versions.js';

export interface FileChange {
  path: string;
  action: 'added' | 'removed' | 'moved' | 'changed';
  oldPath?: string;
  /** Why a version of the file could not be read. Its bytes differ, but it is not known how. */
  problem?: string;
  /** It is empty unless the file has changed. */
  changes: PartChange[];
}

export interface ComparedFile extends FileChange {
  /** Reads the old and the new version of a changed file. Keeping those of every file would take much memory. */
  definitions?: () => Definition[];
}

export type DiffOptions = Pick<ProjectOptions, 'plugins'>;

async function compareFile(path: string, old: Buffer, now: Buffer, context: PlanningContext): Promise<ComparedFile[]> {
  const definitions = (): Definition[] => [old, now].map((bytes) => definitionOf(parseXml(bytes, path), path));
  try {
    const [before, after] = definitions();
    const changes = changesBetween(await outlineOf(before, context), await outlineOf(after, context));
    return changes.length ? [{ path, action: 'changed', changes, definitions }] : [];
  } catch (error) {
    if (!(error instanceof FileError)) throw error;
    return [{ path, action: 'changed', problem: maskSecrets(messageOf(error)), changes: [] }];
  }
}

/** `name` is the path to show for a file that was named by itself. */
export async function compareVersions(
  before: Version,
  after: Version,
  name: string,
  options: DiffOptions,
): Promise<ComparedFile[]> {
  const context = await projectRuntime(options);
  const removed = new Map([...before].filter(([path]) => !after.has(path)));
  const files: ComparedFile[] = [];
  for (const [path, now] of after) {
    const old = before.get(path);
    if (old?.equals(now)) continue;
    if (old) {
      files.push(...(await compareFile(path || name, old, now, context)));
      continue;
    }
    const [oldPath] = [...removed].find(([, bytes]) => bytes.equals(now)) ?? [];
    if (oldPath) removed.delete(oldPath);
    files.push({ path: path || name, action: oldPath ? 'moved' : 'added', oldPath, changes: [] });
  }
  for (const path of removed.keys()) files.push({ path: path || name, action: 'removed', changes: [] });
  return files.sort((a, b) => (a.path < b.path ? -1 : 1));
}

/** Each side is a file, a folder, a git revision or `REVISION:PATH`. */
export function compareSides(old: string, now: string, options: DiffOptions): Promise<ComparedFile[]> {
  const before = versionOf(old, now);
  const after = versionOf(now, old);
  if (!before.size && !after.size) throw new Error(`There is no .ktr or .kjb file in ${old} or ${now}.`);
  if (before.size && after.size && before.has(ONLY_FILE) !== after.has(ONLY_FILE))
    throw new Error(`Of ${old} and ${now}, one is a file and the other is a folder.`);
  return compareVersions(before, after, KETTLE_FILE.test(now) ? now : old, options);
}

export const withoutDefinitions = ({ path, action, oldPath, problem, changes }: ComparedFile): FileChange => ({
  path,
  action,
  oldPath,
  problem,
  changes,
});

/** Compares two versions of some Kettle files by what they do. It runs and connects to nothing. */
export async function diff(old: string, now: string, options: DiffOptions = {}): Promise<FileChange[]> {
  return (await compareSides(old, now, options)).map(withoutDefinitions);
}
