import { Document, isCollection, visit } from 'yaml';
import { defineStep, expanded, list } from '../../sdk/index.js';
import type { Field } from '../../values/field.js';
import { javaDoubleText } from '../../values/digits.js';
import { dateFormatter, javaDateMask } from '../../values/date-format.js';
import { fromJson } from '../../values/json.js';
import { Layout } from '../../values/layout.js';
import { trim } from '../../values/text.js';
import { isDateType, type Value } from '../../values/value.js';
import { requireNamedFile } from '../shared/input-files.js';
import { INVALID_BYTES_DIFFERENCE } from '../shared/invalid-bytes.js';
import {
  documentEffects,
  documentField,
  documentFields,
  documentFlow,
  documentSettings,
  documentsOf,
  documentValues,
  faultIn,
  textOfDocument,
} from '../shared/documents/documents.js';
import { readField, readFieldSettings } from '../shared/documents/read-fields.js';
import { markedTextsOf } from '../../formats/texts.js';
import type { Yaml } from '../../formats/yaml/content.js';
import { yamlRecords } from '../../formats/yaml/records.js';

/** As Kettle's library writes a list: what holds only scalars goes on one line. */
function listText(items: Yaml[]): string {
  const document = new Document(items, { compat: 'yaml-1.1' });
  visit(document, {
    Collection(_, node) {
      node.flow = node.items.every((item) => !isCollection(item) && !isCollection((item as { value?: unknown }).value));
    },
    Scalar(_, node) {
      if (typeof node.value === 'number') node.minFractionDigits = 1;
    },
  });
  return document.toString({ flowCollectionPadding: false, indentSeq: false, directives: false, lineWidth: 0 });
}

function textOf(value: Yaml): string {
  if (value instanceof Map) return `{${[...value].map(([key, item]) => `${textOf(key)}:  ${textOf(item)}`).join()}}`;
  if (Array.isArray(value)) return `[${value.map(textOf).join(', ')}]`;
  if (value instanceof Date) return dateFormatter(javaDateMask())(value.getTime());
  return typeof value === 'number' ? javaDoubleText(value) : String(value);
}

function valueOf(value: Yaml | undefined, field: Field): Value {
  if (value === null || value === undefined) return null;
  if (value instanceof Uint8Array && field.type === 'Binary') return value;
  if (value instanceof Date && isDateType(field.type)) return value.getTime();
  const text = Array.isArray(value) ? listText(value) : textOf(value);
  return field.type === 'String' ? trim(text, field.trim) : fromJson(text, field.type);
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
  settings: {
    ...documentSettings,
    sourceField: documentField('YamlField', 'get source from a field'),
    fields: list(
      'fields/field',
      { ...readFieldSettings, path: expanded('path', { label: 'Key' }) },
      { label: 'Fields' },
    ),
  },
  flow: documentFlow,
  effects: (settings) => documentEffects({ ...settings, isUrl: false }),
  pureUpTo: 'create',
  check({ settings }) {
    if (!settings.isInField && !settings.allowsNoFiles) requireNamedFile(settings.files);
  },
  layout: ({ settings, input }) =>
    (settings.isInField ? input : Layout.empty).add(...settings.fields.map(readField), ...documentFields(settings)),
  create: ({ settings, step }) => ({
    async run() {
      const fields = settings.fields.map((each) => ({ path: each.path, field: readField(each) }));
      for await (const document of documentsOf({ ...settings, isUrl: false }, step)) {
        const complete = documentValues(settings, document);
        try {
          const source = textOfDocument(document, step);
          for await (const records of yamlRecords(source ? markedTextsOf(source) : [document.text ?? '']))
            for (const { record, isItem } of records) {
              const values = fields.map(({ path, field }, i) => {
                const member = record instanceof Map ? record.get(path) : undefined;
                const value =
                  member === undefined && (isItem || !(record instanceof Map) ? !i : !path) ? record : member;
                return valueOf(source ? source.validValue(value, document.row.length + i) : value, field);
              });
              step.put(complete([...document.row, ...values], ++step.counters.output));
              if (step.counters.output === settings.limit) return;
              if (step.isFull) await step.flush();
            }
        } catch (error) {
          throw faultIn(document.file, error);
        }
      }
    },
  }),
});
