// Reads the VFS connections that Spoon keeps in a metastore: a folder for each type, with an XML file for each element.
import { homedir } from 'node:os';
import path from 'node:path';
import { findAll, textAt } from '../document/xml.js';
import type { NamedConnection } from '../io/file-system/remote/store.js';
import { existsLocally, listLocalFolder } from '../io/local-files.js';
import { readXml } from '../io/text/xml-file.js';
import { platform } from '../values/platform.js';
import type { FileRepository } from './repository.js';

function connectionIn(file: string, type: string): NamedConnection {
  const element = readXml(file);
  const attributes = findAll(element, 'children/child').map((child) => [textAt(child, 'id'), textAt(child, 'value')]);
  const name = textAt(element, 'name') || path.basename(file, '.xml');
  return { name, type, attributes: Object.fromEntries(attributes) as Record<string, string> };
}

function connectionsUnder(root: string): NamedConnection[] {
  const namespace = path.join(root, 'metastore', 'pentaho');
  const types = existsLocally(namespace) ? listLocalFolder(namespace) : [];
  return types
    .filter(({ name, isFile }) => !isFile && name.endsWith(' Connection'))
    .flatMap(({ name: type }) =>
      listLocalFolder(path.join(namespace, type))
        .filter(({ name }) => /^[^.].*\.xml$/.test(name))
        .map(({ name }) => connectionIn(path.join(namespace, type, name), type)),
    );
}

/** The connections of a file repository's metastore, and then those of the user's. */
export function vfsConnections(repository: FileRepository | undefined): NamedConnection[] {
  const own =
    platform.property('PENTAHO_METASTORE_FOLDER') ||
    process.env.PENTAHO_METASTORE_FOLDER ||
    path.join(platform.property('user.home') || homedir(), '.pentaho');
  return [...(repository ? [path.join(repository.root, '.meta')] : []), own].flatMap(connectionsUnder);
}
