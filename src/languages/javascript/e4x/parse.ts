import { createRequire } from 'node:module';
import type * as library from 'fast-xml-parser';
import { trim } from '../../../values/text.js';
import { byName, newNode, type Scope, type XmlNode } from './nodes.js';

/** A node from fast-xml-parser. It has one key for the tag, and `:@` for the attributes. */
type Parsed = Record<string, Parsed[] | string | Record<string, string>>;

const options = {
  preserveOrder: true,
  ignoreAttributes: false,
  attributeNamePrefix: '',
  parseTagValue: false,
  trimValues: false,
  htmlEntities: true,
  ignorePiTags: true,
  cdataPropName: '#cdata',
  commentPropName: '#comment',
};

function nodesOf(items: Parsed[], origin: XmlNode['origin'], parent?: XmlNode): XmlNode[] {
  const { ignoreComments, ignoreWhitespace } = origin.scope.settings;
  return items.flatMap(({ ':@': attributes = {}, ...item }) => {
    const [[name, content]] = Object.entries(item);
    if (name.startsWith('#')) {
      const rawText = typeof content === 'string' ? content : (((content as Parsed[])[0]?.['#text'] as string) ?? '');
      if (name === '#comment') return ignoreComments ? [] : { ...newNode('comment', '', rawText, origin), parent };
      const text = ignoreWhitespace ? trim(rawText, 'both') : rawText;
      return text ? { ...newNode('text', '', text, origin), parent } : [];
    }
    const node = { ...newNode('element', name, '', origin), parent };
    node.attributes = Object.entries(attributes as Record<string, string>)
      .map(([key, value]) => ({ ...newNode('attribute', key, value, origin), parent: node }))
      .sort(byName);
    node.children = nodesOf(content as Parsed[], origin, node);
    return node;
  });
}

export function parseNodes(source: string, scope: Scope): XmlNode[] {
  // Few scripts parse XML, so the others do not wait for the library to load.
  const { XMLParser, XMLValidator } = createRequire(import.meta.url)('fast-xml-parser') as typeof library;
  const text = `<list>${source.replace(/^\s*<\?xml[^>]*>/, '').trim()}</list>`;
  const validation = XMLValidator.validate(text);
  if (validation !== true) throw new TypeError(`The text is not well-formed XML: ${validation.err.msg}`);
  const [{ list }] = new XMLParser(options).parse(text) as { list: Parsed[] }[];
  return nodesOf(list, { scope, space: String(scope.space) });
}
