import { Table } from '../../database/batch/table.js';
import type { Task } from '../../database/batch/task.js';
import { tuning } from '../../io/tuning.js';
import { defineStep, rowForRow, usesTable, type Step } from '../../sdk/index.js';
import { converter } from '../../values/convert.js';
import { field, type Field } from '../../values/field.js';
import { Layout } from '../../values/layout.js';
import { valueTypeNamed, type Row } from '../../values/value.js';
import { maintenanceTask } from '../shared/database/dimension/maintenance.js';
import { dimensionColumns, dimensionSettings, type DimensionSettings } from '../shared/database/dimension/settings.js';
import { unknownRow, versionsOf } from '../shared/database/dimension/versions.js';
import { loadTable } from '../shared/database/loaded-table.js';
import { tableWork } from '../shared/database/table-work.js';
import { fractionsDifference, unlimitedTextDifference } from '../shared/database/differences.js';

function outputOf({ keyName, technicalKey }: DimensionSettings, input: Layout, returned: Field[] = []): Layout {
  if (!technicalKey) throw new Error('The step names no technical key.');
  const untrimmed = new Layout(input.fields.map((each) => ({ ...each, trim: 'none' })));
  return untrimmed.add(field(keyName || technicalKey, 'Integer', { length: 9, precision: 0 }), ...returned);
}

const lookedUp = (settings: DimensionSettings, input: Layout, stored: readonly Field[]): Layout =>
  outputOf(
    settings,
    input,
    settings.fields.map(({ name, column }, i) => ({ ...stored[i], name: name || column })),
  );

async function lookupTask(table: Table, settings: DimensionSettings, input: Layout, step: Step): Promise<Task> {
  const { fields } = settings;
  const { lookup, columns, conditions, places, task } = await versionsOf(
    table,
    fields.map(({ column }) => column),
    settings,
    input,
    step,
  );
  step.announce(lookedUp(settings, input, table.database.format(lookup.columns, true).fields));
  const toKey = converter(lookup.fields[places.key], field(settings.technicalKey, 'Integer'));
  function finish(row: Row, found: Row): void {
    const isFound = found !== row;
    row.push(isFound ? toKey(found[places.key]) : unknownRow(table, settings).key);
    for (let i = 0; i < fields.length; i++) row.push(isFound ? found[i] : null);
    step.put(row);
  }
  const preloaded = settings.preloads && {
    fromCache: (await loadTable(table, columns, conditions)).find,
    onLookup: undefined,
  };
  return {
    ...task,
    ...preloaded,
    decide: (row, found) => ({ writes: [], values: found ?? row, finish }),
    writes: [],
    identify: 'unrelated',
  };
}

export default defineStep({
  type: 'DimensionLookup',
  name: 'Dimension lookup/update',
  kind: 'transform',
  summary: "Finds a row's version in a slowly changing dimension, and can add and update versions.",
  differences: [
    'A preloaded cache finds the same versions as the database would, whatever the types of the dates and the number of keys.',
    'A cached version keeps its own date range when it is updated, so a row of another date does not get it.',
    'A full cache drops its oldest entries, which can change the number of lookups.',
    'The chosen way of creating technical keys is used both for new keys and for new versions.',
    fractionsDifference,
    unlimitedTextDifference,
    "A field whose type is not its column's can be cached, and the date may come with lazy conversion. In Kettle, each crashes the step.",
  ],
  settings: dimensionSettings,
  effects: (settings) => [usesTable(settings.updates ? 'update' : 'read', settings, dimensionColumns(settings))],
  flow: rowForRow,
  start: ({ settings, step }) => step.connect(settings.connection),
  layout: ({ settings, input }) =>
    settings.updates || !settings.fields.length ? outputOf(settings, input) : undefined,
  async expectedLayout({ settings, input, describer }) {
    const stored = await describer?.columns(
      settings,
      settings.fields.map(({ column }) => column),
    );
    return stored && lookedUp(settings, input, stored);
  },
  async create({ settings, input, started: database, step }) {
    if (!(await step.input.hasRows())) {
      const declared = settings.fields.map(({ name, column, kind }) => field(name || column, valueTypeNamed(kind)));
      return { run: () => Promise.resolve(step.announce(outputOf(settings, input, declared))) };
    }
    const table = await Table.open(database, settings.schema, settings.table);
    const makeTask = settings.updates ? maintenanceTask : lookupTask;
    const task = await makeTask(table, settings, input, step);
    return tableWork(step, database, {
      commitSize: settings.commitSize,
      batchRows: settings.updates ? tuning.databaseBatchRows : tuning.lookupBatchRows,
      batch: (rows, perform) => perform(task, rows),
    });
  },
});
