import { XmlAttribute, XmlComment, XmlElement, XmlText, XmlXPath, type XmlNode } from 'libxml2-wasm';
import { attribute, escapeText } from '../../../../files/xml/markup.js';

const CHILDREN = XmlXPath.compile('node()');

const fullName = ({ prefix, name }: XmlElement | XmlAttribute): string => (prefix ? `${prefix}:${name}` : name);

/** A node as XML that stands alone: it declares the namespaces that it uses. `declared` are those in force around it. */
export function nodeText(node: XmlNode, declared: Record<string, string> = {}): string {
  if (node instanceof XmlAttribute) return attribute(fullName(node), node.value).trimStart();
  if (node instanceof XmlText) return escapeText(node.content);
  if (node instanceof XmlComment) return `<!--${node.content}-->`;
  if (!(node instanceof XmlElement)) return `<?${node.eval('name()') as string} ${node.content}?>`;
  const { attrs } = node;
  const needed = { ...node.nsDeclarations };
  for (const named of [node, ...attrs])
    if (named.namespaceUri && named.prefix !== 'xml') needed[named.prefix] = named.namespaceUri;
  let start = `<${fullName(node)}`;
  for (const [prefix, uri] of Object.entries(needed))
    if (declared[prefix] !== uri) start += attribute(prefix ? `xmlns:${prefix}` : 'xmlns', uri);
  for (const each of attrs) start += attribute(fullName(each), each.value);
  const inForce = { ...declared, ...needed };
  const content = node
    .find(CHILDREN)
    .map((child) => nodeText(child, inForce))
    .join('');
  return content ? `${start}>${content}</${fullName(node)}>` : `${start}/>`;
}

/** Adds a copy of a node from another document. */
export function appendCopy(parent: XmlElement, node: XmlNode): void {
  if (node instanceof XmlText) parent.addText(node.content);
  if (node instanceof XmlComment) parent.addComment(node.content);
  if (!(node instanceof XmlElement)) return;
  const copy = parent.addElement(node.name);
  for (const [prefix, uri] of Object.entries(node.nsDeclarations)) copy.addNsDeclaration(uri, prefix);
  if (node.prefix) copy.prefix = node.prefix;
  for (const { name, value, prefix } of node.attrs) copy.setAttr(name, value, prefix);
  for (const child of node.find(CHILDREN)) appendCopy(copy, child);
}
