import type { Table } from '../../../database/batch/table.js';
import type { Decision, Task } from '../../../database/batch/task.js';
import { operandsOf, type Operand, type Condition } from '../../../database/batch/terms.js';
import { updateOf } from '../../../database/batch/write.js';
import type { Field } from '../../../values/field.js';
import type { Row } from '../../../values/value.js';
import { asMatch, differ } from './keyed-settings.js';

interface KeyedUpdate {
  writes: Decision['writes'];
  /** Gives undefined if the row's match already has its values. If there was no lookup, the row is always written. */
  decide(row: Row, found: Row | null): Decision | undefined;
  predict: Task['predict'];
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
  const uniqueValues = table
    .inOtherUniqueIndexes(updated, keys)
    .filter((value) => !keys.some((key) => key.facts === value.facts));
  const writes = updated.length ? [updateOf(table, updated, conditions)] : [];
  const inAnyOrder = { writes, keepsOrder: false, finish };
  const inOrder = { writes, keepsOrder: true, finish };
  const differs = looked && differ(updated, looked, looked.byStream);
  const freesValue = looked && differ(uniqueValues, looked, looked.byStream);
  const matchOf = looked && asMatch(looked.values, looked.fields);
  return {
    writes,
    predict: (_, written) => matchOf?.(written),
    decide(row, found) {
      if (!found || !differs || !freesValue) return uniqueValues.length ? inOrder : inAnyOrder;
      if (!differs(row, found)) return undefined;
      return freesValue(row, found) ? inOrder : inAnyOrder;
    },
  };
}
