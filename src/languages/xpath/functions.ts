import { Decimal } from '../../values/decimal.js';
import { axes, type TreeNode } from './tree.js';

/** An XPath value. A node-set is in document order. */
export type Item = string | number | boolean | TreeNode[];

export interface Context {
  node: TreeNode;
  position: number;
  size: number;
  /** The node at which the whole expression started, for `current()`. */
  current: TreeNode;
  variable: (name: string) => Item;
}

export type XPathFunction = (context: Context, ...values: Item[]) => Item;

export function stringOf(item: Item): string {
  if (Array.isArray(item)) return item.at(0)?.text ?? '';
  return typeof item === 'number' && /e/.test(String(item))
    ? Decimal.ofDouble(item).stripZeros(0).toString()
    : String(item);
}

export function numberOf(item: Item): number {
  if (typeof item === 'number' || typeof item === 'boolean') return Number(item);
  const text = stringOf(item);
  // Jaxen and Saxon also read a plus sign and an exponent, which XPath 1.0 does not have.
  return /^\s*[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?\s*$/i.test(text) ? Number(text) : NaN;
}

export const isTrue = (item: Item): boolean => Boolean(Array.isArray(item) ? item.length : item);

export function nodesOf(item: Item): TreeNode[] {
  if (!Array.isArray(item)) throw new Error(`"${String(item)}" is not a set of nodes.`);
  return item;
}

export const inDocumentOrder = (nodes: TreeNode[]): TreeNode[] => [...new Set(nodes)].sort((a, b) => a.order - b.order);

/** Defines a function of strings. Without an argument, it takes the context node. */
export const ofTexts =
  (work: (...texts: string[]) => Item): XPathFunction =>
  ({ node }, ...values) =>
    work(...(values.length ? values : [[node]]).map(stringOf));
const ofNode =
  (work: (node: TreeNode) => string): XPathFunction =>
  ({ node }, nodes = [node]) =>
    nodesOf(nodes).slice(0, 1).map(work).join();
const ofNumber =
  (work: (value: number) => number): XPathFunction =>
  ({ node }, value = [node]) =>
    work(numberOf(value));

const needing = (count: number, names: string): [string, number][] => names.split(' ').map((name) => [name, count]);

/** The minimum number of arguments of each function that needs any. */
export const minArguments = new Map([
  ...needing(1, 'upper-case lower-case evaluate count boolean not lang floor ceiling round sum node-set document'),
  ...needing(2, 'starts-with ends-with contains substring-before substring-after substring key format-number'),
  ...needing(3, 'translate'),
]);

export const coreFunctions: Record<string, XPathFunction> = {
  last: ({ size }) => size,
  position: ({ position }) => position,
  current: ({ current }) => [current],
  count: (_, nodes) => nodesOf(nodes).length,
  name: ofNode(({ name }) => name),
  'local-name': ofNode(({ local }) => local),
  'namespace-uri': ofNode(({ uri }) => uri),
  'generate-id': ofNode(({ order }) => `N${order}`),
  string: ofTexts((text) => text),
  concat: ofTexts((...texts) => texts.join('')),
  'starts-with': ofTexts((text, part) => text.startsWith(part)),
  contains: ofTexts((text, part) => text.includes(part)),
  'substring-before': ofTexts((text, part) => text.slice(0, Math.max(0, text.indexOf(part)))),
  'substring-after': ofTexts((text, part) => (text.includes(part) ? text.slice(text.indexOf(part) + part.length) : '')),
  substring(_, text, start, length = Infinity) {
    const from = Math.round(numberOf(start)) - 1;
    const to = from + Math.round(numberOf(length));
    return to > 0 && to > from ? stringOf(text).slice(Math.max(0, from), to) : '';
  },
  'string-length': ofTexts((text) => text.length),
  'normalize-space': ofTexts((text) =>
    text
      .split(/[ \t\r\n]+/)
      .filter(Boolean)
      .join(' '),
  ),
  translate: ofTexts((text, from, to) =>
    text.replace(/[^]/g, (each) => (from.includes(each) ? to.charAt(from.indexOf(each)) : each)),
  ),
  boolean: (_, item) => isTrue(item),
  not: (_, item) => !isTrue(item),
  true: () => true,
  false: () => false,
  lang({ node }, wanted) {
    const language =
      axes['ancestor-or-self'](node)
        .map((each) => each.attribute('xml:lang'))
        .find(Boolean) ?? '';
    return `${language}-`.toLowerCase().startsWith(`${stringOf(wanted)}-`.toLowerCase());
  },
  number: ofNumber((value) => value),
  floor: ofNumber(Math.floor),
  ceiling: ofNumber(Math.ceil),
  round: ofNumber(Math.round),
  sum: (_, nodes) => nodesOf(nodes).reduce((sum, node) => sum + numberOf([node]), 0),
  'node-set': (_, nodes) => nodesOf(nodes),
};
