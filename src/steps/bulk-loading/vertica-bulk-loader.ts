import {
  asOutput,
  connection,
  defineStep,
  expanded,
  fieldName,
  flag,
  list,
  onlyIf,
  path,
  required,
  text,
  usesTable,
  writesFile,
} from '../../sdk/index.js';
import { insertingLoad, insertsDifference, loadedSlot, loaderOnly } from '../shared/sql/inserting-load.js';

export default defineStep({
  type: 'VerticaBulkLoader',
  name: 'Vertica bulk loader',
  kind: 'sink',
  summary: 'Loads rows into a Vertica table, in one transaction.',
  differences: [insertsDifference, 'The reasons for refused rows are in the log, and not in an exceptions file.'],
  settings: {
    connection: connection('connection', { label: 'Connection', inject: 'CONNECTIONNAME' }),
    schema: expanded('schema', { label: 'Target schema', inject: 'SCHEMANAME', names: 'schema' }),
    table: required(expanded('table', { label: 'Target table', inject: 'TABLENAME', names: 'table' })),
    fields: onlyIf(
      flag('specify_fields', { label: 'Specify database fields' }),
      required(
        list(
          'fields/field',
          {
            column: required(text('column_name', { label: 'Table field', inject: 'FIELDDATABASE', names: 'column' })),
            name: required(fieldName('stream_name', { label: 'Stream field', inject: 'FIELDSTREAM' })),
          },
          { label: 'Fields to insert', getFields: { from: 'input', name: ['column_name', 'stream_name'] } },
        ),
      ),
    ),
    abortsOnError: flag('abort_on_error', { label: 'Abort on error', inject: 'ABORTONERROR' }),
    rejectedFile: asOutput(
      path('rejected_data_filename', { label: 'Rejected data log file', inject: 'REJECTEDDATAFILENAME' }),
    ),
    exceptionsFile: loaderOnly('exceptions_filename', 'Exceptions log file'),
    isDirect: loaderOnly('direct', 'Insert directly to ROS'),
    streamName: loaderOnly('stream_name', 'Stream name'),
  },
  effects: (settings) => [
    usesTable(settings.abortsOnError ? 'insert' : 'update', settings),
    ...(settings.rejectedFile ? [writesFile(settings.rejectedFile)] : []),
  ],
  flow: ({ fields }) => (fields ? {} : { reads: 'all' }),
  start: ({ settings, step }) => step.connect(settings.connection),
  create({ settings, input, started: database, step }) {
    const fields = settings.fields ?? input.fields.map(({ name }) => ({ column: name, name }));
    return insertingLoad(step, database, {
      ...settings,
      columns: fields.map(({ column, name }) => [column, loadedSlot(input.find(name))]),
      commitSize: 0,
      mostRefused: settings.abortsOnError ? 0 : Infinity,
      refusedFile: settings.rejectedFile,
    });
  },
});
