// The reading that Avro input shares with its older version.
import { readsFile, type Effect, type FieldFlow, type Step } from '../../../sdk/index.js';
import type { Encoding, Records } from '../../../formats/avro/avro-reader.js';
import type { AvroType } from '../../../formats/avro/avro-types.js';
import { readChunks, readWhole, type InputFile } from '../../../io/file-system/input-file.js';
import { importOptional } from '../../../io/optional-packages.js';
import { messageOf } from '../../../values/errors.js';
import { joined, nullRow, type Layout } from '../../../values/layout.js';
import type { Row, ValueType } from '../../../values/value.js';
import { avroPackages } from './avro-packages.js';
import { dataFiles, fromFile, inputDifferences, inputField } from './input-fields.js';

type Library = typeof import('../../../formats/avro/avro-reader.js');

const MAX_KEPT_SCHEMAS = 100;

export interface AvroReading {
  file: string;
  /** The field that holds the data, in place of `file`. */
  dataField: string | undefined;
  encoding: Encoding;
  schemaFile: string;
  /** The field that holds the schema, or with `isSchemaName` the name of its file. `schemaFile` counts where it is null. */
  schemaField: string | undefined;
  isSchemaName: boolean;
  fields: { path: string; name: string; type: ValueType; mask?: string }[];
  /** Input fields whose values are variables in the paths. */
  lookups: { field: string; variable: string; ifNull: string }[];
  passesInputOn: boolean;
  allowsMissing: boolean;
  /** The older step gives a float the digits of its exact value, and the rows of a file none of an input row's values. */
  isOlder: boolean;
}

const avroDifferences = [
  ...inputDifferences,
  'All records of a file are read, and all .avro files of a folder.',
  'A null stays null, also where the schema has a default.',
];

function avroFlow({ fields, dataField, schemaField, lookups, passesInputOn }: AvroReading): FieldFlow {
  const from = [dataField, schemaField, ...lookups.map(({ field }) => field)].flatMap((name) => name || []);
  return { reads: from, keeps: passesInputOn ? undefined : [], makes: fields.map(({ name }) => ({ name, from })) };
}

const avroEffects = ({ file, dataField, schemaFile, isSchemaName }: AvroReading): Effect[] => [
  ...(dataField === undefined ? [readsFile(file)] : []),
  ...(schemaFile ? [readsFile(schemaFile)] : []),
  ...(isSchemaName ? [readsFile()] : []),
];

function verifyPaths({ fields }: AvroReading): void {
  if (!fields.length) throw new Error('No field is listed.');
  const parts = fields.map(({ path }) => path.split('[*]')).filter(({ length }) => length > 1);
  if (parts.some((each) => each.length > 2 || each[0] !== parts[0][0]))
    throw new Error('The paths may expand only one array or map with [*].');
}

function avroLayout({ fields, passesInputOn }: AvroReading, input: Layout): Layout {
  return (passesInputOn ? input : input.without(...input.names)).add(...fields.map(inputField));
}

class AvroInput {
  readonly #schemas = new Map<string, AvroType>();
  #paths: { key: string; rowsOf: ReturnType<Library['avroRows']> } | undefined;

  constructor(
    private readonly reading: AvroReading,
    private readonly input: Layout,
    private readonly step: Step,
    private readonly library: Library,
  ) {}

