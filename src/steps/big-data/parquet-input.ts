import { defineStep, flag, list, parallelList, labelled, path, readsFile, text } from '../../sdk/index.js';
import { importOptional } from '../../io/optional-packages.js';
import { Layout } from '../../values/layout.js';
import {
  dataFiles,
  fromFile,
  inputDifferences,
  inputField,
  inputFieldSettings,
} from '../shared/big-data/input-fields.js';
import { readerFlow, requireNamedFile } from '../shared/input-files.js';

const packages = ['hyparquet'];

export default defineStep({
  type: 'ParquetInput',
  name: 'Parquet input',
  kind: 'source',
  summary: 'Reads the plain columns of Parquet files, or of all the files under a folder. It needs no Hadoop.',
  differences: [
    ...inputDifferences,
    'A decimal keeps all its digits and its scale, and an unsigned number its sign. Kettle passes a short decimal through a double.',
  ],
  settings: {
    files: labelled(
      'Files',
      parallelList('file', { name: path('name', { label: 'Folder/File name', inject: 'FILENAME' }) }),
    ),
    ignoresEmptyFolder: flag('ignore_empty_folder', { label: 'Ignore empty folder', inject: 'IGNORE_EMPTY_FOLDER' }),
    fields: list(
      'fields/field',
      {
        ...inputFieldSettings,
        parquetType: text('parquet_type', {
          label: 'Parquet type',
          inject: 'PARQUET_TYPE',
          about: 'It says whether a whole number is a date or a time. For all else, the type in the file counts.',
        }),
      },
      { label: 'Fields', getFields: { from: 'Parquet', name: 'name', type: 'type', path: 'path' } },
    ),
  },
  packages,
  flow: ({ fields }) => readerFlow(fields, undefined),
  effects: ({ files }) => files.map(({ name }) => readsFile(name)),
  check: ({ settings }) => requireNamedFile(settings.files),
  layout: ({ settings }) => Layout.empty.add(...settings.fields.map(inputField)),
  create: ({ settings, output, step }) => ({
    async run() {
      step.input.discard();
      requireNamedFile(settings.files);
      if (!settings.fields.length) throw new Error('No field is listed.');
      const { parquetBatches } = await importOptional(
        packages,
        () => import('../../formats/parquet/parquet-reader.js'),
      );
      const fields = settings.fields.map(({ path: column, parquetType }, i) => {
        const field = output.fields[i];
        return { path: column, parquetType, field, isKept: step.isFieldKept(field.name) };
      });
      for (const { name } of settings.files) {
        const files = await dataFiles(step, name);
        if (!files.length && !settings.ignoresEmptyFolder) throw new Error(`The folder ${name} has no Parquet file.`);
        for (const file of files)
          for await (const rows of fromFile(file, parquetBatches(file, fields, step.batchRows), step))
            await step.send(rows);
      }
    },
  }),
});
