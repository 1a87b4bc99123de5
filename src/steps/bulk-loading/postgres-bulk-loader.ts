import { copyLoader } from '../../database/postgresql/bulk-load.js';
import type { ConnectionDefinition } from '../../document/connection.js';
import { connection, defineStep, expanded, fieldName, list, required, text, usesTable } from '../../sdk/index.js';
import { columnFields, readsValueFields } from '../shared/database/keyed-settings.js';
import { yesAndNo } from '../shared/field-settings.js';
import { bulkLoad, loadedOperand, unused, verifyLoad } from '../shared/sql/bulk-load.js';

const dateMasks: Record<string, string | undefined> = { DATE: 'yyyy-MM-dd', DATETIME: 'yyyy-MM-dd HH:mm:ss.SSS' };

/** The connection to another database of the same server. A connection that is given by its URL stays as it is. */
function withDatabaseName(given: ConnectionDefinition, database: string): ConnectionDefinition {
  if (!database.trim() || given.url) return given;
  return { ...given, name: `${given.name}/${database}`, database: database.trim() };
}

export default defineStep({
  type: 'PGBulkLoader',
  name: 'PostgreSQL bulk loader',
  kind: 'sink',
  traits: ['has lists replaced by injection'],
  summary: 'Loads rows into a PostgreSQL table with COPY: all of them, or none.',
  differences: [
    'A failed load undoes its truncate too, unless the step has several copies.',
    'It sends a COPY for each batch of rows, so a statement trigger can fire more than once.',
  ],
  settings: {
    connection: connection('connection', { label: 'Connection' }),
    database: expanded('dbname_override', {
      label: 'DB Name Override',
      inject: 'DBNAMEOVERRIDE',
      about: 'The database to load into, in place of the one that the connection names.',
    }),
    schema: expanded('schema', { label: 'Target schema', inject: 'SCHEMA', names: 'schema' }),
    table: required(expanded('table', { label: 'Target table', inject: 'TABLE', names: 'table' })),
    action: expanded('load_action', {
      label: 'Load action',
      expects: { form: /^(insert|truncate)$/i, what: 'INSERT or TRUNCATE', otherwise: 'INSERT' },
      inject: 'LOADACTION',
      about: 'TRUNCATE empties the table when the first row comes.',
      suggestions: ['INSERT', 'TRUNCATE'],
    }),
    mappings: list(
      'mapping',
      {
        column: required(text('stream_name', { label: 'Table field', inject: 'STREAMNAME', names: 'column' })),
        name: fieldName('field_name', { label: 'Stream field', inject: 'FIELDNAME' }),
        dateMask: text('date_mask', {
          label: 'Date Mask',
          expects: {
            form: /^(DATE|DATETIME|PASS THROUGH)$/,
            what: 'DATE, DATETIME or PASS THROUGH',
            otherwise: 'PASS THROUGH',
          },
          inject: 'DATEMASK',
          about: 'It is DATE or DATETIME. With any other text, the mask of the field is used.',
          suggestions: ['PASS THROUGH', 'DATE', 'DATETIME'],
        }),
      },
      { label: 'Fields to load', getFields: { from: 'input', name: ['stream_name', 'field_name'] } },
    ),
    delimiter: unused('delimiter', 'Delimiter', 'DELIMITER'),
    enclosure: unused('enclosure', 'Enclosure', 'ENCLOSURE'),
    stopsOnError: text('stop_on_error', {
      label: 'Stop on error',
      inject: 'STOPONERROR',
      about: 'It has no effect. As in Kettle, any error stops the load.',
      ...yesAndNo,
    }),
  },
  effects: ({ connection, database, schema, table, mappings }) => [
    usesTable(
      'insert',
      { connection: withDatabaseName(connection, database), schema, table },
      { writes: columnFields(mappings), sendsText: true },
    ),
  ],
  flow: ({ mappings }) => readsValueFields({ values: mappings }),
  verify: (settings) => verifyLoad(settings, 'PostgreSQL'),
  start: ({ settings: { connection, database }, step }) => step.connect(withDatabaseName(connection, database)),
  create({ settings, input, started: database, step }) {
    const table = database.names.table(settings.schema, settings.table);
    const values = settings.mappings.map(({ column, name, dateMask }) =>
      loadedOperand(database.names.quote(column), input.find(name || column), { dateMask: dateMasks[dateMask] }),
    );
    const load = copyLoader(database.session, table, values);

    async function truncate(): Promise<void> {
      await database.execute(`TRUNCATE ${table}`);
      if (step.copies === 1) return;
      await database.commit();
      await database.begin();
    }

    return bulkLoad(step, database, async (rows) => {
      if (settings.action.toUpperCase() === 'TRUNCATE') await step.run.shared(`truncate ${step.name}`, truncate);
      await database.exclusively(() => load(rows));
    });
  },
});
