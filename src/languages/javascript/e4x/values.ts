import { UnsupportedError } from '../../../values/errors.js';
import { marks } from '../syntax.js';
import {
  addNamed,
  assign,
  declare,
  moveTo,
  overwrite,
  remove,
  replace,
  splice,
  undeclare,
  type Content,
} from './changes.js';
import { Namespace, QName } from './names.js';
import {
  copyOf,
  declaredOn,
  inheritedBy,
  isSimple,
  localName,
  markupOf,
  namespaceUriOf,
  prefixOf,
  select,
  textOf,
  type XmlNode,
} from './nodes.js';

const elementsIn = (nodes: XmlNode[]): XmlNode[] => nodes.filter(({ kind }) => kind === 'element');

const isIndex = (key: string): boolean => /^\d+$/.test(key);
const contentOf = (value: unknown): Content => lists.get(value as object) ?? String(value);

function singleNode(nodes: XmlNode[]): XmlNode {
  if (nodes.length !== 1) throw new TypeError(`Only one XML node can be changed at a time, not ${nodes.length}.`);
  return nodes[0];
}

/** Defines a method that changes a node and returns it. */
const mutator =
  (change: (node: XmlNode, ...values: unknown[]) => unknown) =>
  (nodes: XmlNode[], ...values: unknown[]): object => {
    change(singleNode(nodes), ...values);
    return listOf(nodes);
  };

/** If the sibling is null, `insertChildBefore` appends the child and `insertChildAfter` prepends it. */
const childInserter = (offset: 0 | 1): ReturnType<typeof mutator> =>
  mutator((node, sibling, value) => {
    const at = node.children.indexOf(lists.get(sibling as object)?.[0] as XmlNode);
    if (sibling === null) splice(node, offset ? 0 : Infinity, 0, contentOf(value));
    else if (at >= 0) splice(node, at + offset, 0, contentOf(value));
  });

const hasName = (node?: XmlNode): node is XmlNode => node?.kind === 'element' || node?.kind === 'attribute';
const inScope = (node: XmlNode): Namespace[] => [...inheritedBy(node), ...declaredOn(node)];
const namespaceOf = (value: unknown): Namespace => (value instanceof Namespace ? value : new Namespace(String(value)));

/** Merges adjacent text nodes. */
function normalize(node: XmlNode): void {
  node.children = node.children.filter((child, i, all) => {
    if (child.kind !== 'text' || all[i + 1]?.kind !== 'text') return true;
    all[i + 1].text = child.text + all[i + 1].text;
    return false;
  });
  node.children.forEach(normalize);
}

const methods: Record<string, (nodes: XmlNode[], ...values: never[]) => unknown> = {
  length: (nodes) => nodes.length,
  toString: textOf,
  valueOf: textOf,
  toXMLString: markupOf,
  name: ([node]) => (hasName(node) ? new QName(namespaceUriOf(node), localName(node)) : null),
  localName: ([node]) => (hasName(node) ? localName(node) : null),
  namespace: ([node], prefix?: string) =>
    prefix === undefined
      ? new Namespace(namespaceUriOf(node), prefixOf(node))
      : inScope(node).find((each) => each.prefix === String(prefix)),
  namespaceDeclarations: ([node]) => declaredOn(node),
  inScopeNamespaces: ([node]) => inScope(node),
  addNamespace: mutator((node, namespace) => declare(node, namespaceOf(namespace))),
  removeNamespace: mutator((node, namespace) => undeclare(node, namespaceOf(namespace))),
  setNamespace: mutator((node, namespace) => moveTo(node, namespaceOf(namespace))),
  comments: (nodes) => listOf(select(nodes, '*').filter(({ kind }) => kind === 'comment')),
  normalize(nodes) {
    nodes.forEach(normalize);
    return listOf(nodes);
  },
  nodeKind: ([node]) => node.kind,
  parent: ([node]) => node?.parent && listOf([node.parent]),
  text: (nodes) => listOf(select(nodes, '*').filter(({ kind }) => kind === 'text')),
  children: (nodes) => listOf(select(nodes, '*')),
  child: (nodes, name: string) =>
    listOf(/^\d+$/.test(name) ? select(select(nodes, '*'), String(name)) : select(nodes, String(name))),
  elements: (nodes, name = '*' as never) => listOf(elementsIn(select(nodes, String(name)))),
  descendants: (nodes, name = '*' as never) => listOf(select(nodes, marks.descendants + String(name))),
  attributes: (nodes) => listOf(select(nodes, '@*')),
  attribute: (nodes, name: string) => listOf(select(nodes, `@${String(name)}`)),
  hasSimpleContent: (nodes) => nodes.every(isSimple),
  hasComplexContent: (nodes) => !nodes.every(isSimple),
  hasOwnProperty: (nodes: XmlNode[], name: string) => select(nodes, String(name)).length > 0,
  childIndex: ([node]) => node.parent?.children.indexOf(node) ?? -1,
  contains: (nodes, value: unknown) =>
    nodes.some((node) => markupOf([node]) === markupOf(lists.get(value as object) ?? [])),
  copy: (nodes) => listOf(nodes.map(copyOf)),
  appendChild: mutator((node, value) => splice(node, Infinity, 0, contentOf(value))),
  prependChild: mutator((node, value) => splice(node, 0, 0, contentOf(value))),
  setChildren: mutator((node, value) => splice(node, 0, Infinity, contentOf(value))),
  insertChildBefore: childInserter(0),
  insertChildAfter: childInserter(1),
  replace: (nodes, name: unknown, value: unknown) => {
    const key = String(name);
    replace(select(isIndex(key) ? singleNode(nodes).children : nodes, key), contentOf(value));
    return listOf(nodes);
  },
  setName: mutator((node, name) => {
    node.name = name instanceof QName ? name.localName : String(name);
    if (name instanceof QName && name.uri) moveTo(node, new Namespace(name.uri));
  }),
  setLocalName: mutator((node, name) => (node.name = node.name.replace(/[^:]*$/, () => String(name)))),
  [marks.filter]: (nodes, isKept: (node: object) => unknown) => listOf(nodes.filter((node) => isKept(listOf([node])))),
};

