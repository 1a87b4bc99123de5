import { defineStep, expandedField, newField, required } from '../../sdk/index.js';
import { escapeXml } from '../../values/escape.js';
import { ValueError } from '../../values/value.js';
import { textField } from '../shared/file-fields.js';

/** A text, in which `?` releases the next character from its meaning, and the separator that ends it. */
const ITEM = /((?:[^?+:']|\?[?+:'])*)([+:'])/y;
const SERVICE_ADVICE = /^UNA:\+[.,]\? '/;

function xmlOfEdifact(message: string): string {
  let at = SERVICE_ADVICE.exec(message)?.[0].length ?? 0;
  const malformed = (problem: string): Error =>
    new ValueError(`Line ${message.slice(0, at).split('\n').length} of the EDIFACT message: ${problem}`);

  /** The texts up to the next `+` or `'`, which colons divide. */
  function composite(): string[] {
    const texts = [];
    do {
      ITEM.lastIndex = at;
      const match = ITEM.exec(message);
      if (!match) throw malformed('The segment has no end, or has a "?" that releases nothing.');
      at = ITEM.lastIndex;
      texts.push(escapeXml(match[1].replace(/\?(.)/g, '$1')));
    } while (message[at - 1] === ':');
    return texts;
  }

  let xml = '<?xml version="1.0" encoding="UTF-8"?>\n<edifact>\n';
  while (message.slice(at).trimStart()) {
    const [written, ...indexes] = composite();
    const tag = written.trim();
    if (!/^[A-Za-z_][\w.-]*$/.test(tag)) throw malformed(`"${tag}" is not the tag of a segment.`);
    xml += `\t<${tag}>\n${indexes.map((index) => `\t\t<index>${index}</index>\n`).join('')}`;
    while (message[at - 1] === '+') {
      const values = composite().map((value) => `\t\t\t<value>${value}</value>\n`);
      xml += `\t\t<element>\n${values.join('')}\t\t</element>\n`;
    }
    xml += `\t</${tag}>\n`;
  }
  return `${xml}</edifact>`;
}

export default defineStep({
  type: 'TypeExitEdi2XmlStep',
  name: 'EDI to XML',
  kind: 'map',
  summary: 'Turns an EDIFACT message with the default separators into XML.',
  differences: ['A segment whose tag cannot name an element fails the row, where Kettle writes XML that is broken.'],
  traits: ['has independent copies'],
  settings: {
    source: required(expandedField('inputfield', { label: 'Edifact field' })),
    target: newField('outputfield', {
      label: 'XML output field',
      expands: true,
      about: 'If it is empty, the XML replaces the message.',
    }),
  },
  flow: ({ source, target }) => ({ decides: [], reads: [source], makes: [{ name: target || source, from: [source] }] }),
  layout: ({ settings, input }) => input.add(...textField(settings.target)),
  stateless({ settings: { source, target }, input }) {
    const column = input.find(source);
    if (column.field.type !== 'String') throw new Error(`The field "${source}" is not a String.`);
    const read = column.readerAs('String');
    return (row) => {
      const xml = xmlOfEdifact(read(row) ?? '');
      row[target ? input.names.length : column.index] = xml;
      return row;
    };
  },
});
