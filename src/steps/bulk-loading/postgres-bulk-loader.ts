import { tabText } from '../../database/batch/tab-text.js';
import type { PostgresSession } from '../../database/postgresql/session.js';
import { connection, defineStep, expanded, fieldName, list, required, text } from '../../sdk/index.js';
import { connect } from '../shared/database/connect.js';
import { bulkLoad, loadedOperand, unused, verifyLoad } from '../shared/sql/bulk-load.js';

const dateMasks: Record<string, string | undefined> = { DATE: 'yyyy-MM-dd', DATETIME: 'yyyy-MM-dd HH:mm:ss.SSS' };

export default defineStep({
  type: 'PGBulkLoader',
  writes: () => true,
  summary: 'Loads rows into a PostgreSQL table with COPY: all of them, or none.',
  differences: [
    'A failed load undoes its truncate too, unless the step has several copies.',
    'It sends a COPY for each batch of rows, so a statement trigger can fire more than once.',
  ],
  settings: {
    connection: connection('connection'),
    database: expanded('dbname_override', { inject: 'DBNAMEOVERRIDE', about: "In place of the connection's own." }),
    schema: expanded('schema', { inject: 'SCHEMA' }),
    table: required(expanded('table', { inject: 'TABLE' })),
    action: expanded('load_action', {
      expects: { form: /^(insert|truncate)$/i, what: 'INSERT or TRUNCATE', otherwise: 'INSERT' },
      inject: 'LOADACTION',
      about: 'TRUNCATE empties the table once a row comes.',
    }),
    mappings: list('mapping', {
      column: required(text('stream_name', { inject: 'STREAMNAME' })),
      name: fieldName('field_name', { inject: 'FIELDNAME' }),
      dateMask: text('date_mask', {
        expects: {
          form: /^(DATE|DATETIME|PASS THROUGH)$/,
          what: 'DATE, DATETIME or PASS THROUGH',
          otherwise: 'PASS THROUGH',
        },
        inject: 'DATEMASK',
        about: "DATE, DATETIME, or else the field's own mask.",
      }),
    }),
    delimiter: unused('delimiter', 'DELIMITER'),
    enclosure: unused('enclosure', 'ENCLOSURE'),
    stopsOnError: text('stop_on_error', { inject: 'STOPONERROR', about: 'As in Kettle, any error stops the load.' }),
  },
  verify: (settings) => verifyLoad(settings, 'PostgreSQL'),
  start({ settings: { connection: given, database: other, schema, table }, step }) {
    const isElsewhere = other.trim() !== '' && !given.url;
    const chosen = isElsewhere ? { ...given, name: `${given.name}/${other}`, database: other.trim() } : given;
    return connect(step, chosen, { action: 'insert', schema, table });
  },
  create({ settings, input, started: database, step }) {
    const table = database.names.table(settings.schema, settings.table);
    const values = settings.mappings.map(({ column, name, dateMask }) =>
      loadedOperand(database.names.quote(column), input.find(name || column), { dateMask: dateMasks[dateMask] }),
    );
    const sql = `COPY ${table} (${values.map(({ column }) => column).join(', ')}) FROM STDIN`;
    const encode = tabText(values, true);

    async function truncate(): Promise<void> {
      await database.execute(`TRUNCATE ${table}`);
      if (step.copies === 1) return;
      await database.commit();
      await database.begin();
    }

    return bulkLoad(step, database, async (rows) => {
      if (settings.action.toUpperCase() === 'TRUNCATE') await step.run.shared(`truncate ${step.name}`, truncate);
      await database.exclusively(() => (database.session as PostgresSession).copy(sql, encode(rows)));
    });
  },
});
