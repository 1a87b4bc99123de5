import {
  choice,
  defineStep,
  expanded,
  fieldName,
  flag,
  newField,
  onlyIf,
  path,
  readsFile,
  required,
  rowForRow,
  usedIf,
} from '../../sdk/index.js';
import { withXml } from '../../formats/xml/document.js';
import { namedSchema, Schemas } from '../../formats/xml/schemas.js';
import { folderOf, readWhole } from '../../io/file-system/input-file.js';
import { fetchingFiles } from '../../io/file-system/fetching.js';
import { messageOf } from '../../values/errors.js';
import { field } from '../../values/field.js';
import { textField } from '../shared/file-fields.js';
import { existingFile } from '../shared/file-names.js';

export default defineStep({
  type: 'XSDValidator',
  name: 'XSD validator',
  kind: 'transform',
  summary: 'Tells whether the XML in a field or file is valid against an XML schema.',
  differences: [
    'The validation messages come from libxml2, so their wording differs.',
    'External entities and schemas that a document or schema names on another server are never read, even with `allowExternalEntities`.',
  ],
  settings: {
    xmlField: required(fieldName('xmlstream', { label: 'XML field' })),
    isFileName: flag('xmlsourcefile', { label: 'XML source is a file' }),
    schemaFrom: choice('xsdsource', ['filename', 'fieldname', 'noneed'], {
      label: 'XSD Source',
      about: 'With `noneed`, the schema is the one that the XML itself names.',
      choiceLabels: { filename: 'A file', fieldname: 'A file named in a field', noneed: 'Named in the XML' },
    }),
    schemaFile: usedIf(
      ({ schemaFrom }: { schemaFrom: string }) => schemaFrom === 'filename',
      required(path('xdsfilename', { label: 'XSD Filename' })),
    ),
    schemaField: usedIf(
      ({ schemaFrom }: { schemaFrom: string }) => schemaFrom === 'fieldname',
      required(fieldName('xsddefinedfield', { label: 'XSD filename field' })),
    ),
    allowsDoctype: flag('allowExternalEntities', {
      label: 'Enable external entity for XSD validation',
      about: 'When off, a document with a DOCTYPE is invalid.',
    }),
    resultField: newField('resultfieldname', { label: 'Result Fieldname', expands: true }),
    givesText: flag('outputstringfield', {
      label: 'Output String Field',
      about: 'The result is one of the two texts below, not a Boolean.',
    }),
    ifValid: usedIf(
      ({ givesText }: { givesText: boolean }) => givesText,
      expanded('ifxmlvalid', { label: 'Value when XML is valid' }),
    ),
    ifInvalid: usedIf(
      ({ givesText }: { givesText: boolean }) => givesText,
      expanded('ifxmlunvalid', { label: 'Value when XML is invalid' }),
    ),
    messageField: onlyIf(
      flag('addvalidationmsg', { label: 'Add validation msg in output' }),
      newField('validationmsgfield', { label: 'Validation msg field', expands: true }),
    ),
  },
  flow: rowForRow,
  effects: ({ isFileName, schemaFrom, schemaFile }) => [
    ...(isFileName ? [readsFile()] : []),
    readsFile(schemaFrom === 'filename' ? schemaFile : undefined),
  ],
  errorCode: 'XSD001',
  keepsLazy: true,
  layout: ({ settings, input }) =>
    input.add(
      field(settings.resultField, settings.givesText ? 'String' : 'Boolean'),
      ...textField(settings.messageField),
    ),
  async prepare({ settings, step }) {
    if (settings.schemaFrom === 'filename') await existingFile(step.files, settings.schemaFile);
  },
  create({ settings, input, step }) {
    const { schemaFrom, schemaFile } = settings;
    const xmlOf = input.find(settings.xmlField).readerAs('String');
    const schemaOf =
      schemaFrom === 'fieldname' ? input.find(settings.schemaField).readerAs('String') : () => schemaFile;
    const schemas = new Schemas();
    step.onClose(() => schemas.dispose());
    return {
      async slowRow(row) {
        const value = xmlOf(row) ?? '';
        const file = settings.isFileName ? await existingFile(step.files, value) : undefined;
        const source = file ? await readWhole(file) : value;
        let problem: string | null = null;
        const validate = (): void =>
          withXml(source, {}, (document) => {
            if (document.dtd && !settings.allowsDoctype) throw new Error('A DOCTYPE is not allowed.');
            schemas.validate(
              document,
              schemaFrom === 'noneed' ? namedSchema(document, file && folderOf(file)) : (schemaOf(row) ?? ''),
            );
          });
        try {
          // A document must not decide which servers are reached.
          if (schemaFrom === 'noneed') validate();
          else await fetchingFiles(step.files, validate);
        } catch (error) {
          problem = messageOf(error);
        }

        const isValid = problem === null;
        if (settings.givesText) row.push(isValid ? settings.ifValid : settings.ifInvalid);
        else row.push(isValid);
        if (settings.messageField) row.push(problem);
        return row;
      },
    };
  },
});
