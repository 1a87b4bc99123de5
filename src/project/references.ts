import path from 'node:path';
import type { FileReference } from '../document/settings.js';
import { resolveLocalPath, resolvePath, type FileSystem } from '../io/file-system/file-system.js';
import { readWhole } from '../io/file-system/input-file.js';
import { joinPath } from '../io/file-system/names.js';
import { isRemote } from '../io/file-system/remote-names.js';
import { existsLocally } from '../io/local-files.js';
import { extensions, type FileKind } from './repository.js';
import type { Definition, Workspace } from './workspace.js';

/** The file that a reference in `owner` means: the first of the places it could be that exists, or else the likeliest. */
export function locate(
  { kind, file, name, directory }: FileReference,
  owner: Definition,
  workspace: Workspace,
): string {
  if (!file && !name) throw new Error(`No ${kind} is named.`);
  const written = file || `${directory || owner.directory}/${name}`;
  const named = written.toLowerCase().endsWith(extensions[kind]) ? written : written + extensions[kind];
  const slashed = named.replaceAll('\\', '/');
  const beside = path.dirname(owner.file);
  const asNamed = /\.k(tr|jb)\?/i.test(written) ? written : named;
  if (isRemote(slashed) && isRemote(resolvePath(asNamed))) return resolvePath(asNamed);
  if (isRemote(beside) && !/^(\/|\w+:)/.test(slashed)) return joinPath(beside, slashed);
  const places = [
    ...(workspace.repository && !slashed.includes(':') ? [workspace.repository.folder(slashed)] : []),
    ...(file ? [resolveLocalPath(file)] : []),
    resolveLocalPath(named),
    path.resolve(beside, slashed),
    // A checkout of a file repository, run without repositories.xml.
    ...(file ? [] : [path.join(beside, path.posix.relative(owner.directory, path.posix.resolve('/', slashed)))]),
  ];
  return places.find((place) => existsLocally(place) && path.extname(place)) ?? places[0];
}

/** Loads the transformation or job that a step or entry refers to. It connects to no server. */
export function loadReference<Kind extends FileKind>(
  reference: FileReference,
  kind: Kind,
  { definition, workspace }: { definition: Definition; workspace: Workspace },
): Extract<Definition, { kind: Kind }> {
  return workspace.load(locate(reference, definition, workspace), kind);
}

/** Like `loadReference`, but the file may also be on a server. */
export async function fetchReference<Kind extends FileKind>(
  reference: FileReference,
  kind: Kind,
  { definition, workspace, files }: { definition: Definition; workspace: Workspace; files: FileSystem },
): Promise<Extract<Definition, { kind: Kind }>> {
  const file = locate(reference, definition, workspace);
  if (isRemote(file)) {
    workspace.admit?.(file);
    workspace.receive(file, await readWhole(await files.stat(file)));
  }
  return workspace.load(file, kind);
}
