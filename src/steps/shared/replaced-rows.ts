import type { Table } from '../../database/batch/table.js';
import type { Condition, Operand } from '../../database/batch/terms.js';
import type { Step, Transformation } from '../../sdk/index.js';
import type { TableWork } from './database/table-work.js';

const stateOf = (run: Transformation): { replacer?: string } => run.shared('replaced rows', () => ({}));

/** Says that a step sends rows that live on as a delete and an insert, without its user having asked for that. */
export function noteReplacedRows(run: Transformation, stepName: string): void {
  stateOf(run).replacer = stepName;
}

/** The table that a step writes by key, and the values that it updates. */
export interface KeyedTarget {
  table: Table;
  conditions: readonly Condition[];
  updated: readonly Operand[];
}

/** Adapts a writer's work to a step that sends changed rows in place. `target` is undefined until the first write. */
export type ChangeAdapter = (step: Step, work: TableWork, target: () => KeyedTarget | undefined) => TableWork;

/** A step adds its own while it starts. */
export const changeAdaptersOf = (run: Transformation): ChangeAdapter[] => run.shared('change adapters', () => []);

/** Refuses a table that would lose something if its rows were deleted and then inserted again with `values`. */
export async function guardReplacedRows(
  run: Transformation,
  { database, name, facts }: Table,
  values: readonly Operand[],
): Promise<void> {
  const { replacer } = stateOf(run);
  if (replacer === undefined) return;
  const own = facts?.columns.find((column) => !column.isLocked && !values.some((value) => value.facts === column));
  const spreads = facts && (await database.exclusively(() => facts.deletesCascade()));
  const loss =
    spreads === undefined
      ? 'might lose data'
      : spreads
        ? 'would change the rows that refer to them'
        : own && `would reset its column ${own.name}`;
  if (!loss) return;
  throw new Error(
    `"${replacer}" has changed rows deleted and inserted again, which in ${name} ${loss}. ` +
      'Set its replace_rows to N and apply the rows with Delete and Insert/Update, or to Y to accept that.',
  );
}
