import { outputPropertyNames, Stylesheet, xsltDifferences } from '../../languages/xslt/stylesheet.js';
import {
  defineStep,
  expanded,
  expandedField,
  fieldName,
  flag,
  list,
  newField,
  onlyIf,
  path,
  readsFile,
  rowForRow,
  usedIf,
} from '../../sdk/index.js';
import { messageOf } from '../../values/errors.js';
import { field, type Field } from '../../values/field.js';
import { isNumericType, ValueError, type Row } from '../../values/value.js';
import { fetchingFiles } from '../../io/file-system/fetching.js';

const MAX_CACHED_STYLESHEETS = 100;

function parameterType({ type }: Field): 'Number' | 'Boolean' | 'String' {
  if (isNumericType(type)) return 'Number';
  return type === 'Boolean' ? type : 'String';
}

export default defineStep({
  type: 'XSLT',
  name: 'XSL transformation',
  kind: 'transform',
  summary: 'Transforms the XML in a field with an XSLT 1.0 stylesheet.',
  differences: xsltDifferences,
  settings: {
    xmlField: fieldName('fieldname', { label: 'XML Field name' }),
    resultField: newField('resultfieldname', { label: 'Result Fieldname', expands: true }),
    file: usedIf(
      ({ stylesheetField }: { stylesheetField?: unknown }) => stylesheetField === undefined,
      path('xslfilename', { label: 'XSL Filename', decidesSupport: true }),
    ),
    stylesheetField: onlyIf(
      flag('xslfilefielduse', { label: 'XSL source defined in a field' }),
      fieldName('xslfilefield', { label: 'XSL Filename field' }),
    ),
    isFileName: usedIf(
      ({ stylesheetField }: { stylesheetField?: unknown }) => stylesheetField !== undefined,
      flag('xslfieldisafile', {
        label: 'XSL field is a filename',
        default: true,
        about: 'When off, the field holds the stylesheet itself.',
      }),
    ),
    parameters: list(
      'parameters/parameter',
      { name: expanded('name', { label: 'Parameter name' }), field: expandedField('field', { label: 'Stream Field' }) },
      { label: 'Parameters', getFields: { from: 'input', name: ['name', 'field'] } },
    ),
    properties: list(
      'outputproperties/outputproperty',
      {
        name: expanded('name', {
          label: 'Property name',
          suggestions: outputPropertyNames,
        }),
        value: expanded('value', { label: 'Property value' }),
      },
      { label: 'Output properties' },
    ),
  },
  flow: rowForRow,
  // A stylesheet that comes as text may still import files.
  effects: ({ file, stylesheetField }) => [readsFile(stylesheetField === undefined ? file : undefined)],
  errorCode: 'XSLT01',
  errorField: ({ resultField }) => resultField,
  check({ settings: { file, stylesheetField }, cannotVerify, fileAt }) {
    if (stylesheetField !== undefined) cannotVerify(`The stylesheet that the field "${stylesheetField}" gives`);
    else if (fileAt(file, 'stylesheet')) new Stylesheet({ file }, []).checkSupported();
  },
  keepsLazy: true,
  layout: ({ settings, input }) => input.add(field(settings.resultField, 'String')),
  create({
    settings: { xmlField, resultField, stylesheetField, file, isFileName, parameters, properties },
    input,
    step,
  }) {
    const xmlOf = input.find(xmlField).readerAs('String');
    const sourceOf = stylesheetField === undefined ? () => file : input.find(stylesheetField).readerAs('String');
    const readers = parameters.map((parameter) => {
      const column = input.find(parameter.field);
      const read = column.readerAs(parameterType(column.field));
      return (row: Row) => ({ name: parameter.name, value: read(row) ?? '' });
    });

    const loaded = new Map<string, Stylesheet>();
    function transform(row: Row): string {
      const source = sourceOf(row) ?? '';
      if (loaded.size > MAX_CACHED_STYLESHEETS) loaded.clear();
      const stylesheet =
        loaded.get(source) ??
        new Stylesheet(isFileName || stylesheetField === undefined ? { file: source } : { text: source }, properties);
      loaded.set(source, stylesheet);
      return stylesheet.transform(
        xmlOf(row) ?? '',
        readers.map((read) => read(row)),
      );
    }

    return {
      async slowRow(row) {
        try {
          row.push(await fetchingFiles(step.files, () => transform(row)));
        } catch (error) {
          throw step.hasErrorHop ? new ValueError(messageOf(error), resultField) : error;
        }
        return row;
      },
    };
  },
});
