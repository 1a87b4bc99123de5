import { XMLParser, XMLValidator } from 'fast-xml-parser';
import { UnsupportedError } from '../../model/errors.js';
import { marks } from './syntax.js';

interface XmlNode {
  kind: 'element' | 'attribute' | 'text';
  name: string;
  text: string;
  attributes: XmlNode[];
  children: XmlNode[];
  parent?: XmlNode;
  /** The scope that made it, and the default namespace there at the time. */
  origin: { scope: XmlScope; space: string };
}

/** As fast-xml-parser gives it: one key for the tag, and `:@` for the attributes. */
type Parsed = Record<string, Parsed[] | string | Record<string, string>>;

function nodesOf(items: Parsed[], scope: XmlScope, parent?: XmlNode): XmlNode[] {
  const origin = parent?.origin ?? { scope, space: String(scope.space) };
  const leaf = (kind: XmlNode['kind'], name: string, text: string, parent?: XmlNode): XmlNode => ({
    kind,
    name,
    text,
    attributes: [],
    children: [],
    parent,
    origin,
  });
  return items.map(({ ':@': attributes = {}, ...item }) => {
    const [[name, content]] = Object.entries(item);
    if (name === '#text') return leaf('text', '', content as string, parent);
    const node = leaf('element', name, '', parent);
    node.attributes = Object.entries(attributes as Record<string, string>).map(([key, value]) =>
      leaf('attribute', key, value, node),
    );
    node.children = nodesOf(content as Parsed[], scope, node);
    return node;
  });
}

const escaped = (text: string): string => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
const isSimple = (node: XmlNode): boolean => node.children.every(({ kind }) => kind === 'text');
const descendantsOf = (node: XmlNode): XmlNode[] => node.children.flatMap((child) => [child, ...descendantsOf(child)]);

function markup(node: XmlNode, indent = ''): string {
  if (node.kind !== 'element') return indent + escaped(node.text).replaceAll('>', '&gt;');
  const tag = `${indent}<${node.name}${node.attributes.map(({ name, text }) => ` ${name}="${escaped(text).replaceAll('"', '&quot;')}"`).join('')}`;
  if (!node.children.length) return `${tag}/>`;
  if (isSimple(node)) return `${tag}>${node.children.map((child) => markup(child)).join('')}</${node.name}>`;
  return `${tag}>\n${node.children.map((child) => markup(child, `${indent}  `)).join('\n')}\n${indent}</${node.name}>`;
}

function textOf(nodes: XmlNode[]): string {
  const isText = nodes.length === 1 ? isSimple(nodes[0]) : nodes.every(({ kind }) => kind !== 'element');
  return isText
    ? nodes.map(({ text, children }) => text + children.map((child) => child.text).join('')).join('')
    : markupOf(nodes);
}

const markupOf = (nodes: XmlNode[]): string => nodes.map((node) => markup(node)).join('\n');

const localName = ({ name }: XmlNode): string => name.slice(name.indexOf(':') + 1);

function spaceOf(node: XmlNode): string {
  const declaration = node.name.includes(':') ? `xmlns:${node.name.split(':')[0]}` : 'xmlns';
  for (let each: XmlNode | undefined = node; each; each = each.parent) {
    const found = each.attributes.find(({ name }) => name === declaration);
    if (found) return found.text;
  }
  return node.origin.space;
}

/** `wanted` is a name, with its namespace in braces in front unless that is the default one. */
function isNamed(node: XmlNode, wanted: string): boolean {
  const [, space = String(node.origin.scope.space), name] = /^(?:\{(.*)})?(.*)$/s.exec(wanted) as string[];
  return (
    node.kind === 'element' && (name === '*' || localName(node) === name) && (space === '*' || spaceOf(node) === space)
  );
}

/** The nodes that a property name selects, with E4X's operators as `marks` or, in a computed name, as written. */
function select(nodes: XmlNode[], key: string): XmlNode[] {
  if (/^\d+$/.test(key)) return nodes.slice(Number(key), Number(key) + 1);
  if (key[0] === marks.descendants)
    return select(
      nodes.flatMap((node) => [node, ...descendantsOf(node)]),
      key.slice(1),
    );
  const isAttribute = key[0] === marks.attribute || key[0] === '@';
  const wanted = isAttribute ? key.slice(1) : key;
  const candidates = nodes.flatMap((node) =>
    isAttribute ? node.attributes.filter(({ name }) => !name.startsWith('xmlns')) : node.children,
  );
  return wanted === marks.any || wanted === '*'
    ? candidates
    : candidates.filter((node) => (isAttribute ? node.name === wanted : isNamed(node, wanted)));
}

