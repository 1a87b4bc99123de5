// Edits change the tree in place. What they leave alone keeps its markup, so it is saved as it was loaded.
import { hasLineBreak, textOfContent } from './xml-content.js';
import { element, find, findAll, type Markup, type XmlNode } from './xml.js';

interface EditableNode {
  text: string;
  children: XmlNode[];
  markup: Markup;
}

let edits = 0;

/** Changes with every edit, so that a cache of values read from a tree can tell when it is out of date. */
export const editCount = (): number => edits;

function editable(node: XmlNode): EditableNode {
  edits++;
  return node as unknown as EditableNode;
}

/** Copies share their markup, so it is replaced and never changed. */
function changeMarkup(node: XmlNode, changes: Partial<Markup>): void {
  editable(node).markup = { ...node.markup, ...changes };
}

/** A copy that can be edited without changing the original. */
export const copyOf = <Node extends XmlNode>(node: Node): Node => ({ ...node, children: node.children.map(copyOf) });

export function setText(node: XmlNode, text: string): void {
  if (text === node.text) return;
  if (node.children.length) throw new Error(`The element <${node.name}> holds other elements, so it cannot hold text.`);
  editable(node).text = text;
}

/** The text before the child at an index, or before the end tag if there is no such child. */
function gapAt(parent: XmlNode, index: number): string {
  return parent.children.at(index)?.markup.before ?? parent.markup.content;
}

function setGapAt(parent: XmlNode, index: number, gap: string): void {
  const child = parent.children.at(index);
  if (child) changeMarkup(child, { before: gap });
  else changeMarkup(parent, { content: gap });
}

/** The blanks and comments that end the line of the previous tag. */
const REST_OF_LINE = /^(?:[ \t]*<!--(?:(?!-->).)*-->)*[ \t]*(?=[\r\n]|$)/;

/** Inserts an element that is in no tree, by default as the last child. */
export function insertChild(parent: XmlNode, child: XmlNode, index = parent.children.length): void {
  if (!parent.children.length) {
    // The parent's text gives way to the child, and its comments and its line break stay.
    if (textOfContent(parent.markup.content).trim()) changeMarkup(parent, { content: '' });
    editable(parent).text = '';
  }
  const gap = gapAt(parent, index);
  const before = REST_OF_LINE.exec(gap)?.[0] ?? '';
  setGapAt(parent, index, gap.slice(before.length));
  changeMarkup(child, { before });
  editable(parent).children.splice(index, 0, child);
}

/** Removes an element and its line. The comments and blank lines around it stay. */
export function removeChild(parent: XmlNode, child: XmlNode): void {
  const index = parent.children.lastIndexOf(child);
  if (index < 0) throw new Error(`The element <${child.name}> is not in <${parent.name}>.`);
  editable(parent).children.splice(index, 1);

  const { before, lead } = child.markup;
  const next = parent.children.at(index);
  const gap = gapAt(parent, index);
  setGapAt(parent, index, before + gap);
  // An element that shared the line now starts it.
  if (next?.markup.lead === '' && !hasLineBreak(gap)) changeMarkup(next, { lead });
  if (!parent.children.length) editable(parent).text = textOfContent(parent.markup.content);
}

/** Removes every element at a path. */
export function removeAll(node: XmlNode, path: string): void {
  const { parentPath, tag } = splitPath(path);
  for (const parent of findAll(node, parentPath))
    for (const child of findAll(parent, tag).reverse()) removeChild(parent, child);
}

export function splitPath(path: string): { parentPath: string; tag: string } {
  const slash = path.lastIndexOf('/');
  return { parentPath: path.slice(0, Math.max(0, slash)), tag: path.slice(slash + 1) };
}

/** Adds an element at a path, after the others of its name. Missing parents are added too. */
export function addElement(node: XmlNode, path: string): XmlNode {
  const { parentPath, tag } = splitPath(path);
  const child = element(tag);
  const isNamesake = ({ name }: XmlNode): boolean => name === child.name;
  const parent =
    findAll(node, parentPath).findLast(({ children }) => children.some(isNamesake)) ?? elementAt(node, parentPath);
  const last = parent.children.findLastIndex(isNamesake);
  insertChild(parent, child, last < 0 ? undefined : last + 1);
  return child;
}

/** The first element at a path, which is added if there is none. */
export const elementAt = (node: XmlNode, path: string): XmlNode => find(node, path) ?? addElement(node, path);

/** Makes `textAt` give a text. No element is added for an empty one. */
export function setTextAt(node: XmlNode, path: string, text: string): void {
  const filled = findAll(node, path).filter((each) => each.text);
  if (text) setText(filled[0] ?? elementAt(node, path), text);
  else for (const each of filled) setText(each, '');
}
