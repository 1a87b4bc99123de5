import { defineStep, expanded, flag, list, newField, onlyIf, text, type Setting } from '../../sdk/index.js';
import { textAt } from '../../document/xml.js';
import { fieldValueReader } from '../../formats/json/field-value.js';
import { readingPlan, readItems } from '../../formats/json/items.js';
import { Matches } from '../../formats/json/matches.js';
import { parsePath } from '../../formats/json/path.js';
import type { Json } from '../../formats/json/value.js';
import { markedTextsOf } from '../../formats/texts.js';
import { messageOf } from '../../values/errors.js';
import { Layout } from '../../values/layout.js';
import { isYes, platform } from '../../values/platform.js';
import type { Row, Value } from '../../values/value.js';
import {
  documentEffects,
  documentField,
  documentFields,
  documentFlow,
  documentSettings,
  documentsOf,
  documentValues,
  requireSource,
  textOfDocument,
  withFileName,
  type Document,
} from '../shared/documents/documents.js';
import { readFieldSettings } from '../shared/documents/read-fields.js';
import { injectable, trimmedField, yesOrNo } from '../shared/field-settings.js';
import type { FileText } from '../shared/file-text.js';
import { fileInjectionKeys, fileList } from '../shared/input-files.js';
import { INVALID_BYTES_DIFFERENCE, InvalidBytesError } from '../shared/invalid-bytes.js';
import { withLabels } from '../shared/with-labels.js';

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
  settings: injectable(
    {
      ...withLabels(documentSettings, {
        isInField: 'Source is from a previous step',
        isFileName: 'Use field as file names',
        addsToResult: 'Add filenames to result',
      }),
      sourceField: documentField('valueField', 'Select field'),
      removesSource: flag('removeSourceField', { label: 'Do not pass field downstream' }),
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
        { label: 'Fields' },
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
  create({ settings, input, step }) {
    const { fields, limit, sourceField } = settings;
    const paths = fields.map(({ path }) => path);
    const plan = readingPlan(
      paths.map((path) => parsePath(path, settings.leafIsNull)),
      settings.leafIsNull,
    );
    const keepsNullRows = isYes(settings.includesNulls || platform.property('KETTLE_JSON_INPUT_INCLUDE_NULLS'));
    const matches = new Matches(plan, { ...settings, paths, keepsNullRows });
    const readers = fields.map((each) => fieldValueReader(trimmedField(each)));
    const removed = settings.removesSource ? input.indexOf(sourceField) : -1;
    const previous: Row = fields.map(() => null);

    function reject({ row, file }: Document, error: unknown): void {
      const fileError = withFileName(file, error);
      if (!step.hasErrorHop) throw fileError;
      step.reject(row, { description: messageOf(fileError), code: 'JsonInput001', fields: sourceField });
    }

    /** Returns false once the limit is reached. */
    function put(found: Json[][], document: Document, source?: FileText): boolean {
      const kept = document.row.filter((_, i) => i !== removed);
      const complete = documentValues(settings, document);
      for (let values of found) {
        const row = new Array<Value>(kept.length + readers.length);
        for (let i = 0; i < kept.length; i++) row[i] = kept[i];
        try {
          if (source?.hasInvalid) values = values.map((value, i) => source.validValue(value, kept.length + i));
          for (let i = 0; i < readers.length; i++)
            row[kept.length + i] = readers[i](values[i]) ?? (fields[i].repeats ? previous[i] : null);
        } catch (error) {
          const number = step.counters.input + step.counters.rejected + 1;
          reject(
            document,
            error instanceof InvalidBytesError ? error : new Error(`Row ${number}: ${messageOf(error)}`),
          );
          continue;
        }
        for (let i = 0; i < readers.length; i++) previous[i] = row[kept.length + i];
        step.put(complete(row, ++step.counters.input));
        if (step.counters.input === limit) return false;
      }
      return true;
    }

    async function* batchesOf(document: Document, source?: FileText): AsyncGenerator<Json[][]> {
      matches.reset();
      const texts = source ? markedTextsOf(source) : [document.text || '{}'];
      try {
        // A document that goes down the error hop must give no rows.
        for await (const found of readItems(texts, plan, matches)) if (!step.hasErrorHop) yield found.ready();
        const rest = matches.rest();
        for (let at = 0; at < rest.length; at += step.batchRows) yield rest.slice(at, at + step.batchRows);
      } catch (error) {
        reject(document, error);
      }
    }

    return {
      async run() {
        // Kettle looks for this step's required files only if the previous job entry passed on no result files.
        const ignoresRequired = step.run.previous.files.size > 0;
        for await (const document of documentsOf(settings, step, ignoresRequired)) {
          const source = textOfDocument(document, step);
          for await (const found of batchesOf(document, source)) {
            if (!put(found, document, source)) return;
            if (step.isFull) await step.flush();
          }
        }
      },
    };
  },
});
