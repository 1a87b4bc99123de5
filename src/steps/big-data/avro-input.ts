import { choice, defineStep, expanded, flag, list, path, text, usedIf, type SettingsOf } from '../../sdk/index.js';
import { avroInput, type AvroReading } from '../shared/big-data/avro-input.js';
import { inputFieldSettings } from '../shared/big-data/input-fields.js';

const IN_FIELD = '1';
const encodings = { 0: 'container', 1: 'json', 2: 'binary', 3: 'container' } as const;

const schema = {
  format: choice('sourceFormat', ['0', '1', '2', '3'], {
    label: 'Format',
    inject: 'DATA_FORMAT',
    about: '0 is an Avro file, 1 a JSON datum, 2 a binary datum, and 3 an Avro file with an alternate schema.',
    choiceLabels: { 0: 'Avro file', 1: 'JSON datum', 2: 'Binary datum', 3: 'Avro file with another schema' },
  }),
  dataIn: choice('dataLocationType', ['0', IN_FIELD], {
    label: 'Source',
    inject: 'DATA_LOCATION_TYPE',
    about: '0 is a file, and 1 a field.',
    choiceLabels: { 0: 'File', 1: 'Field' },
  }),
  data: path('dataLocation', { label: 'Folder/File name, or field name', inject: 'DATA_LOCATION' }),
  olderData: usedIf(
    ({ data }: { data: string }) => !data,
    path('fileName', { label: 'Folder/File name (old files)', isLegacy: true }),
  ),
  schemaIn: choice('schemaLocationType', ['0', IN_FIELD], {
    label: 'Schema source',
    inject: 'SCHEMA_LOCATION_TYPE',
    about: '0 is a file, and 1 a field that holds the schema.',
    choiceLabels: { 0: 'File', 1: 'Field' },
  }),
  schema: path('schemaLocation', { label: 'Schema file name, or field name', inject: 'SCHEMA_LOCATION' }),
  fields: list(
    'fields/field',
    {
      ...inputFieldSettings,
      indexes: text('indexed_vals', {
        label: 'Indexed values',
        about: 'It replaces the 0 of a path that ends in [0].',
      }),
    },
    { label: 'Avro fields', getFields: { from: 'Avro', name: 'name', type: 'type', path: 'path' } },
  ),
  lookups: list(
    'lookupFields/lookupField',
    {
      field: text('fieldName', { label: 'Name', inject: 'LOOKUP_FIELD_NAME', names: 'field' }),
      variable: text('variableName', { label: 'Variable', inject: 'LOOKUP_VARIABLE_NAME' }),
      ifNull: expanded('defaultValue', { label: 'Default value', inject: 'LOOKUP_DEFAULT_VALUE' }),
    },
    {
      label: 'Lookup fields',
      about: 'Input fields whose values can be used as variables in the paths.',
      getFields: { from: 'input', name: ['fieldName', 'variableName'] },
    },
  ),
  passesInputOn: flag('passing_through_fields', {
    label: 'Pass through fields from previous step',
    inject: 'PASS_THROUGH_FIELDS',
  }),
  allowsMissing: flag('allowNullForMissingFields', {
    label: 'Allow null values for missing paths or fields',
    inject: 'ALLOW_NULL_FOR_MISSING_FIELDS',
  }),
};

function readingOf(settings: SettingsOf<typeof schema>): AvroReading {
  const data = settings.data || settings.olderData;
  const hasSchemaField = settings.schemaIn === IN_FIELD;
  return {
    ...settings,
    file: data,
    dataField: settings.dataIn === IN_FIELD ? data : undefined,
    encoding: encodings[settings.format],
    schemaFile: hasSchemaField ? '' : settings.schema,
    schemaField: hasSchemaField ? settings.schema : undefined,
    isSchemaName: false,
    fields: settings.fields.map(({ indexes, ...field }) => ({
      ...field,
      path: indexes ? field.path.replace(/\[0]$/, () => `[${indexes}]`) : field.path,
    })),
    isOlder: false,
  };
}

export default defineStep({
  type: 'AvroInputNew',
  name: 'Avro input',
  kind: 'source',
  summary:
    'Reads Avro records from a file, a folder or a field, and takes values from them by path. It needs no Hadoop.',
  settings: schema,
  ...avroInput(readingOf),
});
