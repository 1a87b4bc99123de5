import { lookupIn, type Found, type Lookup } from '../../../../database/batch/lookup.js';
import type { Table } from '../../../../database/batch/table.js';
import type { Task } from '../../../../database/batch/task.js';
import type { Condition } from '../../../../database/batch/terms.js';
import type { Dialect } from '../../../../database/dialect.js';
import type { Step } from '../../../../sdk/index.js';
import { field } from '../../../../values/field.js';
import { joined, type Layout } from '../../../../values/layout.js';
import { platform } from '../../../../values/platform.js';
import { epochMillis } from '../../../../values/timestamp.js';
import { ValueError, type Row, type Timestamp } from '../../../../values/value.js';
import { KeyCache } from '../key-cache.js';
import { usesAutoIncrement } from '../technical-keys.js';
import type { DimensionSettings } from './settings.js';

/**
 * How a dimension's versions are found. A version is a row with the wanted columns, followed by the four in `places`.
 */
interface Versions {
  places: Record<'key' | 'version' | 'from' | 'to', number>;
  columns: string[];
  keyConditions: Condition[];
  /** The conditions for the key and the date. They work on a probe, which is the row with its date added. */
  conditions: Condition[];
  lookup: Lookup;
  dateOf: (row: Row) => number;
  /** Gives the version if it is valid at the probe's date. */
  ifValid: (version: Row | undefined, probe: Row) => Row | undefined;
  /** The last version that was found for each key. */
  cache: KeyCache<Row | undefined> | undefined;
  task: Required<Pick<Task, 'lookup' | 'probe' | 'fromCache' | 'onLookup'>>;
}

export const runStart = (step: Step): number => step.run.shared('current date', () => platform.now());

export async function versionsOf(
  table: Table,
  wanted: string[],
  settings: DimensionSettings,
  input: Layout,
  step: Step,
): Promise<Versions> {
  const { dateField, fromColumn, toColumn, cacheSize, start } = settings;
  const keys = settings.keys.map(({ name }) => input.find(name));
  const keyConditions = settings.keys.map(({ column }, i) => table.condition(column, '=', keys[i]));
  const date = { index: input.size, field: field(dateField, 'Date') };
  const fromOperator = start === 'null' || start === 'column_value' ? 'IS NULL OR <=' : '<=';
  const conditions = [
    ...keyConditions,
    table.condition(fromColumn, fromOperator, date),
    table.condition(toColumn, '>', date),
  ];
  const columns = [
    ...wanted,
    settings.technicalKey,
    settings.versionColumn || settings.technicalKey,
    fromColumn,
    toColumn,
  ];
  const places = { key: wanted.length, version: wanted.length + 1, from: wanted.length + 2, to: wanted.length + 3 };
  const lookup = await lookupIn(table, columns, conditions);
  const readDate = dateField && input.has(dateField) ? input.find(dateField).readerAs('Date') : undefined;
  const now = runStart(step);
  const cache = cacheSize >= 0 ? new KeyCache<Row | undefined>(keys, cacheSize) : undefined;

  function dateOf(row: Row): number {
    const value = readDate ? readDate(row) : now;
    if (value === null) throw new ValueError(`The date field "${dateField}" is null.`, dateField);
    return value;
  }
  function ifValid(version: Row | undefined, probe: Row): Row | undefined {
    if (!version) return undefined;
    const time = probe[date.index] as number;
    const from = version[places.from];
    const to = version[places.to];
    return (from === null || epochMillis(from as Timestamp) <= time) && time < epochMillis(to as Timestamp)
      ? version
      : undefined;
  }
  const fromCache = (probe: Row): Found | undefined => ifValid(cache?.get(probe), probe);
  function onLookup(probe: Row, found: Found): void {
    if (fromCache(probe)) return;
    step.counters.input++;
    if (found) cache?.set(probe, found);
  }
  const probe = (row: Row): Row => joined(row, [dateOf(row)]);
  return {
    places,
    columns,
    keyConditions,
    conditions,
    lookup,
    dateOf,
    ifValid,
    cache,
    task: { lookup, probe, fromCache, onLookup },
  };
}

/** The row that stands for "unknown". */
export const unknownRow = (table: Table, { creation }: DimensionSettings): NonNullable<Dialect['unknownRow']> =>
  (usesAutoIncrement(table, creation) && table.database.dialect.unknownRow) || { key: 0, inserted: 0 };
