import { XmlAttribute, XmlCData, XmlComment, XmlElement, XmlText, XmlXPath, type XmlNode } from 'libxml2-wasm';
import { cdata } from '../../values/escape.js';
import { attribute, escapeText } from './markup.js';

const CHILDREN = XmlXPath.compile('node()');

export const fullName = ({ prefix, name }: XmlElement | XmlAttribute): string => (prefix ? `${prefix}:${name}` : name);

/** libxml2-wasm cannot add a processing instruction, so a copy of one is kept as a comment that starts with this. */
const INSTRUCTION = '\uffff';

const byName = ([a]: string[], [b]: string[]): number => (a < b ? -1 : 1);

/**
 * Writes a node as XML that declares the namespaces it uses. `declared` has those that its ancestors have declared.
 * With `isFromDom`, it is written as Java's DOM is: attributes come in the order of their names, and CDATA as text.
 */
export function nodeText(node: XmlNode, isFromDom = false, declared: Record<string, string> = {}): string {
  if (node instanceof XmlAttribute) return attribute(fullName(node), node.value).trimStart();
  if (node instanceof XmlText) return escapeText(node.content);
  if (node instanceof XmlCData) return isFromDom ? escapeText(node.content) : cdata(node.content);
  if (node instanceof XmlComment)
    return node.content.startsWith(INSTRUCTION) ? node.content.slice(1) : `<!--${node.content}-->`;
  if (!(node instanceof XmlElement)) return `<?${node.eval('name()') as string} ${node.content}?>`;

  const { attrs } = node;
  const needed = { ...node.nsDeclarations };
  for (const named of [node, ...attrs])
    if (named.namespaceUri && named.prefix !== 'xml') needed[named.prefix] = named.namespaceUri;
  let start = `<${fullName(node)}`;
  const declarations = Object.entries(needed)
    .filter(([prefix, uri]) => declared[prefix] !== uri)
    .map(([prefix, uri]) => [prefix ? `xmlns:${prefix}` : 'xmlns', uri]);
  for (const pairs of [declarations, attrs.map((each) => [fullName(each), each.value])])
    for (const [name, value] of isFromDom ? pairs.sort(byName) : pairs) start += attribute(name, value);

  const inForce = { ...declared, ...needed };
  const content = node
    .find(CHILDREN)
    .map((child) => nodeText(child, isFromDom, inForce))
    .join('');
  return content ? `${start}>${content}</${fullName(node)}>` : `${start}/>`;
}

/** Adds a copy of a node from another document. */
export function appendCopy(parent: XmlElement, node: XmlNode): void {
  if (node instanceof XmlText) parent.addText(node.content);
  else if (node instanceof XmlCData) parent.addCData(node.content);
  else if (node instanceof XmlComment) parent.addComment(node.content);
  else if (node instanceof XmlElement) appendElement(parent, node);
  else parent.addComment(INSTRUCTION + nodeText(node));
}

function appendElement(parent: XmlElement, node: XmlElement): void {
  const copy = parent.addElement(node.name);
  for (const [prefix, uri] of Object.entries(node.nsDeclarations)) copy.addNsDeclaration(uri, prefix);
  if (node.prefix) copy.prefix = node.prefix;
  for (const { name, value, prefix } of node.attrs) copy.setAttr(name, value, prefix);
  for (const child of node.find(CHILDREN)) appendCopy(copy, child);
}
