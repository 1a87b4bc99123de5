import type { Database } from '../../database/database.js';
import type { ConnectionDefinition } from '../../document/connection.js';
import { Storage } from '../../io/spill/budget.js';
import {
  changedField,
  connection,
  defineStep,
  fieldName,
  fromSettings,
  group,
  newField,
  required,
  usesTable,
  type Setting,
  type Step,
} from '../../sdk/index.js';
import { rowComparator } from '../../values/compare-rows.js';
import { field } from '../../values/field.js';
import { formatter } from '../../values/format.js';
import { Layout, nullRow, type Column } from '../../values/layout.js';
import type { Row } from '../../values/value.js';
import { keysFirst, paired, sortedRows, type Side } from '../shared/sql/table-differences.js';

/** Takes a difference. The details are its key, the value in the reference table, and the value in the other table. */
type Report = (code: string, description: string, details?: string[], fields?: string) => void;

const sideSettings = (
  side: 'reference' | 'compare',
  title: string,
): Setting<{ connection: ConnectionDefinition; schema: string; table: string }> =>
  group('', {
    connection: connection(`${side}_connection`, { label: `${title} connection` }),
    schema: required(fieldName(`${side}_schema_field`, { label: `${title} schema field` })),
    table: required(fieldName(`${side}_table_field`, { label: `${title} table field` })),
  });

const namesIn = (list: string): string[] =>
  list
    .split(',')
    .map((name) => name.trim())
    .filter(Boolean);

async function sideOf(database: Database, schema: string, name: string, excluded: string[]): Promise<Side> {
  const table = database.names.table(schema, name);
  const { layout } = await database.query(`SELECT * FROM ${table} WHERE 1 = 0`);
  return { database, table, layout: layout.without(...excluded.filter((each) => layout.has(each))) };
}

/**
 * As in Kettle, if a table of another name has all the columns of the reference table, only those are read, in the same
 * order.
 */
function withColumnsOf({ layout: { names } }: Side, side: Side): Side {
  const { layout } = side;
  return names.every((name) => layout.has(name))
    ? { ...side, layout: new Layout(names.map((name) => layout.find(name).field)) }
    : side;
}

function valuePrinter({ index, field }: Column, quote = field.type === 'String' ? "'" : ''): (row: Row) => string {
  const format = formatter(field);
  return (row) => `${quote}${format(row[index]) ?? 'null'}${quote}`;
}

/**
 * Gives six counts: all differences, the rows of each table, and the rows that are only in the reference, changed, and
 * only in the other.
 */
async function countDifferences(left: Side, right: Side, keyCount: number, report: Report, step: Step): Promise<Row> {
  const keys = left.layout.columns.slice(0, keyCount);
  const keyPrinters = keys.map((key) => valuePrinter(key, "'"));
  const keyOf = (row: Row): string => keys.map((key, i) => `${key.field.name} = ${keyPrinters[i](row)}`).join(' and ');
  const values = left.layout.columns.slice(keyCount).map((column) => {
    const other = right.layout.columns[column.index];
    return {
      name: column.field.name,
      compare: rowComparator([column], [other]),
      printers: [valuePrinter(column), valuePrinter(other)],
    };
  });

  let matched = 0;
  let onlyLeft = 0;
  let changed = 0;
  let onlyRight = 0;
  let seen = 0;
  const storage = new Storage();
  try {
    const rows = await sortedRows(left, keys, storage, step.signal);
    for (const [one, other] of paired(rows, await sortedRows(right, keys, storage, step.signal), keys)) {
      if (one && other) {
        matched++;
        const different = values.filter(({ compare }) => compare(one, other));
        if (different.length) changed++;
        for (const { name, printers } of different)
          report('TAC006', 'The tables differ in a value.', [keyOf(one), printers[0](one), printers[1](other)], name);
      } else if (one) {
        onlyLeft++;
        report('TAC005', `A row of ${left.table} is not in ${right.table}.`, [keyOf(one)]);
      } else if (other) {
        onlyRight++;
        report('TAC004', `A row of ${right.table} is not in ${left.table}.`, [keyOf(other)]);
      }
      if (++seen % step.batchRows === 0) await step.flush();
    }
  } finally {
    storage.close();
  }
  // Kettle counts only each table's first row as input.
  if (matched + onlyLeft > 0) step.counters.input++;
  if (matched + onlyRight > 0) step.counters.input++;
  return [onlyLeft + changed + onlyRight, matched + onlyLeft, matched + onlyRight, onlyLeft, changed, onlyRight];
}

