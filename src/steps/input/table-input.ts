import { rowDecoder, type RowFormat } from '../../database/encoding/cells.js';
import type { Parameter } from '../../database/encoding/parameters.js';
import { connection, defineStep, flag, infoStep, integer, runsSql, text } from '../../sdk/index.js';
import { attempt } from '../../values/errors.js';
import { Layout } from '../../values/layout.js';
import type { Row } from '../../values/value.js';
import { sqlOf } from '../shared/database/sql-setting.js';
import { unlimitedTextDifference } from '../shared/database/differences.js';

export default defineStep({
  type: 'TableInput',
  name: 'Table input',
  kind: 'source',
  summary: 'Reads the rows of an SQL query.',
  differences: [
    'A MySQL YEAR is 1 January of that year, and a BIT of more than one bit is Binary.',
    unlimitedTextDifference,
  ],
  traits: ['has independent copies'],
  settings: {
    connection: connection('connection', { label: 'Connection', inject: 'CONNECTIONNAME' }),
    sql: text('sql', { label: 'SQL', inject: 'SQL', language: 'sql' }),
    expandsVariables: flag('variables_active', { label: 'Replace variables in script', inject: 'REPLACE_VARIABLES' }),
    limit: integer('limit', {
      label: 'Limit size',
      default: 0,
      inject: 'LIMIT',
      about: 'The most rows to read for each query. With 0, there is no limit.',
    }),
    parameterStep: infoStep('lookup', {
      label: 'Insert data from step',
      about: 'The step whose values fill the question marks.',
    }),
    forEachRow: flag('execute_each_row', { label: 'Execute for each row', inject: 'EXECUTE_FOR_EACH_ROW' }),
    isLazy: flag('lazy_conversion_active', {
      label: 'Enable lazy conversion',
      inject: 'LAZY_CONVERSION',
      about: 'It has no effect.',
    }),
  },
  effects: (settings, variables) => [
    runsSql('read', settings.connection, { sql: sqlOf(settings, variables), once: !settings.forEachRow }),
  ],
  // The parameters are taken by position.
  flow: () => ({ reads: 'all', keeps: [] }),
  verify({ sql }) {
    if (!sql.trim()) throw new Error('The step has no SQL.');
  },
  async check({ settings: { connection, sql, parameterStep } }) {
    if (parameterStep) return;
    const { requirePlaceholders } = await import('../shared/database/placeholders.js');
    await requirePlaceholders(connection, sql, 0);
  },
  async checkFields({ settings, variables, info }) {
    // Without "Execute for each row", the values of all rows fill the question marks together.
    if (!settings.parameterStep || !settings.forEachRow) return;
    const { requirePlaceholders } = await import('../shared/database/placeholders.js');
    await requirePlaceholders(settings.connection, sqlOf(settings, variables), info(settings.parameterStep).size);
  },
  start: ({ settings, step }) => step.connect(settings.connection),
  layout: () => undefined,
  async expectedLayout({ settings, variables, info, describer }) {
    // The step that gives the parameters may have fields that are not known.
    const parameters = attempt(() => info(settings.parameterStep).fields);
    const fields = await describer?.query(settings.connection, sqlOf(settings, variables), parameters);
    return fields && new Layout(fields);
  },
  decoder({ source, unneeded, step }) {
    const decode = rowDecoder(source as unknown as RowFormat, unneeded);
    const put = (row: Row): void => {
      step.counters.input++;
      step.put(row);
    };
    return (chunk) => decode(chunk, put);
  },
  create({ settings, variables, started: database, step }) {
    const sql = sqlOf(settings, variables);
    const { hasLocalServer } = database;
    const read = (parameters: Parameter[]): Promise<void> =>
      database.stream({ sql, parameters, limit: Math.max(0, settings.limit) }, step.signal, (columns, chunks) => {
        const format = database.format(columns);
        step.announce(new Layout(format.fields));
        return step.sendChunks(chunks, format, { hasLocalServer });
      });

    async function readWithParameters(from: string): Promise<void> {
      const stream = step.stream(from);
      const bind = database.binder(stream.layout.columns);
      // Other steps read the catalog through this connection. That must happen first, since it may later be paused in
      // the middle of a result.
      if (settings.forEachRow) await step.pace();
      const gathered: Parameter[] = [];
      for await (const rows of stream) {
        for (const row of rows) {
          if (settings.forEachRow) await read(bind(row));
          else gathered.push(...bind(row));
        }
      }
      if (settings.forEachRow) return;
      if (!gathered.length) throw new Error(`The step "${from}" gave no values for the query's parameters.`);
      await read(gathered);
    }

    return {
      async run() {
        if (settings.parameterStep) await readWithParameters(settings.parameterStep);
        else if (!settings.forEachRow) await read([]);
      },
    };
  },
});
