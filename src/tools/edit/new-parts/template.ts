import { element, tagName, type XmlNode } from '../../../document/xml.js';

/** An element as Spoon writes it when it is new. */
export interface Template {
  tag: string;
  text: string;
  /** It stands for each item of a list, or for a part of each item of a parallel list. A new element has none of these. */
  isItem: boolean;
  children: Template[];
}

export const template = (tag: string, text = '', children: Template[] = []): Template => ({
  tag,
  text,
  isItem: false,
  children,
});

export function elementFrom({ tag, text, children }: Template): XmlNode {
  return element(tag, children.length ? children.filter(({ isItem }) => !isItem).map(elementFrom) : text);
}

/** The template at a path. Where a new element has items already, this is the one for further items. */
export function templateAt(root: Template, path: string): Template | undefined {
  let found: Template | undefined = root;
  for (const tag of path.split('/').filter(Boolean))
    found = found?.children.findLast((child) => tagName(child.tag) === tagName(tag));
  return found;
}
