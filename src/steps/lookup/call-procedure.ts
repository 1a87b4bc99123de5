import { addressOf } from '../../database/connection/address.js';
import { dialectNameOf } from '../../database/dialects.js';
import type { Parameter } from '../../database/encoding/parameters.js';
import { callProcedure, statementsOf } from '../../database/procedure.js';
import {
  choice,
  connection,
  defineStep,
  expanded,
  fieldName,
  flag,
  list,
  newField,
  required,
  runsSql,
  usedIf,
  valueType,
  type SettingsOf,
} from '../../sdk/index.js';
import { field, materialized, type Field } from '../../values/field.js';
import { namesOf } from '../../values/names.js';
import type { Row, Value, ValueType } from '../../values/value.js';
import { rowStatements } from '../shared/database/row-statements.js';
import { inputNames } from '../shared/get-fields.js';

const schema = {
  connection: connection('connection', { label: 'Connection' }),
  procedure: expanded('procedure', { label: 'Proc-name', about: 'The name of the procedure or function.' }),
  arguments: list(
    'lookup/arg',
    {
      name: usedIf(
        ({ direction }: { direction: string }) => direction !== 'OUT',
        required(
          fieldName('name', {
            label: 'Name',
            about: 'The field that gives the value. For an OUT parameter, it is the name of a new field.',
          }),
        ),
      ),
      direction: choice('direction', ['IN', 'OUT', 'INOUT'], { label: 'Direction' }),
      type: valueType('type', { label: 'Type', default: 'String' }),
    },
    { label: 'Parameters', getFields: inputNames },
  ),
  resultName: newField('result/name', { label: 'Result name' }),
  resultType: valueType('result/type', {
    label: 'Result type',
    default: 'String',
    about: 'As in Kettle, a null Integer or Number comes back as 0, and a null Boolean as false.',
  }),
  commitsEach: flag('auto_commit', {
    label: 'Enable auto commit',
    default: true,
    about: 'Commits each call. Otherwise the step commits at its end.',
  }),
};

const inPlaceOfNull: Partial<Record<ValueType, Value>> = { Integer: 0, Number: 0, Boolean: false };

const resultFields = ({ resultName, resultType }: SettingsOf<typeof schema>): Field[] =>
  resultName ? [field(resultName, resultType)] : [];

export default defineStep({
  type: 'DBProc',
  name: 'Call DB procedure',
  kind: 'transform',
  summary: 'Calls a stored procedure or function for each row, or once if no hop leads to it.',
  differences: ['Without auto-commit, a failed run is rolled back. Kettle commits the calls made so far.'],
  settings: schema,
  effects: ({ connection, procedure }) => [runsSql('write', connection, { sql: `CALL ${procedure}` })],
  flow(settings) {
    const from = namesOf(settings.arguments.filter(({ direction }) => direction !== 'OUT'));
    const results = namesOf(settings.arguments.filter(({ direction }) => direction !== 'IN'));
    return { decides: [], makes: results.map((name) => ({ name, from })) };
  },
  verify({ connection, procedure }) {
    if (!procedure) throw new Error('No procedure is named.');
    const dialect = dialectNameOf(connection);
    if (dialect && ['SQLite', 'DuckDB', 'ClickHouse'].includes(dialect))
      throw new Error(`${dialect} has no procedures.`);
  },
  keepsLazy: true,
  start: ({ settings, step }) => step.connect(settings.connection),
  layout: ({ settings, input }) =>
    settings.arguments
      .filter(({ direction }) => direction === 'INOUT')
      .reduce((layout, { name }) => layout.change(name, materialized), input)
      .add(
        ...resultFields(settings),
        ...settings.arguments.filter(({ direction }) => direction === 'OUT').map(({ name, type }) => field(name, type)),
      ),
  create({ settings, input, output, started: database, step }) {
    let next = input.size;
    const places = resultFields(settings).map(() => next++);
    const binders = settings.arguments.map(({ name, direction }) => {
      const index = direction === 'OUT' ? next++ : input.find(name).index;
      if (direction !== 'IN') places.push(index);
      const binding = database.binding(materialized(output.fields[index]));
      const read = direction === 'OUT' ? () => null : input.find(name).reader();
      return (row: Row) => binding.bind(read(row));
    });
    const call = {
      name: settings.procedure,
      directions: settings.arguments.map(({ direction }) => direction),
      hasResult: settings.resultName !== '',
      mode: addressOf(settings.connection).options.get('escapeSyntaxCallMode').toLowerCase(),
      outputs: places.map((index) => output.fields[index]),
    };
    const argumentsOf = (row: Row): Parameter[] => binders.map((bind) => bind(row));
    const calls = rowStatements(step, database, {
      code: 'DBP001',
      prepare: settings.commitsEach ? undefined : () => database.begin().then(() => Infinity),
      alone: async (row) => callProcedure(database, call, argumentsOf(row)),
      // An output that cannot be read fails its row, and no later call may have been made by then. So a call with
      // outputs is sent alone.
      statements: (row) => (places.length ? undefined : statementsOf(database, call, argumentsOf(row))),
      fromResults: (): Row => [],
      put(row, values) {
        places.forEach((index, i) => (row[index] = values[i] ?? inPlaceOfNull[call.outputs[i].type] ?? null));
        step.put(row);
      },
    });
    if (step.input.isConnected) return calls;
    return {
      async run() {
        step.counters.read++;
        await calls.runOn([[]]);
        await step.flush();
      },
    };
  },
});
