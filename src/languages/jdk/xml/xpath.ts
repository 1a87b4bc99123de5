import { memoize } from '../../../values/memoize.js';
import { compileXPath, type Expression } from '../../xpath/compile.js';
import { coreFunctions, isTrue, nodesOf, numberOf, stringOf, type Item } from '../../xpath/functions.js';
import { TreeNode } from '../../xpath/tree.js';
import { raise, rethrowAs } from '../objects.js';
import { defineClass, namedConstants, typeNamed } from '../types.js';
import { InputSource, NodeList } from './dom.js';
import { parseDocument } from './markup.js';
import { DomNode } from './nodes.js';

const treeKinds = {
  Document: 'root',
  Element: 'element',
  Attr: 'attribute',
  Text: 'text',
  CDATASection: 'text',
  Comment: 'comment',
  ProcessingInstruction: 'processing-instruction',
} as const;

/** A DOM tree in XPath's data model, as it was at one time. */
class Snapshot {
  readonly changes = DomNode.changes;
  readonly copies = new Map<DomNode, TreeNode>();
  readonly originals = new Map<TreeNode, DomNode>();

  constructor(top: DomNode) {
    this.#add(top);
  }

  #add(node: DomNode, parent?: TreeNode): void {
    const name = node.name.startsWith('#') ? '' : node.name;
    const copy = new TreeNode(treeKinds[node.kind], parent, name, node.uri, node.isContainer ? '' : node.text);
    this.copies.set(node, copy);
    this.originals.set(copy, node);
    for (const inner of [...node.attributes, ...node.children]) if (!inner.declaresNamespace) this.#add(inner, copy);
  }
}

const snapshots = new WeakMap<DomNode, Snapshot>();
const topOf = (node: DomNode): DomNode => (node.parent ? topOf(node.parent) : node);

function snapshotOf(node: DomNode): Snapshot {
  const top = topOf(node);
  if (snapshots.get(top)?.changes !== DomNode.changes) snapshots.set(top, new Snapshot(top));
  return snapshots.get(top) as Snapshot;
}

const conversions: Record<string, (item: Item, originalOf: (node: TreeNode) => DomNode) => unknown> = {
  STRING: stringOf,
  NUMBER: numberOf,
  BOOLEAN: isTrue,
  NODE: (item, originalOf) => nodesOf(item).map(originalOf)[0] ?? null,
  NODESET: (item, originalOf) => new NodeList(nodesOf(item).map(originalOf)),
};

class Path {
  readonly #expression: Expression;

  constructor(source: string) {
    this.#expression = rethrowAs('XPathExpressionException', () => compileXPath(source, {}, coreFunctions));
  }

  evaluate(start: unknown, wanted = 'STRING'): unknown {
    const origin = start instanceof InputSource ? parseDocument(start.text, true) : start;
    if (!(origin instanceof DomNode)) raise('XPathExpressionException', 'An XPath needs a node to start at.');
    const { copies, originals } = snapshotOf(origin);
    const node = copies.get(origin) as TreeNode;
    function variable(name: string): never {
      throw new Error(`There is no variable $${name}.`);
    }
    return rethrowAs('XPathExpressionException', () => {
      const item = this.#expression({ node, current: node, position: 1, size: 1, variable });
      return conversions[wanted](item, (each) => originals.get(each) as DomNode);
    });
  }
}

const pathOf = memoize((source: string) => new Path(source));

declare module '../signatures.js' {
  interface Held {
    XPathExpression: Path;
    QName: string;
  }
}

defineClass('QName', 'javax.xml.namespace.QName', {});
defineClass('XPathConstants', 'javax.xml.xpath.XPathConstants', {}, namedConstants('QName', Object.keys(conversions)));

defineClass(
  'XPathExpression',
  'javax.xml.xpath.XPathExpression',
  { heldBy: Path },
  {
    'String evaluate(Object)': (self, start) => self.evaluate(start) as string,
    'Object evaluate(Object,QName)': (self, start, wanted) => self.evaluate(start, wanted),
  },
);

defineClass(
  'XPath',
  ['javax.xml.xpath.XPath', 'javax.xml.xpath.XPathFactory'],
  {},
  {
    'static XPath newInstance()': () => ({ javaType: typeNamed('XPath') }),
    'XPath newXPath()': (self) => self,
    'XPathExpression compile(String)': (_, source) => pathOf(source),
    'String evaluate(String,Object)': (_, source, start) => pathOf(source).evaluate(start) as string,
    'Object evaluate(String,Object,QName)': (_, source, start, wanted) => pathOf(source).evaluate(start, wanted),
  },
);
