import { xmlName } from '../../../formats/xml/markup.js';
import { File } from '../io/file.js';
import { constants, defineClass } from '../types.js';
import { parseDocument, xmlText } from './markup.js';
import { DomNode, nodeTypes } from './nodes.js';

/** A NodeList or a NamedNodeMap. That of a node's children follows their changes. */
export class NodeList {
  constructor(readonly nodes: readonly DomNode[]) {}
}

/** Both the factory and the builder that it makes. */
class DocumentBuilder {
  knowsNamespaces = false;
}

export class InputSource {
  constructor(readonly text: string) {}
}

declare module '../signatures.js' {
  interface Held {
    Node: DomNode;
    Element: DomNode;
    Attr: DomNode;
    Text: DomNode;
    Document: DomNode;
    NodeList: NodeList;
    DocumentBuilder: DocumentBuilder;
    InputSource: InputSource;
  }
}

/** Joins texts that follow each other, and drops empty ones. */
function normalize(node: DomNode): void {
  for (const child of [...node.children]) {
    const previous = child.sibling(-1);
    if (child.kind !== 'Text') normalize(child);
    else if (previous?.kind === 'Text') previous.text += node.remove(child).text;
    else if (!child.text) node.remove(child);
  }
}

const localNameOf = ({ name }: DomNode): string => name.slice(name.indexOf(':') + 1);
const fits = (wanted: string | null, actual: string): boolean => wanted === '*' || (wanted ?? '') === actual;

const searches = {
  'NodeList getElementsByTagName(String)': (self: DomNode, name: string) =>
    new NodeList(self.descendants.filter((each) => fits(name, each.name))),
  'NodeList getElementsByTagNameNS(String?,String)': (self: DomNode, uri: string | null, name: string) =>
    new NodeList(self.descendants.filter((each) => fits(uri, each.uri) && fits(name, localNameOf(each)))),
};

defineClass(
  'Node',
  'org.w3c.dom.Node',
  {},
  {
    'String getNodeName()': (self) => self.name,
    'String getLocalName()': (self) =>
      self.document.knowsNamespaces && self.name[0] !== '#' ? localNameOf(self) : null,
    'String getNamespaceURI()': (self) => self.uri || null,
    'String getPrefix()': (self) => (self.document.knowsNamespaces && self.prefix) || null,
    'short getNodeType()': (self) => nodeTypes[self.kind],
    'String getNodeValue()': (self) => (self.isContainer ? null : self.text),
    'void setNodeValue(String)'(self, text) {
      if (!self.isContainer) self.text = text;
    },
    'String getTextContent()': (self) => (self.kind === 'Document' ? null : self.text),
    'void setTextContent(String?)': (self, text) => (self.text = text ?? ''),
    'Document getOwnerDocument()': (self) => self.owner,
    'Node getParentNode()': (self) => (self.kind === 'Attr' ? null : self.parent),
    'NodeList getChildNodes()': (self) => new NodeList(self.children),
    'boolean hasChildNodes()': (self) => self.children.length > 0,
    'Node getFirstChild()': (self) => self.children[0] ?? null,
    'Node getLastChild()': (self) => self.children.at(-1) ?? null,
    'Node getNextSibling()': (self) => self.sibling(1),
    'Node getPreviousSibling()': (self) => self.sibling(-1),
    'NodeList getAttributes()': (self) => (self.kind === 'Element' ? new NodeList(self.attributes) : null),
    'boolean hasAttributes()': (self) => self.attributes.length > 0,
    'Node appendChild(Node)': (self, child) => self.insert(child),
    'Node insertBefore(Node,Node?)': (self, child, before) => self.insert(child, before),
    'Node removeChild(Node)': (self, child) => self.remove(child),
    'Node replaceChild(Node,Node)'(self, child, old) {
      self.insert(child, old);
      return self.remove(old);
    },
    'Node cloneNode(boolean)': (self, isDeep) => self.copy(isDeep),
    'void normalize()': normalize,
    ...constants('short', {
      ELEMENT_NODE: nodeTypes.Element,
      ATTRIBUTE_NODE: nodeTypes.Attr,
      TEXT_NODE: nodeTypes.Text,
      CDATA_SECTION_NODE: nodeTypes.CDATASection,
      PROCESSING_INSTRUCTION_NODE: nodeTypes.ProcessingInstruction,
      COMMENT_NODE: nodeTypes.Comment,
      DOCUMENT_NODE: nodeTypes.Document,
    }),
  },
);

