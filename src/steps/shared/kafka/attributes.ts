// Kafka's steps keep some settings in attributes, which no other step does.
import { insertChild, removeChild } from '../../../document/xml-edit.js';
import { element, type XmlNode } from '../../../document/xml.js';
import type { NewValue } from '../../../sdk/index.js';

export type TextRow = Record<string, string>;

const escaped = (value: string): string => value.replace(/[&<>"]|[^ -~]/gu, (each) => `&#${each.codePointAt(0)};`);

export function elementWith(tag: string, attributes: TextRow, text = ''): XmlNode {
  const plain = element(tag, text);
  const written = Object.entries(attributes).map(([name, value]) => ` ${name}="${escaped(value)}"`);
  return { ...plain, markup: { ...plain.markup, startTag: `<${tag}${written.join('')}/>` } };
}

/** The rows that a setting is changed to, each with a text for every column. */
export function rowsOf(value: NewValue, tag: string, columns: TextRow): TextRow[] {
  const keys = Object.keys(columns);
  const isRow = (row: unknown): boolean =>
    typeof row === 'object' &&
    Object.entries(row ?? {}).every(([key, cell]) => keys.includes(key) && typeof cell === 'string');
  if (!Array.isArray(value) || !value.every(isRow))
    throw new Error(`The setting "${tag}" takes an array of objects with the texts ${keys.join(', ')}.`);
  return (value as Partial<TextRow>[]).map((row) => Object.fromEntries(keys.map((key) => [key, row[key] ?? ''])));
}

/** Puts elements in the place of some of a parent's children. A child whose row is still wanted keeps its markup. */
export function replaceRows(
  parent: XmlNode,
  old: readonly XmlNode[],
  wanted: readonly XmlNode[],
  rowOf: (node: XmlNode) => TextRow,
): void {
  const unused = new Set(old);
  const start = old.length ? parent.children.indexOf(old[0]) : parent.children.length;
  const children = wanted.map((node) => {
    const same = [...unused].find((each) => JSON.stringify(rowOf(each)) === JSON.stringify(rowOf(node)));
    return same && unused.delete(same) ? same : node;
  });
  for (const child of [...old]) removeChild(parent, child);
  for (const [index, child] of children.entries()) insertChild(parent, child, start + index);
}
