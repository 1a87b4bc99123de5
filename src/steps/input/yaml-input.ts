import { defineStep, expanded, list, parallelList } from '../../sdk/index.js';
import { markedTextsOf } from '../../formats/texts.js';
import type { Yaml } from '../../formats/yaml/content.js';
import { fieldValueOf } from '../../formats/yaml/field-value.js';
import { yamlRecords, type YamlRecord } from '../../formats/yaml/records.js';
import { Layout } from '../../values/layout.js';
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
} from '../shared/documents/documents.js';
import { readFieldSettings } from '../shared/documents/read-fields.js';
import { trimmedField } from '../shared/field-settings.js';
import { selectionSettings } from '../shared/input-files.js';
import { INVALID_BYTES_DIFFERENCE } from '../shared/invalid-bytes.js';
import { leading, without } from '../shared/with-labels.js';

/** The value of a key. If the record lacks the key, one of the fields gets the whole record. */
function valueAt({ record, isItem }: YamlRecord, key: string, fieldIndex: number): Yaml | undefined {
  const isMap = record instanceof Map;
  const member = isMap ? record.get(key) : undefined;
  if (member !== undefined) return member;

  const takesRecord = isMap && !isItem ? key === '' : fieldIndex === 0;
  return takesRecord ? record : undefined;
}

export default defineStep({
  type: 'YamlInput',
  name: 'YAML input',
  kind: 'source',
  summary: 'Reads rows from YAML files or fields: one for each document, or for each item of a list.',
  differences: [
    INVALID_BYTES_DIFFERENCE,
    'In a list of maps, a field gets the value of the key that it names, however long the list is.',
    'Documents and the items of a list are streamed, so rows may come out before a later error fails the step.',
  ],
  settings: leading(
    {
      ...without(documentSettings, 'isUrl', 'additional'),
      files: parallelList('file', without(selectionSettings, 'exclusion'), { label: 'Selected files' }),
      sourceField: documentField('YamlField', 'get source from a field'),
      fields: list(
        'fields/field',
        { ...without(readFieldSettings, 'repeats'), path: expanded('path', { label: 'Key' }) },
        { label: 'Fields', getFields: { from: 'YAML', name: 'name', type: 'type', path: 'path' } },
      ),
    },
    ['files', 'isInField', 'sourceField'],
  ),
  flow: documentFlow,
  effects: documentEffects,
  check({ settings }) {
    requireSource(settings);
  },
  layout: ({ settings, input }) =>
    (settings.isInField ? input : Layout.empty).add(...settings.fields.map(trimmedField), ...documentFields(settings)),
  create: ({ settings, step }) => ({
    async run() {
      const fields = settings.fields.map((each) => ({ path: each.path, field: trimmedField(each) }));
      for await (const document of documentsOf(settings, step)) {
        const complete = documentValues(settings, document);
        try {
          const source = textOfDocument(document, step);
          for await (const records of yamlRecords(source ? markedTextsOf(source) : [document.text ?? '']))
            for (const record of records) {
              const values = fields.map(({ path, field }, i) => {
                const value = valueAt(record, path, i);
                return fieldValueOf(source ? source.validValue(value, document.row.length + i) : value, field);
              });
              step.put(complete([...document.row, ...values], ++step.counters.output));
              if (step.counters.output === settings.limit) return;
              if (step.isFull) await step.flush();
            }
        } catch (error) {
          throw withFileName(document.file, error);
        }
      }
    },
  }),
});