export default defineStep({
  type: 'TableCompare',
  name: 'Table compare',
  kind: 'transform',
  summary: 'Compares the two tables that each row names, and sends each difference down the error hop.',
  differences: [
    'A row that only the reference has always counts as left, and one that only the other table has as right.',
    "Keys are matched whatever the servers' collations. Kettle reports rows as missing where they sort otherwise.",
    "The second database need not have a table of the reference's name. Kettle fails without one.",
  ],
  settings: {
    reference: sideSettings('reference', 'Reference'),
    compared: sideSettings('compare', 'Compare'),
    keys: required(
      fieldName('key_fields_field', {
        label: 'Key fields field',
        about: 'The field that holds the names of the key columns, separated by commas.',
      }),
    ),
    excluded: required(
      fieldName('exclude_fields_field', {
        label: 'Exclude fields field',
        about: 'The field that holds the names of the columns to ignore, separated by commas.',
      }),
    ),
    counts: group(
      '',
      {
        differences: newField('nr_errors_field', { label: 'Number of errors field' }),
        referenceRows: newField('nr_records_reference_field', { label: 'Number of reference table records field' }),
        comparedRows: newField('nr_records_compare_field', { label: 'Number of compare table records field' }),
        onlyInReference: newField('nr_errors_left_join_field', {
          label: 'Number of left join errors field',
          about: 'It counts the rows that only the reference table has.',
        }),
        changed: newField('nr_errors_inner_join_field', {
          label: 'Number of inner join errors field',
          about: 'It counts the rows that both tables have, with different values.',
        }),
        onlyInCompared: newField('nr_errors_right_join_field', {
          label: 'Number of right join errors field',
          about: 'It counts the rows that only the compare table has.',
        }),
      },
      { label: 'Additional fields' },
    ),
    details: group(
      '',
      {
        key: required(changedField('key_description_field', { label: 'Error handling key description input field' })),
        referenceValue: required(
          changedField('value_reference_field', { label: 'Error handling reference value input field' }),
        ),
        comparedValue: required(
          changedField('value_compare_field', { label: 'Error handling compare value input field' }),
        ),
      },
      { label: 'Error handling fields' },
    ),
  },
  effects: ({ reference, compared }) =>
    [reference, compared].map(({ connection }) => usesTable('read', { connection, schema: '', table: '' })),
  flow: fromSettings,
  verify({ counts }) {
    if (Object.values(counts).includes('')) throw new Error('Each of the six count fields needs a name.');
  },
  start: async ({ settings, step }) => [
    await step.connect(settings.reference.connection),
    await step.connect(settings.compared.connection),
  ],
  layout: ({ settings, input }) =>
    input.add(...Object.values(settings.counts).map((name) => field(name, 'Integer', { length: 9 }))),
  create({ settings, input, started: databases, step }) {
    const { reference, compared, keys, excluded } = settings;
    const readers = [reference.schema, reference.table, compared.schema, compared.table, keys, excluded].map((name) =>
      input.find(name).readerAs('String'),
    );
    const places = Object.values(settings.details).map((name) => input.find(name).index);

    async function compare(row: Row, report: Report): Promise<Row> {
      const [leftSchema, leftTable, rightSchema, rightTable, keyList, skipped] = readers.map((read) => read(row) ?? '');
      const keyNames = namesIn(keyList);
      let faults = 0;
      function fault(code: string, description: string): void {
        faults++;
        report(code, description);
      }
      if (!leftTable) fault('TAC008', 'No reference table is named.');
      if (!rightTable) fault('TAC008', 'No table to compare is named.');
      if (!keyNames.length) fault('TAC007', 'No key is named.');
      if (faults) return [faults, ...nullRow(5)];
      const left = await sideOf(databases[0], leftSchema, leftTable, namesIn(skipped));
      const other = await sideOf(databases[1], rightSchema, rightTable, namesIn(skipped));
      const right = leftSchema === rightSchema && leftTable === rightTable ? other : withColumnsOf(left, other);
      if (left.layout.size !== right.layout.size) {
        fault('TAC001', `${left.table} has ${left.layout.size} columns, but ${right.table} has ${right.layout.size}.`);
        return [faults, 0, 0, 0, 0, 0];
      }
      for (const [code, { table, layout }] of Object.entries({ TAC002: left, TAC003: right }))
        for (const key of keyNames) if (!layout.has(key)) fault(code, `${table} has no key column "${key}".`);
      if (faults) return [faults, ...nullRow(5)];
      return countDifferences(keysFirst(left, keyNames), keysFirst(right, keyNames), keyNames.length, report, step);
    }

    return {
      async slowRow(row) {
        const counts = await compare(row, (code, description, details = [], fields) => {
          places.forEach((index, i) => (row[index] = details[i] ?? null));
          if (step.hasErrorHop) step.reject(row, { code, description, fields });
        });
        for (const index of places) row[index] = null;
        return [...row, ...counts];
      },
    };
  },
});
