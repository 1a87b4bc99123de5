import { drivers, installAdvice, isInstalled } from '../../database/connection/optional-driver.js';
import { dialectNameOf } from '../../database/dialects.js';
import type { ConnectionDefinition } from '../../document/connection.js';
import type { Finding } from './finding.js';
import { usedValues, type InspectedNode } from './inspected-node.js';

/** What there is to say about SQL Server and Oracle, at the first use of each. */
export function inspectDatabases(nodes: InspectedNode[]): Finding[] {
  return Object.entries(drivers).flatMap(([dialect, driver]) => {
    const user = nodes.find((each) =>
      usedValues<ConnectionDefinition>(each, 'connection').some((used) => dialectNameOf(used) === dialect),
    );
    if (!user) return [];
    const at = { line: user.node.xml.line, step: user.node.name };
    const message = `The ${dialect} dialect has not been run against a server. Compare the results before relying on it.`;
    const untested: Finding = { code: 'untested-database', ...at, message };
    return isInstalled(driver)
      ? untested
      : [{ code: 'missing-driver', ...at, message: installAdvice(driver) }, untested];
  });
}
