import { identifier } from '../../../../database/batch/identity.js';
import type { Found } from '../../../../database/batch/lookup.js';
import type { Table } from '../../../../database/batch/table.js';
import type { Decision, Task } from '../../../../database/batch/task.js';
import { operandsOf, type Operand, type Slot } from '../../../../database/batch/terms.js';
import { updateOf, type Write } from '../../../../database/batch/write.js';
import type { Step } from '../../../../sdk/index.js';
import { attempt } from '../../../../values/errors.js';
import { epochDayOf } from '../../../../values/calendar.js';
import { converter } from '../../../../values/convert.js';
import { field } from '../../../../values/field.js';
import { joined, type Layout } from '../../../../values/layout.js';
import { platform } from '../../../../values/platform.js';
import type { Row, Value } from '../../../../values/value.js';
import { DAY, zoneNamed } from '../../../../values/zone.js';
import { asMatch, differ } from '../keyed-settings.js';
import { keyedInsert } from '../technical-keys.js';
import { fieldKind, type DimensionSettings, type FieldKind } from './settings.js';
import { runStart, unknownRow, versionsOf } from './versions.js';

/** The values that the writes need besides those of the row. They are added to the row in this order. */
const extras = {
  key: 'Integer',
  version: 'Integer',
  lastVersion: 'Integer',
  from: 'Date',
  to: 'Date',
  lastTo: 'Date',
  date: 'Date',
  now: 'Date',
  yes: 'Boolean',
  no: 'Boolean',
} as const;

const startOfYear = (year: number): number => zoneNamed().toInstant(epochDayOf(year, 1, 1) * DAY);

/** Gives a new version's start, and the end of the one before it. */
function rangeRule(
  { start, startField, minYear }: DimensionSettings,
  input: Layout,
  step: Step,
): (row: Row, date: number, isFirst: boolean) => [Value, Value] {
  const readStart = start === 'column_value' ? input.find(startField).readerAs('Date') : undefined;
  const earliest = startOfYear(minYear);
  return (row, date, isFirst) => {
    if (readStart) return [readStart(row), readStart(row)];
    if (start === 'null') return [null, null];
    if (start === 'trans_start') return [step.run.dateRange.start, runStart(step)];
    if (start === 'sysdate') return [date, platform.now()];
    return [isFirst ? earliest : date, date];
  };
}

async function addUnknownRow(table: Table, settings: DimensionSettings): Promise<void> {
  const { database, name } = table;
  const key = database.names.quote(settings.technicalKey);
  const version = database.names.quote(settings.versionColumn);
  const { key: expected, inserted } = unknownRow(table, settings);
  if ((await database.query(`SELECT 1 FROM ${name} WHERE ${key} = ${expected}`)).rows.length) return;
  if (settings.commitSize > 0) await database.begin();
  const values = inserted === null ? `(${version}) VALUES (1)` : `(${key}, ${version}) VALUES (${inserted}, 1)`;
  await database.execute(`INSERT INTO ${name} ${values}`);
}

