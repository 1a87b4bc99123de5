import {
  defineStep,
  expanded,
  flag,
  list,
  newField,
  onlyIf,
  text,
  usedIf,
  type RowHandler,
  type Setting,
} from '../../sdk/index.js';
import { textAt } from '../../document/xml.js';
import { parsePath } from '../../formats/json/path.js';
import { markedTextsOf } from '../../formats/texts.js';
import { Layout } from '../../values/layout.js';
import { platform } from '../../values/platform.js';
import {
  documentEffects,
  documentField,
  documentFields,
  documentFlow,
  documentSettings,
  documentsOf,
  holdsText,
  requireSource,
  sourceRows,
  textOfDocument,
} from '../shared/documents/documents.js';
import { JsonRows } from '../shared/documents/json-rows.js';
import { readFieldSettings } from '../shared/documents/read-fields.js';
import { injectable, trimmedField, yesAndNo, yesOrNo } from '../shared/field-settings.js';
import type { FileText } from '../shared/file-text.js';
import { fieldTags } from '../shared/get-fields.js';
import { fileInjectionKeys, fileList } from '../shared/input-files.js';
import { INVALID_BYTES_DIFFERENCE } from '../shared/invalid-bytes.js';
import { leading, withLabels } from '../shared/with-labels.js';

/** In other settings, `$[41]` is the code of a character. In a path it is an index, unless the legacy mode is on. */
const pathSetting: Setting<string> = {
  ...expanded('path', { label: 'Path', decidesSupport: true, about: 'A JSONPath, such as `$.items[*].name`.' }),
  read: (node, { variables }) =>
    platform.isOn('KETTLE_COMPATIBILITY_JSON_INPUT_LEGACY_MODE')
      ? variables.expand(textAt(node, 'path')).trim()
      : textAt(node, 'path')
          .split('$[')
          .map((part) => variables.expand(part))
          .join('$['),
};

