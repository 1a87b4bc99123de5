import { defineStep, expanded, list, readsFile, required, secret, type SettingsOf } from '../../sdk/index.js';
import { packagesOfFile } from '../../io/file-system/scheme-packages.js';
import { injectable, newFieldSettings, trimSetting } from '../shared/field-settings.js';
import { fieldTags } from '../shared/get-fields.js';
import { filesWithKeys, KEY_ABOUT, objectUrl } from '../shared/s3-keys.js';
import {
  csvDecoder,
  csvFlow,
  csvLayout,
  csvSettings,
  findFileField,
  requireFileName,
  type CsvSettings,
  type CsvSource,
  type NamedFile,
} from '../shared/text/csv-file.js';
import { readCsvFiles } from '../shared/text/csv-reader.js';
import { delimitedDifferences } from '../shared/text/delimited-input.js';

const { fileField, includesFileName, rowNumberField, separator, enclosure, hasHeader, isLazy, isParallel } =
  csvSettings;

const schema = {
  accessKey: secret('aws_access_key', { label: 'S3 Access key', inject: 'AWS_ACCESS_KEY', about: KEY_ABOUT }),
  secretKey: secret('aws_secret_key', { label: 'S3 Secret key', inject: 'AWS_SECRET_KEY' }),
  bucket: required(expanded('bucket', { label: 'S3 Bucket', inject: 'BUCKET' })),
  file: expanded('filename', { label: 'Filename', inject: 'FILENAME', about: 'The key of the object in the bucket.' }),
  ...injectable(
    { fileField, includesFileName, rowNumberField, separator, enclosure, hasHeader, isLazy, isParallel },
    {
      rowNumberField: 'ROW_NUMBER_FIELD',
      separator: 'SEPARATOR',
      isLazy: 'LAZY_CONVERSION_ACTIVE',
      isParallel: 'RUNNING_IN_PARALLEL',
    },
  ),
  fields: list(
    'fields/field',
    injectable(
      { ...newFieldSettings, trim: trimSetting },
      {
        name: 'INPUT_NAME',
        type: 'INPUT_TYPE',
        mask: 'INPUT_FORMAT',
        currency: 'INPUT_CURRENCY',
        decimal: 'INPUT_DECIMAL',
        grouping: 'INPUT_GROUP',
        length: 'INPUT_LENGTH',
        precision: 'INPUT_PRECISION',
        trim: 'INPUT_TRIM_TYPE',
      },
    ),
    { label: 'Fields', getFields: { from: 'S3 file', ...fieldTags, trim: 'trim_type' } },
  ),
};

type Settings = SettingsOf<typeof schema>;

const asCsv = (settings: Settings): CsvSettings => ({ ...settings, encoding: '', addsToResult: false });

export default defineStep<typeof schema, undefined, undefined, never, CsvSource>({
  type: 'S3CSVINPUT',
  name: 'S3 CSV input',
  kind: 'source',
  traits: ['has independent copies'],
  summary: 'Reads a delimited text file from an S3 bucket. Fields are matched by position.',
  differences: [
    'A header without the delimiter fails the step if several fields are declared, and so does an enclosure that is never closed.',
    ...delimitedDifferences,
    'Columns beyond the declared fields are left out. Kettle makes another row of them.',
    'Parallel copies read every record once, whatever its length, and skip a first line only if it is a header.',
  ],
  settings: schema,
  packages: ({ bucket, file }) => packagesOfFile(objectUrl(bucket, file)),
  flow: (settings) => csvFlow(asCsv(settings)),
  effects: ({ bucket, file }) => [readsFile(objectUrl(bucket, file))],
  checkFields: (context) => findFileField({ ...context, settings: asCsv(context.settings) }),
  start: ({ settings, step }) => requireFileName({ settings: asCsv(settings), step }),
  layout: ({ settings }) => csvLayout({ settings: asCsv(settings) }),
  decoder: (context) => csvDecoder({ ...context, settings: asCsv(context.settings) }),
  create({ settings, step }) {
    const files = filesWithKeys(settings, step);
    async function namedFiles(): Promise<NamedFile[]> {
      const keys = step.input.isConnected ? [] : [settings.file];
      for await (const rows of step.input) {
        const keyOf = step.input.layout.find(step.variables.expand(settings.fileField)).readerAs('String');
        keys.push(...rows.map((row) => keyOf(row) ?? ''));
      }
      const named: NamedFile[] = [];
      for (const name of keys) named.push({ name, file: await files.find(objectUrl(settings.bucket, name)) });
      return named;
    }
    return { run: () => readCsvFiles(asCsv(settings), step, namedFiles, { joinsLines: false, matchesHeader: false }) };
  },
});
