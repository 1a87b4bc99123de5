import { randomUUID } from 'node:crypto';
import { operandsOf, type Operand } from '../../../database/batch/terms.js';
import { updateOf } from '../../../database/batch/write.js';
import { isIntegerColumn } from '../../../database/encoding/columns.js';
import { textParameter, type Parameter } from '../../../database/encoding/parameters.js';
import { unlessRefused } from '../../../database/errors.js';
import type { Statement } from '../../../database/statement.js';
import type { RowList } from '../../../io/spill/row-list.js';
import { DAY } from '../../../values/time-units.js';
import type { KeyedTarget } from '../replaced-rows.js';

/** Gives a column's nth temporary value, which no row is likely to have. */
type TemporaryValues = (n: number) => Parameter;

const wholePart = (text: string | null): bigint => BigInt(/^-?\d+/.exec(text ?? '')?.[0] ?? 0);

async function temporaryValuesOf(
  { table }: KeyedTarget,
  value: Operand,
  rows: RowList,
): Promise<TemporaryValues | undefined> {
  const { column, facts, binding, index } = value;
  if (facts?.type === 'text') return (n) => textParameter(`~${n.toString(36)}`);
  if (facts?.typeName === 'uuid') return () => ({ type: 'untyped', text: randomUUID() });
  if (facts?.type === 'date' || facts?.type === 'timestamp')
    return (n) => ({ type: 'time', text: new Date((n + 1) * DAY).toISOString().slice(0, 10) });
  if (!facts || !(isIntegerColumn(facts) || facts.type === 'decimal')) return undefined;
  let highest = wholePart((await table.database.queryTexts(`SELECT max(${column}) FROM ${table.name}`))[0][0]);
  for (const row of rows) {
    const own = wholePart(binding.bind(row[index]).text);
    if (own > highest) highest = own;
  }
  return (n) => ({ type: 'decimal', text: String(highest + BigInt(n)) });
}

/**
 * Updates rows that need each other's unique values. Each row first gets a temporary value, which is never committed,
 * and then its own. It gives the number of rows updated, which is 0 if this did not help.
 */
export async function updateTogether(target: KeyedTarget, rows: RowList): Promise<number> {
  const { table, conditions, updated } = target;
  const { database } = table;
  const keys = operandsOf(conditions);
  const uniqueValues = table
    .inOtherUniqueIndexes(updated, keys)
    .filter((value) => !keys.some((key) => key.facts === value.facts));
  const temporaryValues = new Map<number, TemporaryValues>();
  for (const value of uniqueValues) {
    const make = await temporaryValuesOf(target, value, rows);
    if (make) temporaryValues.set(updated.indexOf(value), make);
  }
  if (!temporaryValues.size) return 0;
  // Changing one column of an index may be enough, and another column may refuse a temporary value, such as one with a
  // foreign key.
  const choices = [...[...temporaryValues.keys()].map((place) => [place]), [...temporaryValues.keys()]];
  const update = updateOf(table, updated, conditions);

  async function writeTemporary({ sql, parameters = [] }: Statement, n: number): Promise<boolean> {
    for (const places of choices) {
      const given = parameters.map((own, place) => (places.includes(place) && temporaryValues.get(place)?.(n)) || own);
      const done = await unlessRefused(database.guarded(() => database.execute({ sql, parameters: given })));
      if (done) return done.count > 0;
    }
    return false;
  }

  const count = await unlessRefused(
    database.atomically(async () => {
      const hasTemporary: boolean[] = [];
      for (const row of rows) hasTemporary.push(await writeTemporary(update.statement(row), hasTemporary.length + 1));
      let at = 0;
      for (const row of rows) if (hasTemporary[at++]) await update.one(row);
      return hasTemporary.filter(Boolean).length;
    }),
  );
  return count ?? 0;
}