const elementsIn = (nodes: XmlNode[]): XmlNode[] => nodes.filter(({ kind }) => kind === 'element');

const methods: Record<string, (nodes: XmlNode[], argument: never) => unknown> = {
  length: (nodes) => nodes.length,
  toString: textOf,
  valueOf: textOf,
  toXMLString: markupOf,
  name: ([node]) => node.name,
  localName: ([node]) => localName(node),
  namespace: ([node]) => Namespace(spaceOf(node)),
  nodeKind: ([node]) => node.kind,
  parent: ([node]) => node?.parent && listOf([node.parent]),
  text: (nodes) => listOf(select(nodes, '*').filter(({ kind }) => kind === 'text')),
  children: (nodes) => listOf(select(nodes, '*')),
  child: (nodes, name: string) =>
    listOf(/^\d+$/.test(name) ? select(select(nodes, '*'), String(name)) : select(nodes, String(name))),
  elements: (nodes, name = '*' as never) => listOf(elementsIn(select(nodes, String(name)))),
  descendants: (nodes, name = '*' as never) => listOf(select(nodes, marks.descendants + String(name))),
  attributes: (nodes) => listOf(select(nodes, '@*')),
  attribute: (nodes, name: string) => listOf(select(nodes, `@${name}`)),
  hasSimpleContent: (nodes) => nodes.every(isSimple),
  hasComplexContent: (nodes) => !nodes.every(isSimple),
  hasOwnProperty: (nodes: XmlNode[], name: string) => select(nodes, String(name)).length > 0,
  [marks.filter]: (nodes, isKept: (node: object) => unknown) => listOf(nodes.filter((node) => isKept(listOf([node])))),
};

const lists = new WeakMap<object, XmlNode[]>();

/** `order.name` is the children of that name and `order.name()` a method, so a list can be called as the method. */
function listOf(nodes: XmlNode[], owner = nodes, key = ''): object {
  const call = (...values: never[]): unknown => {
    if (Object.hasOwn(methods, key)) return methods[key](owner, values[0]);
    // As in E4X, a node answers to the methods of its text.
    const ofText: unknown = Reflect.get(String.prototype, key);
    if (typeof ofText === 'function') return Reflect.apply(ofText, textOf(owner), values);
    throw new UnsupportedError(`The E4X method ${key}`);
  };
  const list = new Proxy(call, {
    get(_, name) {
      if (typeof name === 'symbol') return name === Symbol.toPrimitive ? () => textOf(nodes) : undefined;
      return /^\d+$/.test(name) && Number(name) >= nodes.length ? undefined : listOf(select(nodes, name), nodes, name);
    },
    has: (_, name) => typeof name === 'string' && (name[0] === marks.attribute || select(nodes, name).length > 0),
    set() {
      throw new UnsupportedError('Changing an E4X value');
    },
  });
  lists.set(list, nodes);
  return list;
}

/** Each node of an E4X value as a value of its own; undefined for anything else. */
export const xmlItems = (value: unknown): object[] | undefined =>
  lists.get(value as object)?.map((node) => listOf([node]));

export function Namespace(...prefixAndUri: unknown[]): object {
  const uri = String(prefixAndUri.at(-1));
  return { uri, toString: () => uri };
}

/** E4X for one scope of scripts. Its values can be made and read, and not changed. */
export class XmlScope {
  /** The namespace of names without a prefix. */
  space: unknown = '';

  parse(source: unknown): object {
    const text = `<list>${String(source).replace(/^\s*<\?xml[^>]*>/, '')}</list>`;
    const verdict = XMLValidator.validate(text);
    if (verdict !== true) throw new TypeError(`The text is not well-formed XML: ${verdict.err.msg}`);
    const options = {
      preserveOrder: true,
      ignoreAttributes: false,
      attributeNamePrefix: '',
      parseTagValue: false,
      htmlEntities: true,
      ignorePiTags: true,
    };
    const [{ list }] = new XMLParser(options).parse(text) as { list: Parsed[] }[];
    return listOf(nodesOf(list, this));
  }

  /** Takes markup and embedded values in turn. A value that is not XML stays text. */
  literal(...parts: unknown[]): object {
    const embedded = (value: unknown): string => {
      const nodes = lists.get(value as object);
      return nodes ? markupOf(nodes) : escaped(String(value)).replaceAll('>', '&gt;').replaceAll('"', '&quot;');
    };
    return this.parse(
      parts
        .map((part, i) => (i % 2 ? embedded(part) : part))
        .join('')
        .replace(/^<>|<\/>$/g, ''),
    );
  }

  /** The property name for `space::name`. */
  qualify(mark: string, space: unknown, name: string): string {
    return `${mark}{${String(space)}}${name}`;
  }
}
