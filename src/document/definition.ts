import { connectionOf, type ConnectionDefinition } from './connection.js';
import { logTablesOf, type LogTable } from './log-table.js';
import { findAll, textAt, type XmlDocument, type XmlNode } from './xml.js';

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
  /** Every log table that it could have. `activeLogTables` tells which are on. */
  logTables: LogTable[];
  xml: XmlDocument;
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
export function fileDefinitionOf(file: string, root: XmlDocument, info: XmlNode): FileDefinition {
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
    logTables: logTablesOf(root, info),
    xml: root,
  };
}

/** The variables that a step or entry sets or passes on, as far as the usual tags and the calls in its scripts show. */
export function variablesSetBy(xml: XmlNode): string[] {
  const declared = [
    'fields/field/variable_name',
    'parameters/parameter/name',
    'parameters/variablemapping/variable',
    'mappings/parameters/variablemapping/variable',
  ];
  const scripts = [...findAll(xml, 'script'), ...findAll(xml, 'jsScripts/jsScript/jsScript_script')];
  return [
    ...declared.flatMap((tag) => findAll(xml, tag).map(({ text }) => text)),
    ...scripts.flatMap(({ text }) =>
      [...text.matchAll(/set(?:Variable|EnvironmentVar)\(\s*["']([^"']+)/g)].map(([, name]) => name),
    ),
  ];
}
