import { verifyConnection } from '../database/dialects.js';
import type { ConnectionDefinition } from '../document/connection.js';
import type { LogTable } from '../document/log-table.js';
import { findAll, textAt, type XmlNode } from '../document/xml.js';
import type { Definition } from '../project/workspace.js';

/** The `maxdate` and `dependency` elements that name a column, whose latest date bears on the date range. */
export const dateSources = ({ xml }: Definition, tag: 'maxdate' | 'dependencies/dependency'): XmlNode[] =>
  findAll(xml, `info/${tag}`).filter((node) => ['connection', 'table', 'field'].every((each) => textAt(node, each)));

/** Refuses a log table that could never be written. It reads nothing, since `check` calls it too. */
export function verifyLogTable(
  { kind, connection }: LogTable,
  definition: Definition,
  connectionNamed: (name: string) => ConnectionDefinition,
): void {
  const sources =
    kind === 'transformation'
      ? [...dateSources(definition, 'maxdate'), ...dateSources(definition, 'dependencies/dependency')]
      : [];
  for (const name of [connection, ...sources.map((node) => textAt(node, 'connection'))])
    verifyConnection(connectionNamed(name));
}
