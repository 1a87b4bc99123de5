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

/** Gives a column's nth stand-in: a value that no row is likely to have. */
type StandIns = (n: number) => Parameter;

const wholePart = (text: string | null): bigint => BigInt(/^-?\d+/.exec(text ?? '')?.[0] ?? 0);

async function standInsOf({ table }: KeyedTarget, value: Operand, rows: RowList): Promise<StandIns | undefined> {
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
 * Updates rows that wait for each other's unique values: each gets a stand-in first, and then its own. No stand-in is
 * ever committed. Gives the number of rows updated, which is 0 if that did not help.
 */
export async function updateTogether(target: KeyedTarget, rows: RowList): Promise<number> {
  const { table, conditions, updated } = target;
  const { database } = table;
  const keys = operandsOf(conditions);
  const contested = table.contested(updated, keys).filter((value) => !keys.some((key) => key.facts === value.facts));
  const standIns = new Map<number, StandIns>();
  for (const value of contested) {
    const make = await standInsOf(target, value, rows);
    if (make) standIns.set(updated.indexOf(value), make);
  }
  if (!standIns.size) return 0;
  // One column of an index may be enough, and another may take no stand-in, as where it has a foreign key.
  const choices = [...[...standIns.keys()].map((place) => [place]), [...standIns.keys()]];
  const update = updateOf(table, updated, conditions);

  async function stepAside({ sql, parameters = [] }: Statement, n: number): Promise<boolean> {
    for (const places of choices) {
      const given = parameters.map((own, place) => (places.includes(place) && standIns.get(place)?.(n)) || own);
      const done = await unlessRefused(database.guarded(() => database.execute({ sql, parameters: given })));
      if (done) return done.count > 0;
    }
    return false;
  }

  const count = await unlessRefused(
    database.atomically(async () => {
      const isAside: boolean[] = [];
      for (const row of rows) isAside.push(await stepAside(update.statement(row), isAside.length + 1));
      let at = 0;
      for (const row of rows) if (isAside[at++]) await update.one(row);
      return isAside.filter(Boolean).length;
    }),
  );
  return count ?? 0;
}
