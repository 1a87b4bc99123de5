export type Namespaces = Record<string, string>;

let created = 0;

/** A node of XPath's data model. Nodes must be created in document order. */
export class TreeNode {
  readonly order = created++;
  readonly children: TreeNode[] = [];
  readonly attributes: TreeNode[] = [];
  readonly root: TreeNode;
  readonly local: string;
  /** The namespaces in scope, by prefix. */
  namespaces: Namespaces = {};
  /** Whether this text is written without escaping. */
  isRaw = false;

  constructor(
    readonly kind: 'root' | 'element' | 'attribute' | 'text' | 'comment' | 'processing-instruction',
    readonly parent?: TreeNode,
    readonly name = '',
    readonly uri = '',
    public value = '',
  ) {
    this.root = parent?.root ?? this;
    this.local = name.slice(name.indexOf(':') + 1);
    if (kind !== 'attribute' || !parent) parent?.children.push(this);
    else {
      const same = parent.attributes.findIndex((each) => each.local === this.local && each.uri === uri);
      parent.attributes[same < 0 ? parent.attributes.length : same] = this;
    }
  }

  get text(): string {
    if (this.kind !== 'root' && this.kind !== 'element') return this.value;
    return this.children.map((child) => (child.kind === 'text' || child.kind === 'element' ? child.text : '')).join('');
  }

  get elements(): TreeNode[] {
    return this.children.filter(({ kind }) => kind === 'element');
  }

  attribute(name: string): string | undefined {
    return this.attributes.find((each) => each.name === name)?.value;
  }

  addText(text: string, isRaw = false): void {
    const last = this.children.at(-1);
    if (last?.kind === 'text' && last.isRaw === isRaw) last.value += text;
    else if (text) new TreeNode('text', this, '', '', text).isRaw = isRaw;
  }

  /** Adds a copy of a node, and returns the node that its content belongs in. */
  addCopy(node: TreeNode, isDeep: boolean): TreeNode {
    if (node.kind === 'text') this.addText(node.value, node.isRaw);
    const copy =
      node.kind === 'text' || node.kind === 'root'
        ? this
        : new TreeNode(node.kind, this, node.name, node.uri, node.value);
    if (node.kind === 'element') copy.namespaces = node.namespaces;
    if (isDeep) for (const inner of [...node.attributes, ...node.children]) copy.addCopy(inner, true);
    return copy;
  }
}

export function uriOf(name: string, namespaces: Namespaces): string {
  const prefix = name.slice(0, Math.max(0, name.indexOf(':')));
  if (prefix && !(prefix in namespaces)) throw new Error(`The prefix of ${name} is not declared.`);
  return prefix && namespaces[prefix];
}

const descendants = (node: TreeNode): TreeNode[] => node.children.flatMap((child) => [child, ...descendants(child)]);
const ancestors = ({ parent }: TreeNode): TreeNode[] => (parent ? [parent, ...ancestors(parent)] : []);
const siblings = (node: TreeNode): TreeNode[] => (node.kind === 'attribute' ? [] : (node.parent?.children ?? []));

/** The nodes along each axis, nearest first. */
export const axes: Record<string, (node: TreeNode) => TreeNode[]> = {
  self: (node) => [node],
  child: (node) => node.children,
  attribute: (node) => node.attributes,
  parent: ({ parent }) => (parent ? [parent] : []),
  ancestor: ancestors,
  'ancestor-or-self': (node) => [node, ...ancestors(node)],
  descendant: descendants,
  'descendant-or-self': (node) => [node, ...descendants(node)],
  'following-sibling': (node) => siblings(node).filter(({ order }) => order > node.order),
  'preceding-sibling': (node) =>
    siblings(node)
      .filter(({ order }) => order < node.order)
      .reverse(),
  following: (node) =>
    descendants(node.root).filter((each) => each.order > node.order && !ancestors(each).includes(node)),
  preceding: (node) =>
    descendants(node.root)
      .filter((each) => each.order < node.order && !ancestors(node).includes(each))
      .reverse(),
};
