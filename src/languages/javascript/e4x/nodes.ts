import { marks } from '../syntax.js';
import { Namespace, splitName } from './names.js';

export const defaultSettings = {
  ignoreComments: true,
  ignoreProcessingInstructions: true,
  ignoreWhitespace: true,
  prettyPrinting: true,
  prettyIndent: 2,
};

export type Settings = typeof defaultSettings;

export interface Scope {
  /** The namespace of names without a prefix. */
  space: unknown;
  settings: Settings;
}

export interface XmlNode {
  kind: 'element' | 'attribute' | 'text' | 'comment';
  name: string;
  text: string;
  attributes: XmlNode[];
  children: XmlNode[];
  parent?: XmlNode;
  /** The scope that created the node, and its default namespace at that time. */
  origin: { scope: Scope; space: string };
}

export const newNode = (kind: XmlNode['kind'], name: string, text: string, origin: XmlNode['origin']): XmlNode => ({
  kind,
  name,
  text,
  attributes: [],
  children: [],
  parent: undefined,
  origin,
});

export function copyOf(node: XmlNode): XmlNode {
  const copy = newNode(node.kind, node.name, node.text, { ...node.origin, space: namespaceUriOf(node) });
  const adopted = (nodes: XmlNode[]): XmlNode[] => nodes.map((each) => Object.assign(copyOf(each), { parent: copy }));
  return Object.assign(copy, { attributes: adopted(node.attributes), children: adopted(node.children) });
}

export const escaped = (text: string): string => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
export const isSimple = (node: XmlNode): boolean => node.children.every(({ kind }) => kind !== 'element');
const descendantsOf = (node: XmlNode): XmlNode[] => node.children.flatMap((child) => [child, ...descendantsOf(child)]);

const attributeMarkup = (name: string, text: string): string => ` ${name}="${escaped(text).replaceAll('"', '&quot;')}"`;

/** `inherited` holds the namespaces that are declared by ancestors that are not being written. */
function markup(node: XmlNode, indent = '', inherited: Namespace[] = []): string {
  const { prettyPrinting, prettyIndent } = node.origin.scope.settings;
  if (node.kind === 'comment') return `${indent}<!--${node.text}-->`;
  if (node.kind !== 'element') return indent + escaped(node.text).replaceAll('>', '&gt;');
  const attributes = [
    ...inherited.map(({ prefix, uri }) => attributeMarkup(declarationOf(prefix), uri)),
    ...node.attributes.toSorted(inWrittenOrder(node)).map(({ name, text }) => attributeMarkup(name, text)),
  ];
  const tag = `${indent}<${node.name}${attributes.join('')}`;
  if (!node.children.length) return `${tag}/>`;
  if (!prettyPrinting || node.children.every(({ kind }) => kind === 'text'))
    return `${tag}>${node.children.map((child) => markup(child)).join('')}</${node.name}>`;
  const lines = node.children.map((child) => markup(child, indent + ' '.repeat(prettyIndent)));
  return `${tag}>\n${lines.join('\n')}\n${indent}</${node.name}>`;
}

const isDeclaration = ({ name }: XmlNode): boolean => /^xmlns(:|$)/.test(name);
/** Rhino's DOM keeps attributes in the order of their names. */
export const byName = (a: XmlNode, b: XmlNode): number => (a.name < b.name ? -1 : 1);

/** Rhino writes the declaration of the element's own prefix, then the other declarations, and then the attributes. */
function inWrittenOrder({ name }: XmlNode): (a: XmlNode, b: XmlNode) => number {
  const own = declarationOf(/^(.*):/.exec(name)?.[1]);
  const rank = (attribute: XmlNode): number => Number(attribute.name !== own) + Number(!isDeclaration(attribute));
  return (a, b) => rank(a) - rank(b);
}

/** The name of the attribute that declares a prefix. */
export const declarationOf = (prefix?: string): string => (prefix ? `xmlns:${prefix}` : 'xmlns');

export const declaredOn = (node: XmlNode): Namespace[] =>
  node.attributes.filter(isDeclaration).map(({ name, text }) => new Namespace(text, name.slice('xmlns:'.length)));

/** Returns the namespaces that a node's ancestors declare and the node does not redeclare. */
export function inheritedBy(node: XmlNode): Namespace[] {
  if (!node.parent) return [];
  const own = declaredOn(node).map(({ prefix }) => prefix);
  return [...inheritedBy(node.parent), ...declaredOn(node.parent)].filter(({ prefix }) => !own.includes(prefix));
}

export function textOf(nodes: XmlNode[]): string {
  const isText = nodes.length === 1 ? isSimple(nodes[0]) : nodes.every(({ kind }) => kind !== 'element');
  return isText
    ? nodes
        .map(({ text, children }) => text + children.map((child) => (child.kind === 'text' ? child.text : '')).join(''))
        .join('')
    : markupOf(nodes);
}

export const markupOf = (nodes: XmlNode[]): string =>
  nodes.map((node) => markup(node, '', inheritedBy(node))).join('\n');

export const localName = ({ name }: XmlNode): string => name.slice(name.indexOf(':') + 1);

export const prefixOf = ({ name }: XmlNode): string => name.slice(0, Math.max(0, name.indexOf(':')));

export function namespaceUriOf(node: XmlNode): string {
  if (node.kind === 'attribute' && !prefixOf(node)) return '';
  const declaration = declarationOf(prefixOf(node));
  for (let each: XmlNode | undefined = node; each; each = each.parent) {
    const found = each.attributes.find(({ name }) => name === declaration);
    if (found) return found.text;
  }
  return node.origin.space;
}

/** `wanted` is `namespace::local`, or only the local name for the default namespace. */
function isNamed(node: XmlNode, wanted: string): boolean {
  if (node.kind !== 'element' && node.kind !== 'attribute') return false;
  const { space = node.kind === 'element' ? String(node.origin.scope.space) : '', local } = splitName(wanted);
  return (local === '*' || localName(node) === local) && (space === '*' || namespaceUriOf(node) === space);
}

/** Returns the attribute name in a property name, or undefined if the property is not an attribute. */
export const attributeName = (key: string): string | undefined =>
  key[0] === marks.attribute || key[0] === '@' ? key.slice(1) : undefined;

/**
 * Returns the nodes that a property name selects. E4X's operators appear in it as `marks`, or as written if the name is
 * computed.
 */
export function select(nodes: XmlNode[], key: string): XmlNode[] {
  if (/^\d+$/.test(key)) return nodes.slice(Number(key), Number(key) + 1);
  if (key[0] === marks.descendants)
    return select(
      nodes.flatMap((node) => [node, ...descendantsOf(node)]),
      key.slice(1),
    );
  const isAttribute = attributeName(key) !== undefined;
  const wanted = attributeName(key) ?? key;
  const candidates = nodes.flatMap((node) =>
    isAttribute ? node.attributes.filter((each) => !isDeclaration(each)) : node.children,
  );
  return wanted === marks.any || wanted === '*'
    ? candidates
    : candidates.filter((node) => isNamed(node, wanted) || (isAttribute && node.name === wanted));
}