export const xmlMethodNames = Object.keys(methods);

const lists = new WeakMap<object, XmlNode[]>();

/**
 * Creates an E4X list. `order.name` selects children, but `order.name()` calls a method, so every list is also callable
 * as the method of its name.
 */
export function listOf(
  nodes: XmlNode[],
  owner = nodes,
  key = '',
  makeOwner = (): XmlNode => singleNode(owner),
): object {
  const call = (...values: never[]): unknown => {
    if (Object.hasOwn(methods, key)) return methods[key](owner, ...values);
    // As in E4X, string methods apply to a node's text.
    const ofText: unknown = Reflect.get(String.prototype, key);
    if (typeof ofText === 'function') return Reflect.apply(ofText, textOf(owner), values);
    throw new UnsupportedError(`The E4X method ${key}`);
  };

  /** Assigning to `order.buyer.name` also creates the buyer. */
  const add = (): XmlNode => nodes[nodes.push(addNamed(makeOwner(), key)) - 1];
  const make = (): XmlNode => (nodes.length || !key ? singleNode(nodes) : add());

  const list: object = new Proxy(call, {
    get(_, name) {
      if (typeof name === 'symbol') return name === Symbol.toPrimitive ? () => textOf(nodes) : undefined;
      if (name === marks.attribute) return attributesOf(list);
      return isIndex(name) && Number(name) >= nodes.length ? undefined : listOf(select(nodes, name), nodes, name, make);
    },
    has: (_, name) => typeof name === 'string' && (name[0] === marks.attribute || select(nodes, name).length > 0),
    set(_, name: string, value) {
      const content = contentOf(value);
      if (!isIndex(name)) assign(make(), name, content);
      else if (!key && typeof content !== 'string') nodes.splice(Number(name), 1, ...content);
      else overwrite(nodes[Number(name)] ?? add(), content);
      return true;
    },
    deleteProperty(_, name: string) {
      remove(isIndex(name) ? nodes.splice(Number(name), 1) : select(nodes, name));
      return true;
    },
  });

  lists.set(list, nodes);
  return list;
}

/** Implements `.@[name]`. */
const attributesOf = (list: object): object =>
  new Proxy(list, {
    get: (_, name: string): unknown => Reflect.get(list, `@${name}`),
    set: (_, name: string, value) => Reflect.set(list, `@${name}`, value),
    deleteProperty: (_, name: string) => Reflect.deleteProperty(list, `@${name}`),
  });

/** Returns each node of an E4X value as a separate value, or undefined if the value is not E4X. */
export const xmlItems = (value: unknown): object[] | undefined =>
  lists.get(value as object)?.map((node) => listOf([node]));

export const nodesIn = (value: unknown): XmlNode[] | undefined => lists.get(value as object);
