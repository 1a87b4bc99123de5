import { maskSecrets } from '../../project/secrets.js';

/**
 * `value`: the one is made from the other. `influence`: it decides which rows there are, their order, or which value is
 * taken. `unknown`: it may do either, or nothing.
 */
export type Dependence = 'value' | 'influence' | 'unknown';

export type DatasetKind = 'table' | 'file' | 'url';

export interface LineageNode {
  /** Its place in the list of nodes. */
  id: number;
  kind:
    | 'job'
    | 'transformation'
    | 'step'
    | DatasetKind
    | 'connection'
    | 'variable'
    | 'program'
    /** A dataset's column. The one named `*` stands for any of them. */
    | 'column'
    /** A value as a step makes it. */
    | 'field'
    /** Which rows a step or a dataset has, and their order. */
    | 'rows'
    /** Something that cannot be known. Its name says why. */
    | 'unknown';
  name: string;
  /** The file, step or dataset that it is part of. */
  parent?: number;
  /** A step's type, a table's connection, or why a job or transformation cannot be read. */
  detail?: string;
}

/** An edge points the way that data goes, and from a step to the file that it calls. */
export interface LineageEdge {
  from: number;
  to: number;
  kind: Dependence | 'reads' | 'writes' | 'calls';
}

export interface LineageGraph {
  nodes: LineageNode[];
  edges: LineageEdge[];
}

/** The start of an edge that has no end yet. */
export interface Link {
  node: number;
  kind: Dependence;
}

const WEAKEST_LAST: Dependence[] = ['value', 'influence', 'unknown'];

/** The dependence across two edges in a row. */
export const weaker = (one: Dependence, other: Dependence): Dependence =>
  WEAKEST_LAST.indexOf(one) > WEAKEST_LAST.indexOf(other) ? one : other;

export const linksAs = (kind: Dependence, links: readonly Link[]): Link[] =>
  links.map((link) => ({ node: link.node, kind: weaker(link.kind, kind) }));

export const linkTo = (node: number, kind: Dependence = 'value'): Link[] => [{ node, kind }];

export const distinct = (links: readonly Link[]): Link[] => [
  ...new Map(links.map((link) => [`${link.node} ${link.kind}`, link])).values(),
];

const EDGE_KINDS: LineageEdge['kind'][] = [...WEAKEST_LAST, 'reads', 'writes', 'calls'];
/** Two ids below this and a kind make one exact number. */
const MAX_NODES = 2 ** 25;

export class GraphBuilder {
  readonly #nodes: LineageNode[] = [];
  readonly #edges = new Map<number, LineageEdge>();
  readonly #shared = new Map<string, number>();

  add({ kind, name, parent, detail }: Omit<LineageNode, 'id'>, from: readonly Link[] = []): number {
    const id = this.#nodes.length;
    this.#nodes.push({ id, kind, name, parent, detail });
    this.link(from, id);
    return id;
  }

  /** The one node of its kind and parent that has this key. */
  shared(node: Omit<LineageNode, 'id'>, key = node.name): number {
    const wholeKey = `${node.kind} ${node.parent} ${key}`;
    const id = this.#shared.get(wholeKey) ?? this.add(node);
    this.#shared.set(wholeKey, id);
    return id;
  }

  describe(id: number, detail: string): void {
    this.#nodes[id].detail = detail;
  }

  edge(from: number, to: number, kind: LineageEdge['kind']): void {
    const key = (from * MAX_NODES + to) * EDGE_KINDS.length + EDGE_KINDS.indexOf(kind);
    if (from !== to) this.#edges.set(key, { from, to, kind });
  }

  link(from: readonly Link[], to: number): void {
    for (const { node, kind } of from) this.edge(node, to, kind);
  }

  /** Secrets are masked only now, when all of them have been seen. */
  finish(): LineageGraph {
    for (const node of this.#nodes) {
      node.name &&= maskSecrets(node.name);
      node.detail &&= maskSecrets(node.detail);
    }
    return { nodes: this.#nodes, edges: [...this.#edges.values()] };
  }
}

/** Adds the nodes that belong to one step or entry. */
export class StepNodes {
  constructor(
    readonly graph: GraphBuilder,
    readonly id: number,
  ) {}

  field(name: string, from: readonly Link[]): Link[] {
    return linkTo(this.graph.add({ kind: 'field', name, parent: this.id }, from));
  }

  rows(from: readonly Link[]): Link[] {
    if (!from.length) return [];
    return linkTo(this.graph.add({ kind: 'rows', name: '', parent: this.id }, linksAs('influence', from)), 'influence');
  }

  unknown(reason: string, from: readonly Link[] = []): Link[] {
    const id = this.graph.add({ kind: 'unknown', name: reason, parent: this.id }, linksAs('unknown', from));
    return linkTo(id, 'unknown');
  }

  uses(action: 'read' | 'write', node: number): void {
    if (action === 'read') this.graph.edge(node, this.id, 'reads');
    else this.graph.edge(this.id, node, 'writes');
  }
}
