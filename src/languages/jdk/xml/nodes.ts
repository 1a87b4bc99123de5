// The tree behind org.w3c.dom.
import { compareTexts, raise } from '../objects.js';
import { typeNamed, type JavaType } from '../types.js';

/** The number of each kind of node, by the id of its Java class. */
export const nodeTypes = {
  Element: 1,
  Attr: 2,
  Text: 3,
  CDATASection: 4,
  ProcessingInstruction: 7,
  Comment: 8,
  Document: 9,
};

export type NodeKind = keyof typeof nodeTypes;

const fixedNames: Partial<Record<NodeKind, string>> = {
  Text: '#text',
  CDATASection: '#cdata-section',
  Comment: '#comment',
  Document: '#document',
};

export class DomNode {
  /** Counts the changes to all trees, so that what is derived from one can tell that it is stale. */
  static changes = 0;
  readonly name: string;
  readonly children: DomNode[] = [];
  /** In the order of their names, as in Java. */
  readonly attributes: DomNode[] = [];
  parent: DomNode | null = null;
  /** For a document: whether its parser was told about namespaces. */
  knowsNamespaces = false;
  #value: string;

  constructor(
    readonly kind: NodeKind,
    readonly owner: DomNode | null,
    name = '',
    value = '',
  ) {
    this.name = fixedNames[kind] ?? name;
    this.#value = value;
  }

  get javaType(): JavaType {
    return typeNamed(this.kind);
  }

  get document(): DomNode {
    return this.owner ?? this;
  }

  get isText(): boolean {
    return this.kind === 'Text' || this.kind === 'CDATASection';
  }

  get isContainer(): boolean {
    return this.kind === 'Element' || this.kind === 'Document';
  }

  get declaresNamespace(): boolean {
    return this.kind === 'Attr' && /^xmlns\b/.test(this.name);
  }

  get prefix(): string {
    return this.name.slice(0, Math.max(0, this.name.indexOf(':')));
  }

  get uri(): string {
    if (!this.document.knowsNamespaces || (this.kind !== 'Element' && !this.prefix)) return '';
    return this.#declared(this.prefix ? `xmlns:${this.prefix}` : 'xmlns');
  }

  /** All the elements below it, in document order. */
  get descendants(): DomNode[] {
    return this.children.flatMap((child) => (child.kind === 'Element' ? [child, ...child.descendants] : []));
  }

  get text(): string {
    if (!this.isContainer) return this.#value;
    return this.children.map((child) => (child.isText || child.isContainer ? child.text : '')).join('');
  }

  set text(text: string) {
    DomNode.changes++;
    this.#value = text;
    for (const child of this.children.splice(0)) child.parent = null;
    if (this.isContainer && text) this.insert(new DomNode('Text', this.document, '', text));
  }

  sibling(distance: number): DomNode | null {
    const siblings = this.parent?.children ?? [];
    return siblings[siblings.indexOf(this) + distance] ?? null;
  }

  attribute(name: string): DomNode | null {
    return this.attributes.find((each) => each.name === name) ?? null;
  }

  setAttribute(name: string, value: string | undefined): void {
    DomNode.changes++;
    const others = this.attributes.splice(0).filter((each) => each.name !== name);
    if (value !== undefined)
      others.push(Object.assign(new DomNode('Attr', this.document, name, value), { parent: this }));
    this.attributes.push(...others.sort((a, b) => compareTexts(a.name, b.name)));
  }

  /** Adds a child before another, or at the end. */
  insert(child: DomNode, before: DomNode | null = null): DomNode {
    if (!this.isContainer || this.#isWithin(child)) raise('DOMException', 'The node cannot be added here.');
    child.parent?.remove(child);
    this.children.splice(before ? this.#placeOf(before) : this.children.length, 0, child);
    child.parent = this;
    DomNode.changes++;
    return child;
  }

  remove(child: DomNode): DomNode {
    this.children.splice(this.#placeOf(child), 1);
    child.parent = null;
    DomNode.changes++;
    return child;
  }

  copy(isDeep: boolean, owner = this.owner): DomNode {
    const copy = new DomNode(this.kind, owner, this.name, this.#value);
    for (const { name, text } of this.attributes) copy.setAttribute(name, text);
    if (isDeep) for (const child of this.children) copy.insert(child.copy(true, copy.document));
    return copy;
  }

  toString(): string {
    return `[${this.name}: ${this.isContainer ? null : this.text}]`;
  }

  #declared(name: string): string {
    return this.attribute(name)?.text ?? (this.parent ? this.parent.#declared(name) : '');
  }

  #isWithin(other: DomNode): boolean {
    return this === other || (this.parent !== null && this.parent.#isWithin(other));
  }

  #placeOf(child: DomNode): number {
    return child.parent === this ? this.children.indexOf(child) : raise('DOMException', 'The node is not a child.');
  }
}
