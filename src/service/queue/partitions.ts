import { activeLogTables } from '../../document/log-table.js';
import { activeGraph, type StepNode } from '../../document/transformation.js';
import { flagAt } from '../../document/xml.js';
import type { Transformation } from '../../sdk/run.js';

/** The types whose copies share nothing, so that they give the same on separate machines. */
const independent = new Set(
  `TableInput CsvInput DataGrid RowGenerator GetVariable Dummy SelectValues FilterRows SwitchCase Calculator Constant
  Formula IfNull NullIf ReplaceString StringCut StringOperations ValueMapper ConcatFields CheckSum DBLookup DBJoin
  SortRows GroupBy MemoryGroupBy Unique InsertUpdate Update Delete RowsToResult WriteToLog Abort`.split(/\s+/),
);

function isIndependent({ type, xml }: StepNode): boolean {
  if (type === 'TableOutput') return !flagAt(xml, 'truncate');
  if (type === 'TextFileOutput') return flagAt(xml, 'file/haspartno') || flagAt(xml, 'file/split');
  return independent.has(type);
}

/** How many partitions can each run on their own; 0 if the transformation must stay whole, and then it logs why. */
export function separablePartitions({ definition, workspace, variables, log }: Transformation): number {
  const { steps } = activeGraph(definition);
  const partitioning = steps.find((step) => step.partitioning)?.partitioning;
  if (!partitioning) return 0;
  const other = steps.find((step) => JSON.stringify(step.partitioning) !== JSON.stringify(partitioning));
  const sharing = steps.find((step) => !isIndependent(step));
  const obstacle =
    (other && `"${other.name}" is not partitioned as the others are`) ??
    (sharing && `the copies of "${sharing.name}" may depend on each other`) ??
    (definition.uniqueConnections || activeLogTables(definition.logTables, variables).length
      ? 'it has one transaction or a log table'
      : undefined);
  if (obstacle) log.minimal(`The partitions stay on one machine, since ${obstacle}.`);
  return obstacle ? 0 : (workspace.partitionSchema(partitioning.schema, definition, variables)?.ids.length ?? 0);
}
