// Database steps for `ktr`, on the connection named db. A column takes the field of its own name.
import { grid } from './files.js';

const keyed = (table, key, columns) => ({
  table,
  key: { name: key, field: key, condition: '=' },
  value: columns.map((name) => ({ name, rename: name, update: name !== key })),
});

const step = (name, type, settings) => ({ name, type, connection: 'db', distribute: true, ...settings });

export const tableOutput = (name, table, columns, more = {}) =>
  step(name, 'TableOutput', {
    table,
    specify_fields: true,
    fields: { field: columns.map((column) => ({ column_name: column, stream_name: column })) },
    ...more,
  });

export const insertUpdate = (name, table, key, columns, more = {}) =>
  step(name, 'InsertUpdate', { lookup: keyed(table, key, [key, ...columns]), ...more });

export const update = (name, table, key, columns, more = {}) =>
  step(name, 'Update', { lookup: keyed(table, key, columns), error_ignored: true, ...more });

export const deletion = (name, table, key, more = {}) =>
  step(name, 'Delete', { lookup: keyed(table, key, []), ...more });

/** Adds an Integer column's value as a field named after the step. */
export const lookup = (name, table, key, column, more = {}) =>
  step(name, 'DBLookup', {
    lookup: { ...keyed(table, key, []), value: { name: column, rename: name, type: 'Integer' }, ...more },
  });

export const join = (name, sql, field) =>
  step(name, 'DBJoin', { sql, outer_join: true, parameter: { field: { name: field } } });

/** Passes the rows in which a field is null. */
export const whereNull = (name, field, more = {}) => ({
  name,
  type: 'FilterRows',
  compare: { condition: { leftvalue: field, function: 'IS NULL' } },
  ...more,
});

/** A Data grid named in, of Integer fields. `valuesOf` gets each row's number, from 1. */
export const integers = (fields, count, valuesOf) => ({
  ...grid(
    'in',
    fields.map((name) => `${name}:Integer`),
    Array.from({ length: count }, (_, i) => valuesOf(i + 1)),
  ),
  distribute: true,
});

/** Keeps a dimension whose natural key is `code`. Its other columns are id, revision, date_from, date_to and `columns`. */
export const dimension = (name, table, method, columns = []) =>
  step(name, 'DimensionLookup', {
    ...{ table, update: true, commit: 10, min_year: 1900, max_year: 2199, cache_size: -1 },
    sequence: method === 'sequence' ? 'samovar_numbers' : '',
    fields: {
      key: { name: 'code', lookup: 'code' },
      date: { from: 'date_from', to: 'date_to' },
      field: columns.map((column) => ({ name: column, lookup: column, update: 'Insert' })),
      return: { name: 'id', creation_method: method, use_autoinc: method === 'autoinc', version: 'revision' },
    },
  });