/** Keeps a slowly changing dimension up to date, and adds each row's technical key to it. */
export async function maintenanceTask(
  table: Table,
  settings: DimensionSettings,
  input: Layout,
  step: Step,
): Promise<Task> {
  const slots = Object.entries(extras).map(([name, type], i) => [
    name,
    { index: input.size + i, field: field(name, type) },
  ]);
  const extra = Object.fromEntries(slots) as Record<keyof typeof extras, Slot>;
  const fieldsOf = (...kinds: FieldKind[]): DimensionSettings['fields'] =>
    settings.fields.filter(({ kind }) => kinds.includes(fieldKind(kind)));
  const stamps = (slot: Slot, ...kinds: FieldKind[]): Operand[] =>
    fieldsOf(...kinds).map(({ column }) => table.operand(column, slot));
  const tracked = fieldsOf('insert', 'update', 'punch');
  const values = tracked.map(({ column, name }) => table.operand(column, input.find(name)));
  const valuesOf = (kind: FieldKind): Operand[] => values.filter((_, i) => fieldKind(tracked[i].kind) === kind);

  if (step.copy === 0) await addUnknownRow(table, settings);
  const versions = await versionsOf(
    table,
    tracked.map(({ column }) => column),
    settings,
    input,
    step,
  );
  const { keyConditions, places, lookup, ifValid, cache } = versions;
  const keys = operandsOf(keyConditions);
  const inserted = [
    table.operand(settings.versionColumn, extra.version),
    table.operand(settings.fromColumn, extra.from),
    table.operand(settings.toColumn, extra.to),
    ...keys,
    ...values,
    ...stamps(extra.now, 'date written', 'date inserted'),
    ...stamps(extra.yes, 'last version'),
  ];
  const changedNow = stamps(extra.now, 'date written', 'date updated');
  const closed = [table.operand(settings.toColumn, extra.lastTo), ...changedNow, ...stamps(extra.no, 'last version')];
  const insert = await keyedInsert(table, table.operand(settings.technicalKey, extra.key), inserted, settings, step);
  const close = updateOf(table, closed, [
    ...keyConditions,
    table.condition(settings.versionColumn, '=', extra.lastVersion),
  ]);
  const overwrite = updateOf(
    table,
    [...values, ...stamps(extra.date, 'date written', 'date updated')],
    [table.condition(settings.technicalKey, '=', extra.key)],
  );
  const punch = updateOf(table, [...valuesOf('punch'), ...changedNow], keyConditions);

  const looked = { values, fields: lookup.fields };
  const differs = differ(values, looked, true);
  const needsVersion = differ(valuesOf('insert'), looked, true);
  const needsPunch = differ(valuesOf('punch'), looked, true);
  function integerReader(at: number): (found: Row) => Value {
    const convert = converter(lookup.fields[at], extra.key.field);
    return (found) => convert(found[at]);
  }
  const keyOf = integerReader(places.key);
  const versionOf = integerReader(places.version);
  const matchOf = asMatch([...values, extra.key, extra.version], lookup.fields);
  const versionIn = (written: Row): Row =>
    joined(matchOf(written), [written[extra.from.index], written[extra.to.index]]);
  const isCached = ({ writes }: Decision): boolean => writes[0] === overwrite || writes.length > 1;
  const rangeOf = rangeRule(settings, input, step);
  const latest = startOfYear(settings.maxYear + 1) - 1;

  function finish(this: Decision, row: Row, written: Row): void {
    const { writes } = this;
    const first = writes.at(0);
    if (first === insert.write) {
      insert.useUp();
      step.counters.output++;
    }
    if (first === overwrite) step.counters.updated++;
    if (writes.includes(punch, 1)) step.counters.updated++;
    // A value that only the server can convert is looked up again.
    if (isCached(this))
      cache?.set(
        row,
        attempt(() => versionIn(written)),
      );
    step.put(written.slice(0, extra.key.index + 1));
  }

  function decide(row: Row, found: Row | null): Decision {
    const date = versions.dateOf(row);
    const isNew = !found || needsVersion(row, found);
    const version = found ? Number(versionOf(found)) : 0;
    const [from, lastTo] = rangeOf(row, date, !found);
    const own: Row = isNew
      ? [null, version + 1, version, from, latest]
      : [keyOf(found), version, version, found[places.from], found[places.to]];
    own.push(lastTo, date, platform.now(), true, false);
    const writes: Write[] = [];
    if (isNew) writes.push(insert.write);
    if (found && isNew) writes.push(close);
    else if (found && differs(row, found)) writes.push(overwrite);
    if (found && needsPunch(row, found)) writes.push(punch);
    return { writes, values: joined(row, own), finish };
  }

  function fromCache(probe: Row, unfinished?: readonly Decision[]): Found | undefined {
    const written = unfinished?.findLast(
      (each) => isCached(each) && cache?.isSameKey(probe, each.values as Row),
    )?.values;
    return written ? ifValid(versionIn(written), probe) : versions.task.fromCache(probe);
  }

  const predict = (probe: Row, written: Row): Found | undefined => ifValid(versionIn(written), probe);
  const hasOtherUniqueIndex = table.inOtherUniqueIndexes([...values, ...closed], keys).length > 0;
  const identify = hasOtherUniqueIndex ? undefined : await identifier(table, keyConditions, { inserted });
  return { ...versions.task, fromCache, predict, decide, writes: [insert.write, close, overwrite, punch], identify };
}