  /** As in Kettle, a file is read once, with the first input row if there is one. */
  async readFiles(): Promise<void> {
    const { reading, step } = this;
    let first: Row | undefined;
    for await (const rows of step.input) first ??= rows[0];
    const row = (!reading.isOlder && first) || nullRow(this.input.size);
    const schema = await this.#schemaFor(row);
    const named = await step.files.find(reading.file);
    const isWanted = ({ baseName }: InputFile): boolean => named.kind === 'file' || baseName.endsWith('.avro');
    const files = (await dataFiles(step, reading.file)).filter(isWanted);
    if (!files.length) throw new Error(`The folder ${named.path} has no .avro file.`);
    for (const file of files) {
      const records = this.library.avroRecords(readChunks(file), reading.encoding, schema);
      for await (const rows of fromFile(file, this.#rowsIn(records, row), step)) await step.send(rows);
    }
  }

  async readField(dataField: string): Promise<void> {
    const { reading, step } = this;
    for await (const rows of step.input) {
      const dataOf = this.input.find(dataField).readerAs(reading.encoding === 'json' ? 'String' : 'Binary');
      for (const row of rows) {
        step.setCurrentRow(row);
        await step.send(await this.#rowsFor(row, dataOf(row), dataField));
      }
    }
  }

  async #rowsFor(row: Row, data: string | Uint8Array | null, dataField: string): Promise<Row[]> {
    const { reading, step } = this;
    if (!data?.length) return [this.#completed(row, nullRow(reading.fields.length))];
    try {
      const records = this.library.avroRecords([Buffer.from(data)], reading.encoding, await this.#schemaFor(row));
      const groups: Row[][] = [];
      for await (const rows of this.#rowsIn(records, row)) groups.push(rows);
      return groups.flat();
    } catch (error) {
      const description = `The Avro data in "${dataField}" cannot be read. ${messageOf(error)}`;
      if (!step.hasErrorHop) throw new Error(description, { cause: error });
      step.reject(row, { description, fields: dataField, code: 'AvroInput001' });
      return [];
    }
  }

  async *#rowsIn(records: AsyncIterable<Records>, row: Row): AsyncGenerator<Row[]> {
    const rowsOf = this.#pathsFor(row);
    for await (const { type, values } of records)
      yield values.flatMap((record) => rowsOf(record, type).map((own) => this.#completed(row, own)));
  }

  #completed(row: Row, own: Row): Row {
    return this.reading.passesInputOn && row.length ? joined(row, own) : own;
  }

  #textIn(row: Row, name: string): string | null {
    return this.input.find(name).readerAs('String')(row);
  }

  /** The paths are compiled again only when a value that is looked up has changed. */
  #pathsFor(row: Row): ReturnType<Library['avroRows']> {
    const { fields, lookups, allowsMissing, isOlder } = this.reading;
    const given = lookups
      .filter(({ field, variable }) => variable && this.input.has(field))
      .map(({ field, variable, ifNull }) => [
        variable.replaceAll('.', '_'),
        this.#textIn(row, field) || ifNull || 'null',
      ]);
    const key = JSON.stringify(given);
    if (this.#paths?.key !== key) {
      const variables = this.step.variables.copy().setAll(Object.fromEntries(given) as Record<string, string>);
      const paths = fields.map((each) => ({ path: each.path, field: inputField(each) }));
      const options = { allowsMissing, widensFloats: isOlder, expand: (text: string) => variables.expand(text) };
      this.#paths = { key, rowsOf: this.library.avroRows(paths, options) };
    }
    return this.#paths.rowsOf;
  }

  async #schemaFor(row: Row): Promise<AvroType | undefined> {
    const { schemaField, schemaFile, isSchemaName } = this.reading;
    const inRow = schemaField === undefined ? null : this.#textIn(row, schemaField);
    const source = inRow || schemaFile;
    if (!source || this.#schemas.has(source)) return this.#schemas.get(source);
    const { files, variables } = this.step;
    const text =
      inRow && !isSchemaName ? inRow : (await readWhole(await files.find(variables.expand(source)))).toString();
    if (this.#schemas.size >= MAX_KEPT_SCHEMAS) this.#schemas.clear();
    return this.#schemas.set(source, this.library.parseSchema(text)).get(source);
  }
}

async function readAvro(reading: AvroReading, input: Layout, step: Step): Promise<void> {
  const library = await importOptional(avroPackages, () => import('../../../formats/avro/avro-reader.js'));
  const reader = new AvroInput(reading, input, step, library);
  return reading.dataField === undefined ? reader.readFiles() : reader.readField(reading.dataField);
}

/** The parts of the declaration that both steps share. `readingOf` says what a step's settings ask for. */
export function avroInput<Settings>(readingOf: (settings: Settings) => AvroReading): AvroDeclaration<Settings> {
  return {
    differences: avroDifferences,
    packages: avroPackages,
    flow: (settings) => avroFlow(readingOf(settings)),
    effects: (settings) => avroEffects(readingOf(settings)),
    verify: (settings) => verifyPaths(readingOf(settings)),
    layout: ({ settings, input }) => avroLayout(readingOf(settings), input),
    create: ({ settings, input, step }) => ({ run: () => readAvro(readingOf(settings), input, step) }),
  };
}

interface AvroDeclaration<Settings> {
  differences: string[];
  packages: string[];
  flow: (settings: Settings) => FieldFlow;
  effects: (settings: Settings) => Effect[];
  verify: (settings: Settings) => void;
  layout: (context: { settings: Settings; input: Layout }) => Layout;
  create: (context: { settings: Settings; input: Layout; step: Step }) => { run: () => Promise<void> };
}
