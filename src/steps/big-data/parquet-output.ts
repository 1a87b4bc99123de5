import {
  asOutput,
  defineStep,
  expanded,
  flag,
  fromSettings,
  integer,
  list,
  path,
  required,
  text,
  type SettingsOf,
} from '../../sdk/index.js';
import type { ParquetColumn } from '../../formats/parquet/parquet-writer.js';
import { importOptional } from '../../io/optional-packages.js';
import { UnsupportedError } from '../../values/errors.js';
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
import { outputName, writesOutput } from '../shared/output-name.js';

const packages = ['hyparquet-writer'];
const DEFAULT_PRECISION = 20;

/** Each type by its number in the file, by its name in Spoon, and by the name of Kettle's own type in older files. */
const types: [names: string[], stored: Pick<ParquetColumn, 'kind' | 'type'>][] = [
  [['1', 'ByteArray', 'Binary'], { kind: 'bytes' }],
  [['2', 'Boolean'], { kind: 'boolean' }],
  [['3', 'Double', 'Number'], { kind: 'double' }],
  [['4', 'Float'], { kind: 'float' }],
  [['5', 'Int32'], { kind: 'int' }],
  [['7', 'Decimal', 'BigNumber'], { kind: 'decimal' }],
  [['8'], { kind: 'decimal', type: 'INT32' }],
  [['9'], { kind: 'decimal', type: 'INT64' }],
  [['11', 'Date'], { kind: 'date' }],
  [['15', 'Int64', 'Integer'], { kind: 'long' }],
  [['16', 'Int96'], { kind: 'timestamp', type: 'INT96' }],
  [['21', 'UTF8', 'String', 'Internet Address'], { kind: 'string' }],
  [['23', 'TimestampMillis', 'Timestamp'], { kind: 'timestamp' }],
];

const typeLabels = {
  1: 'Binary',
  2: 'Boolean',
  3: 'Double',
  4: 'Float',
  5: 'Int32',
  7: 'Decimal',
  8: 'Decimal in an Int32',
  9: 'Decimal in an Int64',
  11: 'Date',
  15: 'Int64',
  16: 'Int96',
  21: 'UTF8',
  23: 'TimestampMillis',
};

const maxPrecisions: Partial<Record<string, number>> = { INT32: 9, INT64: 18 };

const schema = {
  name: required(asOutput(path('filename', { label: 'Folder/File name', inject: 'FILENAME' }))),
  overwrites: flag('overrideOutput', { label: 'Overwrite existing output file', inject: 'OVERRIDE_OUTPUT' }),
  columns: list(
    'fields/field',
    {
      path: required(text('path', { label: 'Parquet Path', inject: 'FIELD_PATH' })),
      ...columnSettings,
      type: typeSetting(types, {
        label: 'Parquet Type',
        inject: 'FIELD_PARQUET_TYPE',
        about: 'Spoon stores a type as its number.',
        choiceLabels: typeLabels,
      }),
      isNullable: nullableSetting,
    },
    {
      label: 'Fields',
      getFields: columnsFromInput(types),
    },
  ),
  compression: expanded('compression', {
    label: 'Compression',
    inject: 'COMPRESSION',
    about: 'None, Snappy or GZIP.',
    suggestions: ['None', 'Snappy', 'GZIP'],
  }),
  groupMegabytes: integer('rowGroupSize', {
    label: 'Row group size (MB)',
    default: 0,
    inject: 'ROW_GROUP_SIZE',
    about: 'A row group also ends at 32 MB or at 500,000 values, which keeps memory low.',
  }),
  pageKilobytes: integer('dataPageSize', { label: 'Data page size (KB)', default: 0, inject: 'DATA_PAGE_SIZE' }),
  usesDictionary: flag('enableDictionary', { label: 'Dictionary encoding', inject: 'ENABLE_DICTIONARY' }),
  dictionaryKilobytes: integer('dictPageSize', { label: 'Page size (KB)', default: 0, inject: 'DICT_PAGE_SIZE' }),
  extension: asOutput(expanded('extension', { label: 'Extension', inject: 'EXTENSION' })),
  addsDate: flag('dateInFilename', { label: 'Include date in file name', inject: 'INC_DATE_IN_FILENAME' }),
  addsTime: flag('timeInFilename', { label: 'Include time in file name', inject: 'INC_TIME_IN_FILENAME' }),
  timeMask: expanded('dateTimeFormat', { label: 'Date time format', holds: 'date mask', inject: 'DATE_FORMAT' }),
};

type Settings = SettingsOf<typeof schema>;

const columnsOf = ({ columns }: Settings): (OutputColumn & ParquetColumn)[] =>
  columns.map(({ type, ...column }) => {
    const [, stored] = types.find(([names]) => names.includes(type)) ?? types[0];
    return withDefaults({ ...column, ...stored }, maxPrecisions[stored.type ?? ''] ?? DEFAULT_PRECISION);
  });

function codecOf({ compression }: Settings): 'UNCOMPRESSED' | 'SNAPPY' | 'GZIP' {
  const name = compression.toUpperCase();
  if (name === 'SNAPPY' || name === 'GZIP') return name;
  if (name && name !== 'NONE') throw new UnsupportedError(`The compression "${compression}"`);
  return 'UNCOMPRESSED';
}

export default defineStep({
  type: 'ParquetOutput',
  name: 'Parquet output',
  kind: 'sink',
  summary: 'Writes rows to a Parquet file. It needs no Hadoop.',
  differences: [...outputDifferences, 'Data pages have the form of Parquet 2.0, whichever version is chosen.'],
  settings: schema,
  packages,
  flow: fromSettings,
  effects: (settings) => [writesOutput({ ...settings, usesTimeMask: true })],
  keepsLazy: true,
  verify(settings) {
    codecOf(settings);
    const columns = columnsOf(settings);
    verifyColumns(columns);
    const tooPrecise = columns.find(({ type = '', precision }) => precision > (maxPrecisions[type] ?? Infinity));
    if (tooPrecise) throw new Error(`The precision of "${tooPrecise.path}" is too high for ${tooPrecise.type}.`);
  },
  async start({ settings, step }) {
    const { ParquetFile } = await importOptional(packages, () => import('../../formats/parquet/parquet-writer.js'));
    const name = outputName({ ...settings, usesTimeMask: true }, step);
    const sink = await openFile(step, name, settings.overwrites, true);
    const file = new ParquetFile(sink, columnsOf(settings), {
      codec: codecOf(settings),
      usesDictionary: settings.usesDictionary,
      groupSize: Math.max(0, settings.groupMegabytes) * 2 ** 20,
      pageSize: Math.max(0, settings.pageKilobytes) * 2 ** 10,
      dictionarySize: Math.max(0, settings.dictionaryKilobytes) * 2 ** 10,
    });
    step.onClose(async (outcome) => {
      if (outcome === 'failed') return;
      await file.finish();
      await sink.commit();
    });
    return file;
  },
  checkFields({ settings, input }) {
    for (const { name } of settings.columns) input.find(name);
  },
  create({ settings, input, started: file, step }) {
    const add = file.adder(columnsOf(settings).map((column) => columnReader(column, input)));
    return {
      async batch(rows) {
        for (const [index, row] of rows.entries()) {
          step.rowIndex = index;
          add(row);
          step.counters.output++;
          step.put(row);
          if (file.isGroupFull) await file.writeGroup();
        }
      },
    };
  },
});
