import { dialectNameOf } from '../../database/dialects.js';
import type { ConnectionDefinition } from '../../document/connection.js';
import type { Finding } from './finding.js';
import { usedValues, type InspectedNode } from './inspected-node.js';

const UNTESTED = ['SQL Server', 'Oracle', 'Redshift'];

/** A note for each dialect that has not been run against a server, at its first use. */
export function inspectDatabases(nodes: InspectedNode[]): Finding[] {
  return UNTESTED.flatMap((dialect) => {
    const user = nodes.find((each) =>
      usedValues<ConnectionDefinition>(each, 'connection').some((used) => dialectNameOf(used) === dialect),
    );
    if (!user) return [];
    const message = `The ${dialect} dialect has not been run against a server. Compare the results before relying on it.`;
    return { code: 'untested-database', line: user.node.xml.line, step: user.node.name, message };
  });
}
