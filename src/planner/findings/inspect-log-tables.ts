import { verifyReachable } from '../../database/dialects.js';
import { repointed, type ConnectionDefinition } from '../../document/connection.js';
import { activeLogTables } from '../../document/log-table.js';
import type { Definition } from '../../project/workspace.js';
import { messageOf, UnsupportedError } from '../../values/errors.js';
import type { PlanningContext } from '../context.js';
import { verifyLogTable } from '../log-tables.js';
import type { Finding } from './finding.js';
import type { WatchedVariables } from './inspected-node.js';

/** What the log tables that are on lack. One that an unset variable turns off lacks nothing. */
export function inspectLogTables(
  definition: Definition,
  { workspace }: PlanningContext,
  variables: WatchedVariables,
): Finding[] {
  const findings: Finding[] = [];
  for (const table of activeLogTables(definition.logTables, variables)) {
    const report = (code: Finding['code'], message: string, subject?: string): void => {
      findings.push({ code, line: table.xml.line, step: null, message, subject });
    };
    const connectionNamed = (name: string): ConnectionDefinition => {
      try {
        const found = workspace.connection(name, definition, variables);
        verifyReachable(found);
        return found;
      } catch (error) {
        report('missing-connection', `${messageOf(error)} The ${table.kind} log table needs it.`, name);
        return repointed(name, '');
      }
    };
    variables.missing.clear();
    variables.expand(table.schema);
    try {
      verifyLogTable(table, definition, connectionNamed);
    } catch (error) {
      if (error instanceof UnsupportedError) report('unsupported-setting', error.message, error.what);
      else report('bad-setting', messageOf(error));
    }
    for (const name of variables.missing)
      report('missing-variable', `The variable ${name} is not set. The ${table.kind} log table needs it.`, name);
  }
  return findings;
}
