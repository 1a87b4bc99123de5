import { repointed } from '../../document/connection.js';
import { activeLogTables } from '../../document/log-table.js';
import { readSettings } from '../../document/settings.js';
import { activeGraph, type StepNode } from '../../document/transformation.js';
import type { Transformation } from '../../sdk/run.js';
import { attempt } from '../../values/errors.js';

/** Counts the partitions that can run on separate machines. If the transformation cannot be split, logs why and returns 0. */
export async function separablePartitions(run: Transformation): Promise<number> {
  const { definition, workspace, variables, log } = run;
  const { steps } = activeGraph(definition);
  const partitioning = steps.find((step) => step.partitioning)?.partitioning;
  if (!partitioning) return 0;

  const obstacle = await findObstacle(run, steps, partitioning);
  if (obstacle) {
    log.minimal(`The partitions stay on one machine, since ${obstacle}.`);
    return 0;
  }
  return workspace.partitionSchema(partitioning.schema, definition, variables)?.ids.length ?? 0;
}

async function findObstacle(
  run: Transformation,
  steps: readonly StepNode[],
  partitioning: StepNode['partitioning'],
): Promise<string | undefined> {
  const other = steps.find((step) => JSON.stringify(step.partitioning) !== JSON.stringify(partitioning));
  if (other) return `"${other.name}" is not partitioned as the others are`;

  for (const step of steps)
    if (!(await hasIndependentCopies(step, run))) return `the copies of "${step.name}" may depend on each other`;

  const { uniqueConnections, logTables } = run.definition;
  if (uniqueConnections || activeLogTables(logTables, run.variables).length)
    return 'it has one transaction or a log table';
  return undefined;
}

/** Returns false for an unknown type or for settings that cannot be read. The run reports those when it starts. */
async function hasIndependentCopies(step: StepNode, run: Transformation): Promise<boolean> {
  const type = await run.describeStep(step.type).catch(() => undefined);
  if (!type) return false;

  const scope = { variables: run.variables, connection: (name: string) => repointed(name, '') };
  const conditionalTraits = attempt(() => type.traitsFor?.(readSettings(type.settings, step.xml, scope))) ?? [];
  return [...type.traits, ...conditionalTraits].includes('has independent copies');
}
