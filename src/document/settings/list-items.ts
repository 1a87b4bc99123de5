import { addElement, insertChild, removeChild, splitPath } from '../xml-edit.js';
import { element, findAll, tagName, type XmlNode } from '../xml.js';

/** How a list keeps its items in the XML. `node` is the element that holds the list, and indexes are in range. */
export interface ListItems {
  /** The items have no elements of their own, and share one. */
  areParallel?: boolean;
  /** An element for each item, to read from. */
  find(node: XmlNode): XmlNode[];
  edit(node: XmlNode, index: number, change: (item: XmlNode) => void): void;
  /** Inserts an empty item. */
  insert(node: XmlNode, index: number): void;
  remove(node: XmlNode, index: number): void;
  /** `to` is the index that the item has afterwards. */
  move(node: XmlNode, from: number, to: number): void;
}

/** Each item is one element at `path`. */
export function repeatedElements(path: string): ListItems {
  const parentOf = (node: XmlNode, item: XmlNode): XmlNode =>
    findAll(node, splitPath(path).parentPath).find(({ children }) => children.includes(item)) as XmlNode;

  function insertBeside(node: XmlNode, neighbour: XmlNode, item: XmlNode, side: 'before' | 'after'): void {
    const parent = parentOf(node, neighbour);
    insertChild(parent, item, parent.children.indexOf(neighbour) + (side === 'after' ? 1 : 0));
  }

  return {
    find: (node) => findAll(node, path),
    edit: (node, index, change) => change(findAll(node, path)[index]),
    insert(node, index) {
      const next = findAll(node, path).at(index);
      if (next) insertBeside(node, next, element(splitPath(path).tag), 'before');
      else addElement(node, path);
    },
    remove(node, index) {
      const item = findAll(node, path)[index];
      removeChild(parentOf(node, item), item);
    },
    move(node, from, to) {
      if (from === to) return;
      const items = findAll(node, path);
      removeChild(parentOf(node, items[from]), items[from]);
      insertBeside(node, items[to], items[from], to < from ? 'before' : 'after');
    },
  };
}

/** The items share one element at `path`, in which the nth element with each of `tags` belongs to the nth item. */
export function parallelElements(path: string, tags: readonly string[]): ListItems {
  /** The first tag decides how many items there are. */
  const countIn = (holder: XmlNode): number => findAll(holder, tags[0]).length;
  const partsOf = (holder: XmlNode, index: number): XmlNode[] =>
    tags.flatMap((tag) => findAll(holder, tag)[index] ?? []);

  /** An edited file may have several holders. An index past the end belongs to the last one. */
  function locate(node: XmlNode, index: number): { holder: XmlNode; at: number } {
    const holders = findAll(node, path);
    let at = index;
    for (const holder of holders) {
      if (at < countIn(holder) || holder === holders.at(-1)) return { holder, at };
      at -= countIn(holder);
    }
    return { holder: addElement(node, path), at };
  }

  /** Makes an element the one at `at` among those of its tag, and puts it as near to the rest of its item as it can. */
  function insertPart(holder: XmlNode, at: number, tag: string, part: XmlNode): void {
    const indexOf = (child: XmlNode): number => holder.children.indexOf(child);
    // The earlier items need an element of this tag too, or the new one would count as theirs.
    if (findAll(holder, tag).length < at) insertPart(holder, at - 1, tag, element(tag));
    const earlierParts = tags.slice(0, tags.indexOf(tag)).flatMap((each) => findAll(holder, each)[at] ?? []);
    const predecessors = [...partsOf(holder, at - 1), ...earlierParts];
    const successor = findAll(holder, tag).at(at);
    const latest = successor ? indexOf(successor) : holder.children.length;
    insertChild(
      holder,
      part,
      predecessors.length ? Math.min(Math.max(...predecessors.map(indexOf)) + 1, latest) : latest,
    );
  }

  function insertItem(node: XmlNode, index: number, parts: XmlNode[]): void {
    const { holder, at } = locate(node, index);
    for (const tag of tags) {
      const part = parts.find(({ name }) => name === tagName(tag));
      const isNeeded = tag === tags[0] || findAll(holder, tag).length >= Math.max(at, 1);
      if (part || isNeeded) insertPart(holder, at, tag, part ?? element(tag));
    }
  }

  function removeItem(node: XmlNode, index: number): XmlNode[] {
    const { holder, at } = locate(node, index);
    const parts = partsOf(holder, at);
    for (const part of parts) removeChild(holder, part);
    return parts;
  }

  return {
    areParallel: true,
    find: (node) =>
      findAll(node, path).flatMap((holder) => {
        const columns = tags.map((tag) => findAll(holder, tag));
        return columns[0].map((_, index) => ({
          ...holder,
          children: columns.flatMap((column) => column[index] ?? []),
        }));
      }),
    edit(node, index, change) {
      const { holder, at } = locate(node, index);
      const parts = partsOf(holder, at);
      const item = element(holder.name, parts);
      change(item);
      for (const tag of tags) {
        const added = findAll(item, tag).find((part) => !parts.includes(part));
        if (added) insertPart(holder, at, tag, added);
      }
    },
    insert: (node, index) => insertItem(node, index, []),
    remove: removeItem,
    move: (node, from, to) => insertItem(node, to, removeItem(node, from)),
  };
}