export default defineStep({
  type: 'JsonInput',
  name: 'JSON input',
  kind: 'source',
  summary: 'Reads rows from JSON files or fields, with a JSONPath for each field.',
  differences: [
    INVALID_BYTES_DIFFERENCE,
    'An empty file that is ignored gives no row.',
    'A second document, a missing comma and text that is not JSON at all are errors. Kettle silently finds no values in them.',
    'A backslash that starts no escape is kept, with the character after it. Kettle drops both.',
    "A JSON number is read as it is written, whatever the field's decimal symbol.",
    'A number that is too large for an Integer field is an error, where Kettle gives the largest Integer.',
    'A long list is streamed, so without an error hop rows may come out before a later error fails the step.',
  ],
  settings: leading(
    injectable(
      {
        ...withLabels(documentSettings, {
          isInField: 'Source is from a previous step',
          isFileName: 'Use field as file names',
          addsToResult: 'Add filenames to result',
        }),
        sourceField: documentField('valueField', 'Select field'),
        removesSource: usedIf(
          ({ isInField }: { isInField: boolean }) => isInField,
          flag('removeSourceField', { label: 'Do not pass field downstream' }),
        ),
        ignoresMissing: flag('ignoreMissingPath', {
          label: 'Ignore missing path',
          about: 'When off, a path that finds no value in a document is an error.',
        }),
        leafIsNull: flag('defaultPathLeafToNull', {
          label: 'Default path leaf to null',
          default: true,
          about: 'An object that lacks the last key of a path gives a null.',
        }),
        includesNulls: text('includeNulls', {
          label: 'Include null values',
          expects: yesOrNo,
          about: 'Keeps the rows in which every path finds null.',
          ...yesAndNo,
        }),
        fields: list(
          'fields/field',
          injectable(
            { ...readFieldSettings, path: pathSetting },
            {
              name: 'FIELD_NAME',
              path: 'FIELD_PATH',
              type: 'FIELD_TYPE',
              mask: 'FIELD_FORMAT',
              length: 'FIELD_LENGTH',
              precision: 'FIELD_PRECISION',
              currency: 'FIELD_CURRENCY',
              decimal: 'FIELD_DECIMAL',
              grouping: 'FIELD_GROUP',
              trim: 'FIELD_TRIM_TYPE',
              repeats: 'FIELD_REPEAT',
            },
          ),
          { label: 'Fields', getFields: { from: 'JSON', ...fieldTags, path: 'path' } },
        ),
        files: fileList(fileInjectionKeys),
        fileNameField: onlyIf(
          flag('include', { label: 'Include filename in output', inject: 'FILE_NAME_OUTPUT' }),
          newField('include_field', { label: 'Filename fieldname', expands: true, inject: 'FILE_NAME_FIELDNAME' }),
        ),
        rowNumberField: onlyIf(
          flag('rownum', { label: 'Rownum in output', inject: 'ROW_NUMBER_OUTPUT' }),
          newField('rownum_field', { label: 'Rownum fieldname', expands: true, inject: 'ROW_NUMBER_FIELDNAME' }),
        ),
      },
      {
        limit: 'ROW_LIMIT',
        sourceField: 'SOURCE_FIELD_NAME',
        isInField: 'SOURCE_IN_FIELD',
        isFileName: 'SOURCE_FIELD_IS_FILENAME',
        addsToResult: 'ADD_RESULT_FILE',
        skipsEmpty: 'IGNORE_EMPTY_FILE',
        allowsNoFiles: 'DO_NOT_FAIL_IF_NO_FILE',
        ignoresMissing: 'IGNORE_MISSING_PATH',
        isUrl: 'READ_SOURCE_AS_URL',
        removesSource: 'REMOVE_SOURCE_FIELDS',
      },
    ),
    [
      'files',
      'isInField',
      'sourceField',
      'isFileName',
      'isUrl',
      'removesSource',
      'ignoresMissing',
      'leafIsNull',
      'includesNulls',
    ],
  ),
  flow: (settings) => ({
    ...documentFlow(settings),
    drops: settings.isInField && settings.removesSource ? [settings.sourceField] : [],
  }),
  effects: documentEffects,
  verify({ fields }) {
    for (const { path } of fields) if (!/\$\{|%%/.test(path)) parsePath(path);
  },
  check({ settings, dependsOn }) {
    dependsOn(...settings.fields.map(({ path }) => path));
    requireSource(settings);
  },
  layout({ settings, input }) {
    let kept = Layout.empty;
    if (settings.isInField) kept = settings.removesSource ? input.without(settings.sourceField) : input;
    return kept.add(...settings.fields.map(trimmedField), ...documentFields(settings));
  },
  keepsLazy: true,
  stateless({ settings, input, step }) {
    // The messages of rejected rows have the row's number.
    if (!holdsText(settings) || settings.limit > 0 || settings.rowNumberField || step.hasErrorHop) return undefined;
    const rows = new JsonRows(settings, settings.fields.map(trimmedField), input, step);
    const textOf = input.find(settings.sourceField).readerAs('String');
    const handle: RowHandler = (row) => void rows.putText(textOf(row) ?? '', { row });
    if (settings.fields.some(({ repeats }) => repeats)) handle.lastValues = rows.previous;
    return handle;
  },
  create({ settings, input, step }) {
    const rows = new JsonRows(settings, settings.fields.map(trimmedField), input, step);

    async function readTexts(): Promise<void> {
      for await (const batch of sourceRows(settings, step)) {
        const textOf = input.find(settings.sourceField).readerAs('String');
        for (const row of batch) {
          if (!rows.putText(textOf(row) ?? '', { row })) return;
          if (step.isFull) await step.flush();
        }
      }
    }

    async function readFiles(): Promise<void> {
      // Kettle looks for this step's required files only if the previous job entry passed on no result files.
      const ignoresRequired = step.run.previous.files.size > 0;
      for await (const document of documentsOf(settings, step, ignoresRequired)) {
        const source = textOfDocument(document, step) as FileText;
        for await (const found of rows.batchesOf(markedTextsOf(source), document, step.batchRows)) {
          if (!rows.put(found, document, source)) return;
          if (step.isFull) await step.flush();
        }
      }
    }

    return { run: holdsText(settings) ? readTexts : readFiles };
  },
});
