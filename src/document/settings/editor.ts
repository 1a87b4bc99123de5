import { copyOf, elementAt } from '../xml-edit.js';
import { element, find, type XmlNode } from '../xml.js';
import type { ListItems } from './list-items.js';
import type { NewValue, Schema, WrittenValue } from './setting.js';
import { settingWithTag, writeValue, writeValues, writtenValue, writtenValues } from './written.js';

/**
 * Reads and changes the written settings of one step or entry. A path is a tag as the reference pages list it, with an
 * index for each list on the way, such as `fields/field[0]/name`. A change that fails changes nothing.
 */
export class SettingsEditor {
  /** A job entry that is drawn several times has an element for each copy. They are all changed alike. */
  constructor(
    private readonly schema: Schema,
    private readonly nodes: readonly XmlNode[],
  ) {}

  /** Without a path, gives all settings by their tags. */
  get(path?: string): WrittenValue {
    return valueAt(this.schema, this.nodes[0], path);
  }

  set(path: string, value: NewValue): void {
    this.#change(path, (schema, node, tag) => {
      if (tag === undefined) writeValues(schema, node, value, path);
      else writeValue(settingWithTag(schema, tag), node, value);
    });
  }

  /** Adds an item to a list, by default at its end. */
  add(path: string, item: Readonly<Record<string, NewValue>>, index?: number): void {
    this.#changeList(path, ({ items, parts, holder, length }) => {
      const at = index ?? length;
      requireIndex(at, length + 1, path);
      items.insert(holder, at);
      items.edit(holder, at, (added) => writeValues(parts, added, item, path));
    });
  }

  remove(path: string, index: number): void {
    this.#changeList(path, ({ items, holder, length }) => {
      requireIndex(index, length, path);
      items.remove(holder, index);
    });
  }

  /** Moves an item of a list, so that its index becomes `to`. */
  move(path: string, from: number, to: number): void {
    this.#changeList(path, ({ items, holder, length }) => {
      requireIndex(from, length, path);
      requireIndex(to, length, path);
      if (from !== to) items.move(holder, from, to);
    });
  }

  #change(path: string, change: Change): void {
    // Trying it on copies first keeps a refused change from being half made.
    for (const node of [...this.nodes.map(copyOf), ...this.nodes]) changeAt(this.schema, node, path, change);
  }

  #changeList(path: string, change: (list: FoundList) => void): void {
    this.#change(path, (schema, node, tag) => {
      if (tag === undefined) throw new Error(`"${path}" is an item, not a list.`);
      change(listAt(schema, node, tag, elementAt));
    });
  }
}

/** Gets the innermost list item on a path (or the step), and the rest of the path, which is undefined if it ends there. */
type Change = (schema: Schema, node: XmlNode, tag: string | undefined) => void;

interface FoundList {
  items: ListItems;
  parts: Schema;
  holder: XmlNode;
  length: number;
}

function listAt(schema: Schema, node: XmlNode, tag: string, holderAt: typeof find): FoundList {
  const { setting, holderPath } = settingWithTag(schema, tag);
  const { items, parts } = setting;
  if (!items || !parts) throw new Error(`The setting "${tag}" is not a list.`);
  const holder = holderAt(node, holderPath) ?? element('missing');
  return { items, parts, holder, length: items.find(holder).length };
}

function requireIndex(index: number, limit: number, tag: string): void {
  if (!Number.isInteger(index) || index < 0 || index >= limit)
    throw new Error(`The index ${index} is out of range for the list "${tag}".`);
}

/** Follows a path into its first list item, if it names one. */
function firstItem(
  schema: Schema,
  node: XmlNode,
  path = '',
): (FoundList & { index: number; rest?: string }) | undefined {
  const match = /^(.*?)\[(\d+)\](?:\/(.*))?$/.exec(path);
  if (!match) return undefined;
  const list = listAt(schema, node, match[1], find);
  const index = Number(match[2]);
  requireIndex(index, list.length, match[1]);
  return { ...list, index, rest: match.at(3) };
}

function valueAt(schema: Schema, node: XmlNode, path: string | undefined): WrittenValue {
  if (path === undefined) return writtenValues(schema, node);
  const item = firstItem(schema, node, path);
  if (!item) return writtenValue(settingWithTag(schema, path), node);
  return valueAt(item.parts, item.items.find(item.holder)[item.index], item.rest);
}

function changeAt(schema: Schema, node: XmlNode, path: string | undefined, change: Change): void {
  const item = firstItem(schema, node, path);
  if (item) item.items.edit(item.holder, item.index, (inner) => changeAt(item.parts, inner, item.rest, change));
  else change(schema, node, path);
}
