import { identifier } from '../../database/batch/identity.js';
import { lookupIn } from '../../database/batch/lookup.js';
import { Table } from '../../database/batch/table.js';
import type { Slot } from '../../database/batch/terms.js';
import {
  connection,
  defineStep,
  expanded,
  fieldName,
  flag,
  integer,
  list,
  newField,
  onlyIf,
  required,
  text,
  usedIf,
  usesTable,
  type ColumnField,
} from '../../sdk/index.js';
import { converter } from '../../values/convert.js';
import { field } from '../../values/field.js';
import { javaHash } from '../../values/hash.js';
import { nullRow, picker } from '../../values/layout.js';
import { namesOf } from '../../values/names.js';
import { platform } from '../../values/platform.js';
import type { Row, ValueType } from '../../values/value.js';
import { KeyCache } from '../shared/database/key-cache.js';
import { withLazyFields } from '../shared/database/lazy-fields.js';
import { rejectRow } from '../shared/database/row-errors.js';
import { oneTask, tableWork } from '../shared/database/table-work.js';
import { keyCreation, keyedInsert } from '../shared/database/technical-keys.js';
import { fractionsDifference } from '../shared/database/differences.js';

export default defineStep({
  type: 'CombinationLookup',
  name: 'Combination lookup/update',
  kind: 'transform',
  summary: "Finds the technical key of a row's combination of values in a table, adding the combination if it is new.",
  differences: [
    'A full cache drops its oldest entries, which can change the number of lookups.',
    'With lazy conversion, a value that cannot be converted sends its row down the error hop even if there is a cache.',
    'Several keys may come with lazy conversion. In Kettle, that can crash the step.',
    fractionsDifference,
  ],
  settings: {
    connection: connection('connection', { label: 'Connection', inject: 'CONNECTIONNAME' }),
    schema: expanded('schema', { label: 'Target schema', inject: 'SCHEMA_NAME', names: 'schema' }),
    table: required(expanded('table', { label: 'Target table', inject: 'TABLE_NAME', names: 'table' })),
    commitSize: integer('commit', { label: 'Commit size', default: 0, inject: 'COMMIT_SIZE' }),
    keys: list(
      'fields/key',
      {
        name: required(fieldName('name', { label: 'Field in stream', inject: 'KEY_FIELDS' })),
        column: required(text('lookup', { label: 'Dimension field', inject: 'KEY_LOOKUP', names: 'column' })),
      },
      { label: 'Key fields (to look up row in table)', getFields: { from: 'input', name: ['name', 'lookup'] } },
    ),
    technicalKey: required(
      newField('fields/return/name', { label: 'Technical key field', inject: 'TECHNICAL_KEY_FIELD', names: 'column' }),
    ),
    creation: keyCreation,
    sequence: usedIf(
      ({ creation }: { creation: string }) => creation === 'sequence',
      required(
        expanded('sequence', {
          label: 'Use sequence',
          inject: 'SEQUENCE_FROM',
          about: 'The sequence that gives the technical keys.',
        }),
      ),
    ),
    replaces: flag('replace', { label: 'Remove lookup fields', inject: 'REPLACE_FIELDS' }),
    hashColumn: onlyIf(
      flag('crc', { label: 'Use hashcode', inject: 'USE_HASH' }),
      text('crcfield', { label: 'Hashcode field in table', inject: 'HASH_FIELD', names: 'column' }),
    ),
    timeColumn: text('last_update_field', {
      label: 'Date of last update field (optional)',
      inject: 'LAST_UPDATE_FIELD',
      names: 'column',
    }),
    cacheSize: integer('cache_size', {
      label: 'Cache size',
      default: 0,
      inject: 'CACHE_SIZE',
      about: 'With 0 the cache has no limit, and with -1 there is no cache.',
    }),
    preloads: flag('preloadCache', { label: 'Pre-load the cache', inject: 'PRELOAD_CACHE' }),
  },
  effects(settings) {
    const { technicalKey: column, hashColumn = '', timeColumn, creation, sequence } = settings;
    const keys = settings.keys.map(({ column, name }) => ({ column, field: name }));
    const own = (name: string, type: ValueType): ColumnField[] =>
      name ? [{ column: name, field: '', own: { type } }] : [];
    const columns = {
      keys,
      writes: [...own(column, 'Integer'), ...keys, ...own(hashColumn, 'Integer'), ...own(timeColumn, 'Date')],
      returns: [{ column, field: column }],
      searchedBy: hashColumn ? [hashColumn, ...keys.map((key) => key.column)] : undefined,
      technicalKey: { column, creation, sequence },
    };
    return [usesTable('update', settings, columns)];
  },
  flow: ({ keys, replaces }) => ({ decides: [], drops: replaces ? namesOf(keys) : [] }),
  keepsLazy: true,
  verify({ keys, hashColumn }) {
    if (!keys.length && !hashColumn) throw new Error('It lists no key fields.');
  },
  start: ({ settings, step }) => step.connect(settings.connection),
  layout({ settings, input }) {
    const output = input.add(field(settings.technicalKey, 'Integer', { length: 10, precision: 0 }));
    return settings.replaces ? output.without(...namesOf(settings.keys)) : output;
  },
  create({ settings, input, started: database, step }) {
    const { technicalKey, hashColumn, timeColumn, cacheSize } = settings;
    const keys = settings.keys.map(({ name }) => input.materialized().find(name));
    // The lookup and the insert work on a copy of the row that has three more values.
    const [key, hash, time] = (['Integer', 'Integer', 'Date'] as const).map((type, i): Slot => ({
      index: input.size + i,
      field: field(technicalKey, type),
    }));
    const hashOf = (row: Row): number => keys.reduce((sum, each) => sum ^ javaHash(row[each.index], each.field), 0);
    const extended = (row: Row): Row => [...row, null, hashColumn ? hashOf(row) : null, platform.now()];
    const isKept = (index: number): boolean => !settings.replaces || !keys.some((each) => each.index === index);
    const pick = picker(input.fields.map((_, index) => index).filter(isKept));
    const cache = cacheSize >= 0 ? new KeyCache<Row>(keys, cacheSize) : undefined;
    let useUpKey: (() => void) | undefined;

    async function preload(table: Table): Promise<void> {
      const columns = settings.keys.map(({ column }) => database.names.quote(column)).join(', ');
      const sql = `SELECT MIN(${database.names.quote(technicalKey)}), ${columns} FROM ${table.name} GROUP BY ${columns}`;
      const { rows, layout } = await database.query({ sql, limit: cacheSize });
      const converters = keys.map((each, i) => converter(layout.fields[i + 1], each.field));
      const probe = nullRow(input.size);
      for (const row of rows) {
        keys.forEach(({ index }, i) => (probe[index] = converters[i](row[i + 1])));
        cache?.set(probe, row);
      }
      step.counters.input += rows.length;
    }

    return tableWork(step, database, {
      commitSize: settings.commitSize,
      fail(row, error) {
        rejectRow(step, row, error, 'CBL001');
        useUpKey?.();
        useUpKey = undefined;
      },
      batch: oneTask(async () => {
        const table = await Table.open(database, settings.schema, settings.table);
        const conditions = settings.keys.map(({ column }, i) => table.condition(column, '= ~NULL', keys[i]));
        const inserted = settings.keys.map(({ column }, i) => table.operand(column, keys[i]));
        if (hashColumn) inserted.push(table.operand(hashColumn, hash));
        if (timeColumn) inserted.push(table.operand(timeColumn, time));
        const lookup = await lookupIn(
          table,
          [technicalKey],
          hashColumn ? [table.condition(hashColumn, '=', hash), ...conditions] : conditions,
        );
        const insert = await keyedInsert(table, table.operand(technicalKey, key), inserted, settings, step);
        const toKey = converter(lookup.fields[0], key.field);
        const toStored = converter(key.field, lookup.fields[0]);
        if (cache && settings.preloads) await preload(table);
        const writes = [insert.write];

        function finishFound(row: Row, [technical]: Row): void {
          const output = pick(row);
          output.push(technical);
          step.put(output);
        }
        function finishNew(row: Row, values: Row): void {
          insert.useUp();
          useUpKey = undefined;
          step.counters.output++;
          cache?.set(values, [toStored(values[key.index])]);
          finishFound(row, [values[key.index]]);
        }
        return withLazyFields(input, keys, () => keys, {
          lookup,
          probe: hashColumn ? extended : undefined,
          fromCache: cache && ((row) => cache.get(row)),
          predict: (_, written) => [written[key.index]],
          onLookup(row, found) {
            useUpKey = found ? undefined : insert.useUp;
            if (cache?.get(row)) return;
            step.counters.input++;
            if (found) cache?.set(row, found);
          },
          decide: (row, found) =>
            found
              ? { writes: [], values: [toKey(found[0])], finish: finishFound }
              : { writes, values: extended(row), finish: finishNew },
          writes,
          identify: await identifier(table, conditions, { inserted }),
        });
      }),
    });
  },
});
