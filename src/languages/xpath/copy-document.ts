import { XmlCData, XmlComment, XmlElement, XmlText, XmlXPath, type XmlDocument, type XmlNode } from 'libxml2-wasm';
import { withXml } from '../../formats/xml/document.js';
import { fullName } from '../../formats/xml/nodes.js';
import { TreeNode } from './tree.js';

const CHILDREN = XmlXPath.compile('node()');

const isBlank = (text: string): boolean => !/[^ \t\r\n]/.test(text);

export interface CopyOptions {
  /** Tests whether an element's whitespace-only text nodes are removed. */
  stripsBlanks?: (element: TreeNode) => boolean;
  /** Called with each node except the root, and with its copy. */
  onCopy?: (node: XmlNode, copy: TreeNode) => void;
}

/** Copies one of libxml2's documents. */
export function copyOfDocument(document: XmlDocument, { stripsBlanks, onCopy }: CopyOptions): TreeNode {
  function add(node: XmlNode, parent: TreeNode, keepsBlanks: boolean): void {
    const count = parent.children.length;
    if (node instanceof XmlText || node instanceof XmlCData) {
      if (keepsBlanks || !isBlank(node.content) || !stripsBlanks?.(parent)) parent.addText(node.content);
    } else if (node instanceof XmlComment) new TreeNode('comment', parent, '', '', node.content);
    else if (!(node instanceof XmlElement))
      new TreeNode('processing-instruction', parent, node.eval('name()') as string, '', node.content);
    else {
      const element = new TreeNode('element', parent, fullName(node), node.namespaceUri);
      element.namespaces = { ...parent.namespaces, ...node.nsDeclarations };
      for (const each of node.attrs) {
        const copy = new TreeNode('attribute', element, fullName(each), each.namespaceUri, each.value);
        onCopy?.(each, copy);
      }
      const space = element.attribute('xml:space');
      for (const child of node.find(CHILDREN)) add(child, element, space ? space === 'preserve' : keepsBlanks);
    }

    // A text may have been joined to the one before it.
    if (count || parent.children.length) onCopy?.(node, parent.children[Math.min(count, parent.children.length - 1)]);
  }

  const root = new TreeNode('root');
  root.namespaces = { xml: 'http://www.w3.org/XML/1998/namespace' };
  for (const node of document.find('/node()')) add(node, root, false);
  return root;
}

export const treeOf = (source: string | Buffer, stripsBlanks?: CopyOptions['stripsBlanks']): TreeNode =>
  withXml(source, {}, (document) => copyOfDocument(document, { stripsBlanks }));