defineClass(
  'Element',
  'org.w3c.dom.Element',
  { parents: ['Node'] },
  {
    'String getTagName()': (self) => self.name,
    'String getAttribute(String)': (self, name) => self.attribute(name)?.text ?? '',
    'Attr getAttributeNode(String)': (self, name) => self.attribute(name),
    'boolean hasAttribute(String)': (self, name) => self.attribute(name) !== null,
    'void setAttribute(String,String?)': (self, name, value) => self.setAttribute(xmlName(name), value ?? ''),
    'void removeAttribute(String)': (self, name) => self.setAttribute(name, undefined),
    ...searches,
  },
);

defineClass(
  'Attr',
  'org.w3c.dom.Attr',
  { parents: ['Node'] },
  {
    'String getName()': (self) => self.name,
    'String getValue()': (self) => self.text,
    'void setValue(String)': (self, text) => (self.text = text),
  },
);

for (const [id, parent] of Object.entries({
  CharacterData: 'Node',
  Text: 'CharacterData',
  CDATASection: 'Text',
  Comment: 'CharacterData',
  ProcessingInstruction: 'Node',
})) {
  defineClass(id as 'Text', `org.w3c.dom.${id}`, { parents: [parent] }, { 'String getData()': (self) => self.text });
}

defineClass(
  'Document',
  'org.w3c.dom.Document',
  { parents: ['Node'] },
  {
    'Element getDocumentElement()': (self) => self.children.find(({ kind }) => kind === 'Element') ?? null,
    'Element createElement(String)': (self, name) => new DomNode('Element', self, xmlName(name)),
    'Text createTextNode(String?)': (self, text) => new DomNode('Text', self, '', text ?? ''),
    'CDATASection createCDATASection(String)': (self, text) => new DomNode('CDATASection', self, '', text),
    'Comment createComment(String)': (self, text) => new DomNode('Comment', self, '', text),
    'Node importNode(Node,boolean)': (self, node, isDeep) => node.copy(isDeep, self),
    ...searches,
  },
);

defineClass(
  'NodeList',
  ['org.w3c.dom.NodeList', 'org.w3c.dom.NamedNodeMap'],
  { heldBy: NodeList },
  {
    'int getLength()': ({ nodes }) => nodes.length,
    'Node item(int)': ({ nodes }, index) => nodes[index] ?? null,
    'Node getNamedItem(String)': ({ nodes }, name) => nodes.find((each) => each.name === name) ?? null,
  },
);

defineClass(
  'InputSource',
  'org.xml.sax.InputSource',
  { heldBy: InputSource },
  {
    'new(Reader)': (reader) => new InputSource(reader.take()),
    'new(InputStream)': (source) => new InputSource(xmlText(source.take())),
  },
);

defineClass(
  'DocumentBuilder',
  ['javax.xml.parsers.DocumentBuilder', 'javax.xml.parsers.DocumentBuilderFactory'],
  { heldBy: DocumentBuilder, hasEffects: true },
  {
    'static DocumentBuilder newInstance()': () => new DocumentBuilder(),
    'DocumentBuilder newDocumentBuilder()': (self) => Object.assign(new DocumentBuilder(), self),
    'void setNamespaceAware(boolean)': (self, isOn) => (self.knowsNamespaces = isOn),
    // Code sets features to keep the parser from loading anything, and it never does.
    'void setFeature(String,boolean)': () => undefined,
    'Document newDocument()': () => new DomNode('Document', null),
    'Document parse(InputSource)': (self, { text }) => parseDocument(text, self.knowsNamespaces),
    'Document parse(InputStream)': (self, source) => parseDocument(xmlText(source.take()), self.knowsNamespaces),
    'Document parse(File)': (self, file) => parseDocument(xmlText(file.read()), self.knowsNamespaces),
    'Document parse(String)': (self, name) => parseDocument(xmlText(new File(name).read()), self.knowsNamespaces),
  },
);
