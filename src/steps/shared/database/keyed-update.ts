import type { Table } from '../../../database/batch/table.js';
import type { Decision, Task } from '../../../database/batch/task.js';
import { operandsOf, type Operand, type Condition } from '../../../database/batch/terms.js';
import { updateOf } from '../../../database/batch/write.js';
import type { Field } from '../../../values/field.js';
import type { Row } from '../../../values/value.js';
import { asMatch, differ } from './keyed-settings.js';

export interface KeyedUpdate {
  writes: Decision['writes'];
  /** Undefined if the row's match has its values already. Without a match to go by, it is always written. */
  decide(row: Row, found: Row | null): Decision | undefined;
  foresee: Task['foresee'];
}

/** The update that Insert/Update, Update and Synchronize after merge have in common. */
export function keyedUpdate(
  table: Table,
  conditions: readonly Condition[],
  updated: readonly Operand[],
  looked: { values: readonly Operand[]; fields: readonly Field[]; byStream?: boolean } | undefined,
  finish: Decision['finish'],
): KeyedUpdate {
  const keys = operandsOf(conditions.filter(({ operator }) => operator.startsWith('=')));
  const contested = table.contested(updated, keys).filter((value) => !keys.some((key) => key.facts === value.facts));
  const writes = updated.length ? [updateOf(table, updated, conditions)] : [];
  const [free, bound] = [false, true].map((keepsPlace) => ({ writes, keepsPlace, finish }));
  const [differs, freesValue] = [updated, contested].map((values) => looked && differ(values, looked, looked.byStream));
  const matchOf = looked && asMatch(looked.values, looked.fields);
  return {
    writes,
    foresee: (_, written) => matchOf?.(written),
    decide(row, found) {
      if (!found || !differs || !freesValue) return contested.length ? bound : free;
      return !differs(row, found) ? undefined : freesValue(row, found) ? bound : free;
    },
  };
}
