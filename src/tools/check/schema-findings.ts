import { LiveSchemas } from '../../database/schema/live-schema.js';
import { inspectSchemas } from '../../planner/findings/inspect-schemas.js';
import type { Databases } from '../../planner/tables/databases.js';
import type { RunStart } from '../../planner/variables.js';
import type { Runtime } from '../../runtime/runtime.js';
import { withSecretsMasked, type ExaminedFile } from './examine.js';
import { replan } from './replan.js';
import { findSetUpFailures } from './set-up-findings.js';

/** Adds to each file what only its databases can show. */
export async function addSchemaFindings(
  files: ReadonlyMap<string, ExaminedFile>,
  given: RunStart<Runtime>,
): Promise<void> {
  const schemas = new LiveSchemas();
  try {
    for await (const { examined, definition, inspected, start, databases } of replan(files, given, schemas)) {
      const found = await inspectSchemas(definition, inspected, databases as Databases);
      // The fields that come from queries are now known, so a later step may prove to lack one.
      const failures = definition.kind === 'job' ? [] : await findSetUpFailures(definition, inspected, start);
      const isNew = ({ code, step }: (typeof failures)[number]): boolean =>
        !examined.findings.some((known) => known.code === code && known.step === step);
      examined.findings.push(...[...found, ...failures.filter(isNew)].map(withSecretsMasked));
    }
  } finally {
    await schemas.close();
  }
}
