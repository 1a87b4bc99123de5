import { EOL } from 'node:os';
import { dialectOf } from '../../database/dialects.js';
import { bindingOf } from '../../database/encoding/parameters.js';
import type { ScriptFormat } from '../../database/sql/script-format.js';
import { SqlWriter } from '../../database/sql/sql-writer.js';
import { connection, defineStep, expanded, flag, group, integer, text, writesFile } from '../../sdk/index.js';
import { isNull } from '../../values/convert.js';
import { field, type Field } from '../../values/field.js';
import { formatter } from '../../values/format.js';
import type { Value } from '../../values/value.js';
import { FileSeries } from '../shared/file-series.js';
import { outputName, outputNameSettings } from '../shared/output-name.js';
import { leading } from '../shared/with-labels.js';

const { name, extension, addsCopyNumber, addsDate, addsTime } = outputNameSettings;

const schema = {
  connection: connection('connection', {
    label: 'Connection',
    about: 'Only its type and settings are used. The connection is not opened.',
  }),
  schema: expanded('schema', { label: 'Target schema', names: 'schema' }),
  table: expanded('table', { label: 'Target table', names: 'table' }),
  creates: flag('create', { label: "Add 'create table' statement" }),
  truncates: flag('truncate', { label: "Add 'truncate table' statement" }),
  encoding: expanded('encoding', { label: 'Encoding', holds: 'encoding' }),
  dateMask: text('dateformat', { label: 'Date Format', holds: 'date mask' }),
  endsLines: flag('StartNewLine', { label: 'Start new line for each statement' }),
  addsToResult: flag('AddToResult', { label: 'Add File to result filenames' }),
  file: group(
    'file',
    {
      name,
      extension,
      addsCopyNumber,
      addsDate,
      addsTime,
      append: flag('append', { label: 'Append' }),
      createFolder: flag('create_parent_folder', { label: 'Create Parent folder' }),
      splitEvery: integer('splitevery', {
        label: 'Split every ... rows',
        default: 0,
        about: 'As in Kettle, the first file has one row fewer.',
      }),
      waitsForRows: flag('DoNotOpenNewFileInit', { label: 'Do not create at start' }),
    },
    { label: 'Output File' },
  ),
};

const HELD_CHARACTERS = 1 << 16;

function literalWriter(
  source: Field,
  scriptFormat: ScriptFormat,
  dateMask: string,
): (value: NonNullable<Value>) => string {
  const ownDate = source.type === 'Date' && !dateMask ? scriptFormat.date : undefined;
  const mask = ownDate?.mask ?? dateMask;
  const format = formatter(source.type === 'Date' && mask ? field(source.name, 'Date', { mask }) : source);
  const plain = bindingOf({ ...source, precision: -1 }, { hasBooleans: false, sendsOffsets: false }).text;
  const quoted = (value: Value): string => `'${format(value)?.replaceAll("'", "''")}'`;
  switch (source.type) {
    case 'Integer':
    case 'Number':
    case 'BigNumber':
      return (value) => /^ *-? *(\d+\.?\d*|\.\d+)(E-?\d+)? *$/.exec(format(value) ?? '')?.[0] ?? plain(value);
    case 'Date':
    case 'Timestamp':
      return ownDate ? (value) => ownDate.literal(quoted(value)) : quoted;
    case 'Binary':
      return (value) => scriptFormat.binaryLiteral(plain(value));
    default:
      return (value) => scriptFormat.textLiteral(format(value) ?? '');
  }
}

export default defineStep({
  type: 'SQLFileOutput',
  name: 'SQL file output',
  kind: 'sink',
  summary: 'Writes rows to a file as INSERT statements.',
  differences: [
    'Every value is valid SQL: backslashes are escaped, a Timestamp is quoted, bytes are hexadecimal, and a number has no grouping.',
    'Text keeps its line breaks on SQLite, SQL Server and Oracle, and its characters on SQL Server. Kettle changes them.',
  ],
  settings: leading(schema, ['connection', 'schema', 'table', 'file']),
  effects: ({ file }) => [writesFile(file.extension ? `${file.name}.${file.extension}` : file.name)],
  flow: () => ({ reads: 'all' }),
  verify({ table }) {
    if (!table) throw new Error('No table is named.');
  },
  async start({ settings: { connection, file, encoding, addsToResult }, step }) {
    const writer = new SqlWriter(await dialectOf(connection), connection);
    let split = 0;
    const files = new FileSeries(step, {
      encoding,
      append: file.append,
      createFolder: file.createFolder,
      nextName: () => outputName(file, step, file.splitEvery > 0 ? split++ : undefined),
      onOpen: (path) => addsToResult && step.addResultFile(path, `Written by the step ${step.name}`),
    });
    if (!file.waitsForRows) await files.startFile();
    return { writer, files };
  },
  create({ settings, input, started: { writer, files }, step }) {
    const { names, dialect } = writer;
    const table = names.table(settings.schema, settings.table);
    const preamble = [
      settings.creates ? `${writer.createTable(table, input.fields)}${EOL}${EOL}` : '',
      settings.truncates ? `${dialect.scriptFormat.truncate ?? 'TRUNCATE TABLE'} ${table};${EOL}${EOL}` : '',
    ].join('');
    const head = `INSERT INTO ${table}(${input.names.map((each) => names.quote(each)).join(', ')}) VALUES (`;
    const tail = settings.endsLines ? `);${EOL}` : ');';
    const literals = input.fields.map((each) => literalWriter(each, dialect.scriptFormat, settings.dateMask));
    const { splitEvery } = settings.file;
    const { counters } = step;
    return {
      async batch(rows) {
        let sql = counters.output ? '' : preamble;
        for (step.rowIndex = 0; step.rowIndex < rows.length; step.rowIndex++) {
          const row = rows[step.rowIndex];
          const splits = counters.output > 0 && splitEvery > 0 && (counters.output + 1) % splitEvery === 0;
          if (splits || sql.length > HELD_CHARACTERS) {
            await files.write(Buffer.from(sql));
            if (splits) await files.endFile();
            sql = '';
          }
          const values = row.map((value, i) => (value === null || isNull(value) ? 'null' : literals[i](value)));
          sql += head + values.join(',') + tail;
          counters.output++;
          step.put(row);
        }
        step.rowIndex = -1;
        await files.write(Buffer.from(sql));
      },
    };
  },
});
