import {
  asOutput,
  defineStep,
  expanded,
  flag,
  list,
  path,
  required,
  text,
  writesFile,
  type SettingsOf,
  type Step,
} from '../../sdk/index.js';
import type { StoredKind } from '../../formats/stored-values.js';
import { importOptional } from '../../io/optional-packages.js';
import { UnsupportedError } from '../../values/errors.js';
import { Layout, picker } from '../../values/layout.js';
import { avroPackages } from '../shared/big-data/avro-packages.js';
import {
  columnReader,
  columnSettings,
  columnsFromInput,
  nullableSetting,
  openFile,
  outputDifferences,
  typeSetting,
  verifyColumns,
  withDefaults,
  type OutputColumn,
} from '../shared/big-data/output-columns.js';
import { nameSuffix } from '../shared/output-name.js';

const DEFAULT_PRECISION = 10;

/** Each type by its number in the file, by its name in Spoon, and by the name of Kettle's own type in older files. */
const types: [names: string[], kind: StoredKind][] = [
  [['1', 'Boolean'], 'boolean'],
  [['2'], 'int'],
  [['3', 'Long', 'Integer'], 'long'],
  [['4', 'Float'], 'float'],
  [['5', 'Double', 'Number'], 'double'],
  [['6', 'Bytes', 'Binary'], 'bytes'],
  [['7', 'String', 'Internet Address'], 'string'],
  [['13', 'Decimal', 'BigNumber'], 'decimal'],
  [['14', 'Date'], 'date'],
  [['17', 'Timestamp'], 'timestamp'],
];

const typeLabels = Object.fromEntries(types.map(([[code], type]) => [code, type]));

const schema = {
  name: required(asOutput(path('filename', { label: 'Folder/File name', inject: 'FILENAME' }))),
  overwrites: flag('overrideOutput', {
    label: 'Overwrite existing output file',
    default: true,
    inject: 'OVERRIDE_OUTPUT',
  }),
  columns: list(
    'fields/field',
    {
      path: required(text('path', { label: 'Avro path', inject: 'FIELD_PATH' })),
      ...columnSettings,
      type: typeSetting(types, {
        label: 'Avro type',
        inject: 'FIELD_AVRO_TYPE',
        about: 'Spoon stores a type as its number. 2 is an int.',
        choiceLabels: typeLabels,
      }),
      isNullable: nullableSetting,
    },
    {
      label: 'Fields',
      about: 'Only these fields are passed on.',
      getFields: columnsFromInput(types),
    },
  ),
  schemaFile: asOutput(
    path('schemaFilename', { label: 'File name', inject: 'SCHEMA_FILENAME', about: 'A file for the schema alone.' }),
  ),
  namespace: required(expanded('namespace', { label: 'Namespace', inject: 'SCHEMA_NAMESPACE' })),
  recordName: required(expanded('recordName', { label: 'Record name', inject: 'SCHEMA_RECORD_NAME' })),
  doc: expanded('docValue', { label: 'Doc value', inject: 'SCHEMA_DOC_VALUE' }),
  compression: expanded('compression', {
    label: 'Compression',
    inject: 'OPTIONS_COMPRESSION',
    about: 'None, Deflate or Snappy.',
    suggestions: ['None', 'Deflate', 'Snappy'],
  }),
  addsDate: flag('dateInFileName', { label: 'Include date in filename', inject: 'OPTIONS_DATE_IN_FILE_NAME' }),
  addsTime: flag('timeInFileName', { label: 'Include time in filename', inject: 'OPTIONS_TIME_IN_FILE_NAME' }),
  timeMask: expanded('dateTimeFormat', {
    label: 'Date time format',
    holds: 'date mask',
    inject: 'OPTIONS_DATE_FORMAT',
  }),
};

type Settings = SettingsOf<typeof schema>;

const columnsOf = ({ columns }: Settings): OutputColumn[] =>
  columns.map(({ type, ...column }) => {
    const [, kind] = types.find(([names]) => names.includes(type)) ?? types[0];
    return withDefaults({ ...column, kind }, DEFAULT_PRECISION);
  });

function codecOf({ compression }: Settings): 'null' | 'deflate' | 'snappy' {
  const name = compression.toLowerCase();
  if (name === 'deflate' || name === 'snappy') return name;
  if (name && name !== 'none') throw new UnsupportedError(`The compression "${compression}"`);
  return 'null';
}

/** As in Kettle, the time goes before the extension only if that is .avro. */
function stamped(name: string, settings: Settings, step: Step): string {
  const stamp = nameSuffix({ ...settings, usesTimeMask: true }, step);
  return name.replace(/\.avro$|\/?$/, (end) => stamp + end.replace('/', ''));
}

export default defineStep({
  type: 'AvroOutput',
  name: 'Avro output',
  kind: 'sink',
  summary: 'Writes rows to an Avro container file. It needs no Hadoop.',
  differences: [
    ...outputDifferences,
    'The schema has a default only for a string that cannot be null. Kettle writes every default as text, which is not valid.',
    'A decimal that has a default value is rounded to its scale too. Kettle writes its digits without the scale.',
  ],
  settings: schema,
  packages: avroPackages,
  flow: ({ columns }) => ({ keeps: columns.map(({ name }) => name) }),
  effects({ name, schemaFile, addsDate, addsTime, timeMask }) {
    const isStamped = addsDate || addsTime || timeMask !== '';
    return [name, ...(schemaFile ? [schemaFile] : [])].map((each) => writesFile(isStamped ? undefined : each));
  },
  keepsLazy: true,
  verify(settings) {
    codecOf(settings);
    verifyColumns(columnsOf(settings));
  },
  layout: ({ settings, input }) => Layout.empty.add(...settings.columns.map(({ name }) => input.find(name).field)),
  async start({ settings, step }) {
    const { namespace, recordName: name, doc, schemaFile } = settings;
    if (!namespace || !name) throw new Error('The namespace and the record name must both be given.');
    const { AvroEncoder } = await importOptional(avroPackages, () => import('../../formats/avro/avro-writer.js'));
    const encoder = new AvroEncoder({ namespace, name, doc, columns: columnsOf(settings) }, codecOf(settings));
    const sink = await openFile(step, stamped(settings.name, settings, step), settings.overwrites, false);
    if (schemaFile) {
      const file = await openFile(step, stamped(schemaFile, settings, step), true, false);
      await file.write(Buffer.from(JSON.stringify(encoder.schema, null, 2)));
      await file.commit();
    }
    step.onClose(async (outcome) => {
      if (outcome === 'failed') return;
      encoder.endBlock();
      await sink.write(encoder.take());
      await sink.commit();
    });
    return { encoder, sink };
  },
  create({ settings, input, started: { encoder, sink }, step }) {
    const readers = columnsOf(settings).map((column) => columnReader(column, input));
    const pick = picker(settings.columns.map(({ name }) => input.find(name).index));
    return {
      async batch(rows) {
        for (const [index, row] of rows.entries()) {
          step.rowIndex = index;
          encoder.add(readers.map((read) => read(row)));
          step.put(pick(row));
        }
        await sink.write(encoder.take());
      },
    };
  },
});
