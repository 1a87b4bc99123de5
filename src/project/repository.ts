import path from 'node:path';
import { connectionOf, type ConnectionDefinition } from '../document/connection.js';
import type { FileKind } from '../document/settings.js';
import { settingsFile } from './environment.js';
import { UnsupportedError } from '../values/errors.js';
import { findAll, textAt } from '../document/xml.js';
import { resolveLocalPath } from '../io/file-system/file-system.js';
import { readXml } from '../io/text/xml-file.js';
import { existsLocally, listLocalFolder } from '../io/local-files.js';
import { sameName } from '../values/names.js';

export const extensions = { transformation: '.ktr', job: '.kjb' } as const;
export type { FileKind };

export interface RepositoryEntry {
  name: string;
  description: string;
  /** Such as KettleFileRepository. */
  id: string;
  baseDirectory: string;
}

/** What repositories.xml lists. */
export function listRepositories(): RepositoryEntry[] {
  const file = settingsFile('repositories.xml');
  return (file ? findAll(readXml(file), 'repository') : []).map((node) => ({
    name: textAt(node, 'name'),
    description: textAt(node, 'description'),
    id: textAt(node, 'id'),
    baseDirectory: textAt(node, 'base_directory'),
  }));
}

const FILE_REPOSITORY = 'KettleFileRepository';

const entryNamed = (name: string): RepositoryEntry | undefined =>
  listRepositories().find((each) => sameName(each.name, name));

/** A folder in which `/sales` and `load` mean `sales/load.ktr`, with a .kdb file for each connection. */
export class FileRepository {
  constructor(
    readonly root: string,
    /** The name under which a caller has asked for it. */
    public name?: string,
  ) {}

  /** The file repository that has this name in repositories.xml. */
  static listed(name: string): FileRepository | undefined {
    const entry = entryNamed(name);
    if (entry?.id !== FILE_REPOSITORY) return undefined;
    return new FileRepository(resolveLocalPath(entry.baseDirectory), entry.name);
  }

  /** Like `listed`, but it throws for a repository in a database or on a server. */
  static named(name: string): FileRepository | undefined {
    const entry = entryNamed(name);
    if (!entry || entry.id === FILE_REPOSITORY) return FileRepository.listed(name);
    throw new UnsupportedError(`The repository "${name}" (${entry.id})`, 'Export it to a file repository.');
  }

  folder(directory: string): string {
    return path.join(this.root, path.posix.resolve('/', directory));
  }

  file(kind: FileKind, directory: string, name: string): string {
    return path.join(this.folder(directory), name + extensions[kind]);
  }

  /** The names of the files of a kind in a folder, or of its sub-folders. */
  list(what: FileKind | 'folder', directory: string): string[] {
    const items = listLocalFolder(this.folder(directory)).filter(({ name }) => name[0] !== '.');
    if (what === 'folder') return items.filter((item) => item.isFolder).map(({ name }) => name);
    return items.filter(({ name }) => name.endsWith(extensions[what])).map(({ name }) => name.slice(0, -4));
  }

  connectionNames(): string[] {
    const names = existsLocally(this.root) ? listLocalFolder(this.root).map(({ name }) => name) : [];
    return names.filter((name) => name.endsWith('.kdb')).map((name) => name.slice(0, -4));
  }

  connection(name: string): ConnectionDefinition | undefined {
    const file = path.join(this.root, `${name}.kdb`);
    return existsLocally(file) ? connectionOf(readXml(file)) : undefined;
  }
}
