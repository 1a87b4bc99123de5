import {
  defineStep,
  expanded,
  expandedField,
  flag,
  list,
  newField,
  onlyIf,
  path,
  text,
  valueType,
  type SettingsOf,
} from '../../sdk/index.js';
import { avroInput, type AvroReading } from '../shared/big-data/avro-input.js';

const schema = {
  file: path('avro_filename', { label: 'Avro file' }),
  dataField: onlyIf(
    flag('avro_in_field', { label: 'Avro source is in a field' }),
    expandedField('avro_field_name', { label: 'Avro field to decode from' }),
  ),
  isJson: flag('json_encoded', { label: 'Json encoded' }),
  schemaFile: path('schema_filename', { label: 'Schema file' }),
  schemaField: onlyIf(
    flag('schema_in_field', { label: 'Schema is defined in a field' }),
    expanded('schema_field_name', { label: 'Field containing schema', names: 'field' }),
  ),
  isSchemaName: flag('schema_in_field_is_path', { label: 'Schema in field is a path' }),
  allowsMissing: flag('ignore_missing_fields', { label: 'Do not complain about fields not present in the schema' }),
  fields: list(
    'avro_fields/avro_field',
    {
      name: newField('field_name', { label: 'Name' }),
      path: text('field_path', { label: 'Path' }),
      type: valueType('field_type', { label: 'Type' }),
    },
    { label: 'Avro fields', getFields: { from: 'Avro', name: 'field_name', type: 'field_type', path: 'field_path' } },
  ),
  lookups: list(
    'lookup_fields/lookup_field',
    {
      field: expanded('lookup_field_name', { label: 'Name', names: 'field' }),
      variable: text('variable_name', { label: 'Variable' }),
      ifNull: expanded('default_value', { label: 'Default value' }),
    },
    {
      label: 'Lookup fields',
      about: 'Input fields whose values can be used as variables in the paths.',
      getFields: { from: 'input', name: ['lookup_field_name', 'variable_name'] },
    },
  ),
};

function readingOf(settings: SettingsOf<typeof schema>): AvroReading {
  const isInField = settings.dataField !== undefined;
  const binary = isInField ? 'binary' : 'any';
  const schemaField = isInField ? settings.schemaField : undefined;
  return {
    ...settings,
    encoding: settings.isJson ? 'json' : binary,
    schemaField,
    isSchemaName: schemaField !== undefined && settings.isSchemaName,
    passesInputOn: true,
    isOlder: true,
  };
}

export default defineStep({
  type: 'AvroInput',
  name: 'Avro input (deprecated)',
  kind: 'source',
  summary: 'Reads Avro records from a file or a field, and takes values from them by path.',
  settings: schema,
  ...avroInput(readingOf),
});
