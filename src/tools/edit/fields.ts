// The fields around each step of a file that is being edited.
import { LiveSchemas } from '../../database/schema/live-schema.js';
import type { NodeDefinition } from '../../document/definition.js';
import { planLayouts, type StepLayouts } from '../../planner/layouts.js';
import { Databases } from '../../planner/tables/databases.js';
import { hasName } from '../../project/connection-names.js';
import type { Layout } from '../../values/layout.js';
import type { Edited } from './edited.js';
import { settingsOfKind } from './placed-settings.js';

/** Lets the planner ask the databases, on connections that cannot write, while some work lasts. */
export async function withDatabases<T>(
  edited: Edited,
  work: (edited: Edited, schemas: LiveSchemas) => Promise<T>,
): Promise<T> {
  const schemas = new LiveSchemas();
  edited.start.runtime.describer = new Databases(schemas, new Set());
  try {
    return await work(edited, schemas);
  } finally {
    await schemas.close();
  }
}

/** There are none for a job, or while the hops are broken. */
export async function layoutsOf({ definition, start }: Edited): Promise<Map<string, StepLayouts>> {
  if (definition.kind === 'job') return new Map();
  return planLayouts(definition, start).catch(() => new Map());
}

/** The fields that come down a step's first hop that is not from an info step, if they are known. */
export async function mainInputOf(edited: Edited, step: NodeDefinition): Promise<Layout | undefined> {
  const infoSteps = settingsOfKind(edited.schemaOf(step), step.xml, 'info step').map(({ text }) => text);
  const inputs = [...((await layoutsOf(edited)).get(step.name)?.inputs ?? [])];
  const [, main] = inputs.find(([from]) => !hasName(infoSteps, from)) ?? inputs.at(0) ?? [];
  return main?.layout?.materialized();
}
