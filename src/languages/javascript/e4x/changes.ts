import { marks } from '../syntax.js';
import { Namespace, splitName } from './names.js';
import {
  attributeName,
  byName,
  copyOf,
  declarationOf,
  declaredOn,
  inheritedBy,
  localName,
  namespaceUriOf,
  newNode,
  select,
  textOf,
  type XmlNode,
} from './nodes.js';

/** Nodes or text to insert into a tree. */
export type Content = XmlNode[] | string;

const asText = (content: Content): string => (typeof content === 'string' ? content : textOf(content));

/** Replaces `count` of a node's children, starting at index `at`, with the content. */
export function splice(parent: XmlNode, at: number, count: number, content: Content): void {
  const nodes = (typeof content === 'string' ? [content] : content).flatMap((each) => {
    if (typeof each !== 'string' && each.kind === 'element') return each.parent ? copyOf(each) : each;
    const text = typeof each === 'string' ? each : each.text;
    return text ? newNode('text', '', text, parent.origin) : [];
  });
  for (let each: XmlNode | undefined = parent; each; each = each.parent)
    if (nodes.includes(each)) throw new TypeError('An XML element cannot be put inside itself.');
  for (const node of nodes) node.parent = parent;
  for (const old of parent.children.splice(at, count, ...nodes)) old.parent = undefined;
}

export function remove(nodes: XmlNode[]): void {
  for (const node of nodes) {
    const siblings = (node.kind === 'attribute' ? node.parent?.attributes : node.parent?.children) ?? [];
    siblings.splice(siblings.indexOf(node), 1);
    node.parent = undefined;
  }
}

/** Replaces the first of some siblings with the content, and removes the others. */
export function replace([first, ...others]: XmlNode[], content: Content): void {
  remove(others);
  if (first?.parent) splice(first.parent, first.parent.children.indexOf(first), 1, content);
}

/** Assigns a value to a node. Text replaces the node's content, and elements replace the node itself. */
export function overwrite(node: XmlNode, content: Content): void {
  if (node.kind !== 'element') node.text = asText(content);
  else if (typeof content !== 'string' && content.some(({ kind }) => kind === 'element'))
    replace([node], content.map(copyOf));
  else splice(node, 0, Infinity, asText(content));
}

/** Adds an empty attribute or element for a property name. An element goes after the others of that name. */
export function addNamed(parent: XmlNode, key: string): XmlNode {
  const attribute = attributeName(key);
  const { space = attribute ? '' : String(parent.origin.scope.space), local } = splitName(attribute ?? key);
  const node = newNode(attribute ? 'attribute' : 'element', local, '', parent.origin);
  if (attribute) {
    parent.attributes.push(Object.assign(node, { parent }));
    if (space) moveTo(node, new Namespace(space));
    parent.attributes.sort(byName);
    return node;
  }
  const last = select([parent], key).at(-1);
  splice(parent, last ? parent.children.indexOf(last) + 1 : Infinity, 0, [node]);
  if (namespaceUriOf(node) !== space) moveTo(node, new Namespace(space, local === key ? '' : undefined));
  return node;
}

/** Declares a namespace on an element, replacing any declaration of the same prefix. */
export function declare(node: XmlNode, { prefix, uri }: Namespace): void {
  if (node.kind !== 'element' || prefix === undefined) return;
  const name = declarationOf(prefix);
  remove(node.attributes.filter((each) => each.name === name));
  node.attributes.push({ ...newNode('attribute', name, uri, node.origin), parent: node });
}

/** Removes a namespace's declarations from an element and its descendants, unless the element's own name needs it. */
export function undeclare(node: XmlNode, namespace: Namespace): void {
  const unused = declaredOn(node).filter(
    ({ uri, prefix }) =>
      uri === namespace.uri && (namespace.prefix ?? prefix) === prefix && uri !== namespaceUriOf(node),
  );
  remove(node.attributes.filter(({ name }) => unused.some(({ prefix }) => declarationOf(prefix) === name)));
  for (const child of node.children) undeclare(child, namespace);
}

/** Moves a node into a namespace. It uses a prefix that is in scope, or else declares a new one. */
export function moveTo(node: XmlNode, { uri, prefix: wanted }: Namespace): void {
  const element = node.kind === 'attribute' ? (node.parent ?? node) : node;
  const known = [...declaredOn(element), ...inheritedBy(element)];
  const prefix = wanted ?? known.find((each) => each.uri === uri && each.prefix)?.prefix ?? `e4x_${known.length}`;
  node.name = prefix ? `${prefix}:${localName(node)}` : localName(node);
  if (namespaceUriOf(node) !== uri) declare(element, new Namespace(uri, prefix));
}

/** Implements `parent.key = content`. */
export function assign(parent: XmlNode, key: string, content: Content): void {
  if (key === marks.any || key === '*') return splice(parent, 0, Infinity, content);
  const [first = addNamed(parent, key), ...others] = select([parent], key);
  remove(others);
  overwrite(first, content);
}
