import { dialectOf } from '../../database/dialects.js';
import { bindingOf } from '../../database/parameters.js';
import { SqlWriter } from '../../database/sql-writer.js';
import { defineStep } from '../../engine/define-step.js';
import { connection, expanded, flag, group, integer, text, type SettingsOf } from '../../engine/settings.js';
import type { StepCopy } from '../../engine/step-copy.js';
import { OutputFile } from '../../files/output-file.js';
import { resolvePath } from '../../files/paths.js';
import { fromUtf8 } from '../../files/transcode.js';
import { isNull } from '../../values/convert.js';
import { field, type Field } from '../../values/field.js';
import { formatter } from '../../values/format.js';
import type { Value } from '../../values/value.js';
import { outputName, outputNameSettings } from '../shared/output-name.js';

const { name, extension, addsCopyNumber, addsDate, addsTime } = outputNameSettings;

const schema = {
  connection: connection('connection', { about: 'Only its type and settings are used. It is not opened.' }),
  schema: expanded('schema'),
  table: expanded('table'),
  creates: flag('create'),
  truncates: flag('truncate'),
  encoding: expanded('encoding'),
  dateMask: text('dateformat'),
  endsLines: flag('StartNewLine'),
  addsToResult: flag('AddToResult'),
  file: group('file', {
    ...{ name, extension, addsCopyNumber, addsDate, addsTime },
    append: flag('append'),
    createFolder: flag('create_parent_folder'),
    splitEvery: integer('splitevery', { default: 0, about: 'As in Kettle, the first file has one row fewer.' }),
    waitsForRows: flag('DoNotOpenNewFileInit'),
  }),
};

type Settings = SettingsOf<typeof schema>;

const HELD_CHARACTERS = 1 << 16;

/** The step's file, or its files in turn. */
class Script {
  #output: OutputFile | undefined;
  #encode = (bytes: Uint8Array): Uint8Array => bytes;
  #held = '';
  #count = 0;

  constructor(
    private readonly settings: Settings,
    private readonly step: StepCopy,
  ) {
    step.onClose(() => this.#output?.discard());
    step.onClose((outcome) => outcome !== 'failed' && this.#commit());
    if (!settings.file.waitsForRows) this.openNext();
  }

  openNext(): void {
    const { file, encoding, addsToResult } = this.settings;
    this.#commit();
    const target = resolvePath(outputName(file, this.step, file.splitEvery > 0 ? this.#count++ : undefined));
    this.#output = new OutputFile(target, file);
    this.#encode = fromUtf8(encoding, this.#output.startsEmpty);
    if (addsToResult) this.step.addResultFile(target, `Written by the step ${this.step.name}`);
  }

  write(sql: string): void {
    if (!this.#output) this.openNext();
    if ((this.#held += sql).length > HELD_CHARACTERS) this.#flush();
  }

  #flush(): void {
    if (this.#held) this.#output?.write(this.#encode(Buffer.from(this.#held)));
    this.#held = '';
  }

  #commit(): void {
    this.#flush();
    this.#output?.commit();
  }
}

function literalWriter(
  source: Field,
  { spelling, dialect }: SqlWriter,
  dateMask: string,
): (value: NonNullable<Value>) => string {
  const isOracleDate = source.type === 'Date' && !dateMask && dialect.name === 'Oracle';
  const mask = isOracleDate ? 'yyyy/MM/dd HH:mm:ss' : dateMask;
  const format = formatter(source.type === 'Date' && mask ? field(source.name, 'Date', { mask }) : source);
  const plain = bindingOf({ ...source, precision: -1 }, { hasBooleans: false, sendsOffsets: false }).text;
  const quoted = (value: Value): string => `'${format(value)?.replaceAll("'", "''")}'`;
  switch (source.type) {
    case 'Integer':
    case 'Number':
    case 'BigNumber':
      return (value) => /^ *-?\d*\.?\d+(E-?\d+)?$/.exec(format(value) ?? '')?.[0] ?? plain(value);
    case 'Date':
    case 'Timestamp':
      return isOracleDate ? (value) => `TO_DATE(${quoted(value)}, 'YYYY/MM/DD HH24:MI:SS')` : quoted;
    case 'Binary':
      return (value) => spelling.binaryLiteral(plain(value));
    default:
      return (value) => spelling.textLiteral(format(value) ?? '');
  }
}

export default defineStep({
  type: 'SQLFileOutput',
  writes: () => true,
  summary: 'Writes rows to a file as INSERT statements.',
  differences: [
    'Every value is valid SQL: backslashes are escaped, a Timestamp is quoted, bytes are hexadecimal, and a number has no grouping.',
  ],
  settings: schema,
  verify({ table }) {
    if (!table) throw new Error('No table is named.');
  },
  start: async ({ settings, step }) => ({
    writer: new SqlWriter(await dialectOf(settings.connection), settings.connection),
    script: new Script(settings, step),
  }),
  create({ settings, input, started: { writer, script }, step }) {
    const { names, dialect } = writer;
    const table = names.table(settings.schema, settings.table);
    const preamble = [
      settings.creates ? `${writer.createTable(table, input.fields)}\n\n` : '',
      settings.truncates ? `${dialect.name === 'SQLite' ? 'DELETE FROM' : 'TRUNCATE TABLE'} ${table};\n\n` : '',
    ].join('');
    const head = `INSERT INTO ${table}(${input.names.map((each) => names.quote(each)).join(', ')}) VALUES (`;
    const tail = settings.endsLines ? ');\n' : ');';
    const literals = input.fields.map((each) => literalWriter(each, writer, settings.dateMask));
    const { splitEvery } = settings.file;
    const { counters } = step;
    return {
      row(row) {
        const values = row.map((value, i) => (value === null || isNull(value) ? 'null' : literals[i](value)));
        if (!counters.output) script.write(preamble);
        else if (splitEvery > 0 && (counters.output + 1) % splitEvery === 0) script.openNext();
        script.write(head + values.join(',') + tail);
        counters.output++;
        return row;
      },
    };
  },
});
