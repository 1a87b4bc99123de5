// From text to a DOM tree, and back.
import { createRequire } from 'node:module';
import type { SaxesParser } from 'saxes';
import { declaredEncoding } from '../../../document/xml.js';
import { attribute, escapeText } from '../../../formats/xml/markup.js';
import { encodingOf } from '../../../io/text/text-file.js';
import { cdata } from '../../../values/escape.js';
import { validText } from '../io/text-streams.js';
import { rethrowAs } from '../objects.js';
import { unsignedBytes } from '../strings.js';
import { DomNode, type NodeKind } from './nodes.js';

export function xmlText(bytes: Int8Array): string {
  const start = unsignedBytes(bytes);
  return validText(bytes, encodingOf(start, declaredEncoding(start) || 'UTF-8')[0]);
}

/** No DTD is read, so an entity that one declares is an error. */
export function parseDocument(text: string, knowsNamespaces = false): DomNode {
  // Most code has no XML, so the parser is not loaded with the library.
  const saxes = createRequire(import.meta.url)('saxes') as { SaxesParser: typeof SaxesParser };
  const parser = new saxes.SaxesParser();
  const document = Object.assign(new DomNode('Document', null), { knowsNamespaces });
  let open = document;
  const add = (kind: NodeKind, value: string, name = ''): DomNode =>
    open.insert(new DomNode(kind, document, name, value));
  parser.on('opentag', ({ name, attributes }) => {
    open = add('Element', '', name);
    for (const [key, value] of Object.entries(attributes)) open.setAttribute(key, value);
  });
  parser.on('closetag', () => (open = open.parent as DomNode));
  parser.on('text', (value) => open !== document && add('Text', value));
  parser.on('cdata', (value) => add('CDATASection', value));
  parser.on('comment', (value) => add('Comment', value));
  parser.on('processinginstruction', ({ target, body }) => add('ProcessingInstruction', body, target));
  rethrowAs('SAXException', () => parser.write(text).close());
  return document;
}

/** With a `step`, each node among elements gets a line of its own, indented by so many spaces. */
export function markupOf(node: DomNode, step?: number, depth = 0): string {
  const { kind, name, children } = node;
  if (kind === 'Text') return escapeText(node.text);
  if (kind === 'CDATASection') return cdata(node.text);
  if (kind === 'Comment') return `<!--${node.text}-->`;
  if (kind === 'ProcessingInstruction') return `<?${name} ${node.text}?>`;
  if (kind === 'Attr') return attribute(name, node.text).replaceAll('&#34;', '&quot;');
  if (kind === 'Document') return children.map((child) => markupOf(child, step)).join('');

  const attributes = node.attributes.toSorted((a, b) => Number(b.declaresNamespace) - Number(a.declaresNamespace));
  const start = `<${name}${attributes.map((each) => markupOf(each)).join('')}`;
  if (!children.length) return `${start}/>`;
  const indents = step !== undefined && !children.some(({ isText }) => isText);
  const lineAt = (level: number): string => (indents ? `\n${' '.repeat(level * step)}` : '');
  const content = children.map((child) => lineAt(depth + 1) + markupOf(child, step, depth + 1));
  return `${start}>${content.join('')}${lineAt(depth)}</${name}>`;
}
