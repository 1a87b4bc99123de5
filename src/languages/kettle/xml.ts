import { sameName } from '../../values/names.js';
import { File } from '../jdk/io/file.js';
import { List } from '../jdk/collections.js';
import { rethrowAs } from '../jdk/objects.js';
import { defineClass } from '../jdk/types.js';
import { parseDocument, xmlText } from '../jdk/xml/markup.js';
import type { DomNode } from '../jdk/xml/nodes.js';

const childrenNamed = (node: DomNode | null, tag: string): DomNode[] =>
  node?.children.filter(({ name }) => sameName(name, tag)) ?? [];

const valueOf = (node: DomNode | null): string | null =>
  node?.children.find((child) => !child.isContainer)?.text ?? null;

function subNode(node: DomNode | null, tag: string, inner?: string): DomNode | null {
  const child = childrenNamed(node, tag)[0] ?? null;
  return inner === undefined ? child : subNode(child, inner);
}

const load = (read: () => string): DomNode => rethrowAs('KettleXMLException', () => parseDocument(read()));

defineClass(
  'XMLHandler',
  'org.pentaho.di.core.xml.XMLHandler',
  {},
  {
    'static Document loadXMLString(String)': (text) => load(() => text),
    'static Node loadXMLString(String,String)': (text, tag) =>
      subNode(
        load(() => text),
        tag,
      ),
    'static Document loadXMLFile(String)': (name) => load(() => xmlText(new File(name).read())),
    'static Node getSubNode(Node?,String,String=)': subNode,
    'static Node getSubNodeByNr(Node?,String,int)': (node, tag, index) => childrenNamed(node, tag)[index] ?? null,
    'static List getNodes(Node?,String)': (node, tag) => new List(childrenNamed(node, tag)),
    'static int countNodes(Node?,String)': (node, tag) => childrenNamed(node, tag).length,
    'static String getNodeValue(Node?)': valueOf,
    'static String getTagValue(Node?,String,String=)': (node, tag, inner) => valueOf(subNode(node, tag, inner)),
    'static String getTagAttribute(Node?,String)': (node, name) => node?.attribute(name)?.text ?? null,
  },
);

defineClass(
  'XMLCheck',
  'org.pentaho.di.core.xml.XMLCheck',
  {},
  // As in Kettle, XML that is not well-formed is an exception, and not false.
  { 'static boolean isXMLWellFormed(InputStream)': (source) => Boolean(load(() => xmlText(source.take()))) },
);
