import { XmlElement, type XmlDocument } from 'libxml2-wasm';
import { parseXml, withXml } from '../../formats/xml/document.js';
import { appendCopy, nodeText } from '../../formats/xml/nodes.js';
import { JaxenPaths } from '../../languages/xpath/jaxen.js';
import { xpathLiteral, XPaths } from '../../languages/xpath/libxml2.js';
import {
  defineStep,
  fieldName,
  flag,
  fromSettings,
  infoStep,
  newField,
  required,
  text,
  usedIf,
} from '../../sdk/index.js';
import { field } from '../../values/field.js';
import { nativeFormatter } from '../../values/java-text.js';
import type { Row } from '../../values/value.js';

const AS_WRITTEN = { keepsCdata: true, ignoresNamespaces: true };

/**
 * Replaces each `?` in a path. Inside quotes, the value is always a string literal. Elsewhere it becomes part of the
 * path.
 */
function filledIn(path: string, value: string): string {
  return path.replace(/'[^']*'|"[^"]*"|\?/g, (part) => {
    if (part === '?') return value;
    return part.includes('?') ? xpathLiteral(part.slice(1, -1).split('?').join(value)) : part;
  });
}

function removeEmpty(element: XmlElement): void {
  for (const child of element.find('*')) removeEmpty(child as XmlElement);
  if (element.parent instanceof XmlElement && !element.firstChild && !element.attrs.length) element.remove();
}

export default defineStep({
  type: 'XMLJoin',
  name: 'XML join',
  kind: 'join',
  summary: 'Adds the XML of each row of the source step to the document in the first row of the target step.',
  settings: {
    targetStep: required(infoStep('targetXMLstep', { label: 'Target XML step', inject: 'TARGET_XML_STEP' })),
    targetField: required(fieldName('targetXMLfield', { label: 'Target XML field', inject: 'TARGET_XML_FIELD' })),
    sourceStep: required(infoStep('sourceXMLstep', { label: 'Source XML step', inject: 'SOURCE_XML_STEP' })),
    sourceField: required(fieldName('sourceXMLfield', { label: 'Source XML field', inject: 'SOURCE_XML_FIELD' })),
    path: required(
      text('targetXPath', {
        label: 'XPath Statement',
        inject: 'TARGET_XPATH',
        about: 'Finds the element of the target document to which the source XML is added.',
      }),
    ),
    isComplex: flag('complexJoin', {
      label: 'Complex join',
      inject: 'COMPLEX_JOIN',
      about: 'A `?` in the path stands for the value of the comparison field in each source row.',
    }),
    keyField: usedIf(
      ({ isComplex }: { isComplex: boolean }) => isComplex,
      required(fieldName('joinCompareField', { label: 'Join comparison field', inject: 'JOIN_COMPARE_FIELD' })),
    ),
    outputField: newField('valueXMLfield', { label: 'Result XML field', inject: 'VALUE_XML_FIELD' }),
    encoding: text('encoding', {
      label: 'Encoding',
      default: 'UTF-8',
      inject: 'ENCODING',
      about: 'The encoding that the XML header names.',
      holds: 'encoding',
    }),
    omitsHeader: flag('omitXMLHeader', { label: 'Omit XML header', inject: 'OMIT_XML_HEADER' }),
    omitsEmpty: flag('omitNullValues', {
      label: 'Omit null values from XML result',
      inject: 'OMIT_NULL_VALUES',
      about: 'Removes the elements that have neither content nor attributes.',
    }),
  },
  flow: fromSettings,
  check: ({ settings }) =>
    new JaxenPaths('any', false).requireValid(settings.isComplex ? filledIn(settings.path, '1') : settings.path),
  layout: ({ settings, info }) => info(settings.targetStep).materialized().add(field(settings.outputField, 'String')),
  create({ settings, step }) {
    const targets = step.stream(settings.targetStep);
    const sources = step.stream(settings.sourceStep);
    const paths = new XPaths('any');
    step.onClose(() => paths.dispose());

    async function join(document: XmlDocument): Promise<string> {
      function elementAt(path: string): XmlElement {
        const found = document.get(paths.of(path));
        if (found instanceof XmlElement) return found;
        throw new Error(`The path ${path} finds no element in the target document.`);
      }

      const fixed = settings.isComplex ? undefined : elementAt(settings.path);
      for await (const rows of sources) {
        const xmlOf = sources.layout.find(settings.sourceField).readerAs('String');
        const key = fixed ? undefined : sources.layout.find(settings.keyField);
        const keyOf = key && nativeFormatter(key.field);
        for (const row of rows) {
          const parent = fixed ?? elementAt(filledIn(settings.path, (key && keyOf?.(row[key.index])) ?? ''));
          withXml(xmlOf(row) ?? '', AS_WRITTEN, ({ root }) => appendCopy(parent, root));
        }
      }

      if (settings.omitsEmpty) removeEmpty(document.root);
      const header = settings.omitsHeader ? '' : `<?xml version="1.0" encoding="${settings.encoding}"?>`;
      return (
        header +
        document
          .find('/node()')
          .map((node) => nodeText(node, true))
          .join('')
      );
    }

    return {
      async run() {
        let row: Row | undefined;
        for await (const rows of targets) {
          // Kettle reads only the first row. The others are taken so that their step can end, but are not counted.
          const hasFirstRow = !row && rows.length > 0;
          step.counters.read -= hasFirstRow ? rows.length - 1 : rows.length;
          row ??= rows[0];
        }
        if (!row) return;
        const document = parseXml(targets.layout.find(settings.targetField).readerAs('String')(row) ?? '', AS_WRITTEN);
        step.onClose(() => document.dispose());
        step.put([...row, await join(document)]);
      },
    };
  },
});
