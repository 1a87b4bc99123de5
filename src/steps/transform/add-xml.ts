import { defineStep, flag, list, newField, rowForRow, text } from '../../sdk/index.js';
import { elementFormatter } from '../../formats/xml/element-formatter.js';
import { field } from '../../values/field.js';
import { writtenField } from '../shared/documents/written-fields.js';
import { formatTags } from '../shared/get-fields.js';

const fieldSettings = writtenField(
  {
    isAttribute: flag('attribute', {
      label: 'Attribute',
      inject: 'OUTPUT_ATTRIBUTE',
      about: 'Writes the field as an attribute, not as an element.',
    }),
    owner: text('attributeParentName', {
      label: 'Attribute parent name',
      inject: 'OUTPUT_ATTRIBUTE_PARENT_NAME',
      about: 'The element that gets the attribute. It must be earlier in the list; otherwise the root element gets it.',
    }),
  },
  {
    name: 'OUTPUT_FIELD_NAME',
    element: 'OUTPUT_ELEMENT_NAME',
    currency: 'OUTPUT_CURRENCY_SYMBOL',
    decimal: 'OUTPUT_DECIMAL_SYMBOL',
    grouping: 'OUTPUT_GROUPING_SYMBOL',
    nullText: 'OUTPUT_NULL_STRING',
  },
);

export default defineStep({
  type: 'AddXML',
  name: 'Add XML',
  kind: 'map',
  summary: 'Adds a field that holds other fields as an XML element.',
  differences: ['A character that XML cannot hold is an error.'],
  settings: {
    encoding: text('encoding', {
      label: 'Encoding',
      default: 'UTF-8',
      inject: 'ENCODING',
      about: 'The encoding that the XML header names.',
      holds: 'encoding',
    }),
    outputField: newField('valueName', {
      label: 'Output Value',
      inject: 'VALUE_NAME',
      about: 'The name of the new field.',
    }),
    rootName: text('xml_repeat_element', { label: 'Root XML element', inject: 'ROOT_NODE' }),
    omitsHeader: flag('file/omitXMLheader', { label: 'Omit XML header', inject: 'OMIT_XML_HEADER' }),
    omitsNulls: flag('file/omitNullValues', { label: 'Omit null values from XML result', inject: 'OMIT_NULL_VALUES' }),
    fields: list('fields/field', fieldSettings, { label: 'Fields', getFields: { from: 'input', ...formatTags } }),
  },
  flow: rowForRow,
  keepsLazy: true,
  layout: ({ settings, input }) => input.add(field(settings.outputField, 'String')),
  stateless({ settings, input }) {
    const xmlOf = input.materializing((layout) => elementFormatter(settings, layout));
    return (row) => {
      row.push(xmlOf(row));
      return row;
    };
  },
});
