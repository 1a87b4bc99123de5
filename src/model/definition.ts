import { connectionOf, type ConnectionDefinition } from './connection.js';
import { findAll, textAt, type XmlNode } from './xml.js';

export interface Parameter {
  name: string;
  defaultValue: string;
  description: string;
}

/** What transformations and jobs have in common. */
export interface FileDefinition {
  file: string;
  name: string;
  /** The repository folder that the file says it is in. */
  directory: string;
  parameters: Parameter[];
  connections: ConnectionDefinition[];
  sharedObjectsFile: string;
  /** The log tables that name a connection and a table. */
  logTables: XmlNode[];
  xml: XmlNode;
}

/** A step or a job entry. Its own settings stay in `xml` for its schema to read. */
export interface NodeDefinition {
  name: string;
  type: string;
  x: number;
  y: number;
  xml: XmlNode;
}

/** `info` is the element that holds the name: `<info>` in a transformation, the root in a job. */
export function fileDefinitionOf(file: string, root: XmlNode, info: XmlNode): FileDefinition {
  const logs = findAll(info, 'log');
  const logTables = [info, ...logs].flatMap(({ children }) =>
    children.filter(({ name }) => name.endsWith('-log-table')),
  );
  return {
    file,
    name: textAt(info, 'name'),
    directory: textAt(info, 'directory') || '/',
    parameters: findAll(info, 'parameters/parameter').map((node) => ({
      name: textAt(node, 'name'),
      defaultValue: textAt(node, 'default_value'),
      description: textAt(node, 'description'),
    })),
    connections: findAll(root, 'connection').map(connectionOf),
    sharedObjectsFile: textAt(info, 'shared_objects_file'),
    // Files from 3.x have the one table's settings directly in <log>, or in the job's root.
    logTables: [
      ...[...logTables, ...logs].filter((node) => textAt(node, 'connection') && textAt(node, 'table')),
      ...(textAt(root, 'logconnection') && textAt(root, 'logtable') ? [root] : []),
    ],
    xml: root,
  };
}
