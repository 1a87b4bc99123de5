import { packagesOfConnection } from '../../database/dialects.js';
import type { ConnectionDefinition } from '../../document/connection.js';
import { installAdvice, missingPackages, withVersion } from '../../io/optional-packages.js';
import { packagesOf } from '../read-node.js';
import type { Finding } from './finding.js';
import { usedValues, type InspectedNode } from './inspected-node.js';

/** The optional packages that a file needs and that are not installed, at the first use of each. */
export function inspectPackages(nodes: InspectedNode[]): Finding[] {
  const all: string[] = [];
  const firstUses = nodes.flatMap((inspected) => {
    const { node, type, settings, used } = inspected;
    const own = type && settings ? packagesOf(type, { settings, named: used.values }) : [];
    const drivers = usedValues<ConnectionDefinition>(inspected, 'connection').flatMap(packagesOfConnection);
    const needed = missingPackages([...own, ...drivers]).filter((name) => !all.includes(name));
    all.push(...needed);
    return needed.length ? { node, needed } : [];
  });
  return firstUses.map(({ node, needed }) => ({
    code: 'missing-driver',
    line: node.xml.line,
    step: node.name,
    message: installAdvice(needed, all),
    subject: needed.map(withVersion).join(' '),
  }));
}
