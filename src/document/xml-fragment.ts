// Elements apart from their file: as text to edit, and on their way into another file.
import { diffArrays } from 'diff';
import { insertChild, removeChild, setText } from './xml-edit.js';
import { parseDocument } from './xml-parse.js';
import { saveDocument } from './xml-save.js';
import type { XmlNode } from './xml.js';

/** A start tag with its attributes, as an empty element has it. */
const emptyTagOf = ({ markup }: XmlNode): string => markup.startTag.replace(/\s*\/?>$/, '/>');

/** A copy with no layout of its own, which takes that of the file that it is put in. */
export const asNew = (node: XmlNode): XmlNode => ({
  name: node.name,
  text: node.text,
  line: 0,
  children: node.children.map(asNew),
  markup: { before: '', lead: undefined, startTag: emptyTagOf(node), content: '', endTag: '' },
});

const parse = (text: string): ReturnType<typeof parseDocument> => parseDocument(new TextEncoder().encode(text), 'XML');

/** An element as indented text, without its comments. */
export function fragmentText(node: XmlNode): string {
  const { source } = parse('<sample>\n  <indented/>\n</sample>');
  return new TextDecoder().decode(saveDocument({ ...asNew(node), source }));
}

export const parseFragment = (text: string): XmlNode => asNew(parse(text));

const contentOf = (node: XmlNode): string =>
  JSON.stringify(emptyTagOf(node) + node.text) + `[${node.children.map(contentOf).join()}]`;

/** Gives an element the content of a new one. What is the same in both keeps its markup. */
export function giveContent(node: XmlNode, wanted: XmlNode): void {
  const old = [...node.children];
  const added = [...wanted.children];
  let leaving: XmlNode[] = [];
  let at = 0;
  const removeFirst = (count: number): void => leaving.splice(0, count).forEach((child) => removeChild(node, child));

  for (const run of diffArrays(old.map(contentOf), added.map(contentOf))) {
    if (run.removed) {
      leaving = old.splice(0, run.count);
    } else if (!run.added) {
      removeFirst(leaving.length);
      old.splice(0, run.count);
      added.splice(0, run.count);
      at += run.count;
    } else {
      for (const child of added.splice(0, run.count)) {
        const namesake = leaving.findIndex((each) => emptyTagOf(each) === emptyTagOf(child));
        removeFirst(Math.max(0, namesake));
        if (namesake < 0) insertChild(node, child, at);
        else giveContent(leaving.shift() as XmlNode, child);
        at++;
      }
    }
  }
  removeFirst(leaving.length);
  if (!wanted.children.length) setText(node, wanted.text);
}
