// Every answer is read from the graph.
import { sameName } from '../../values/names.js';
import type { Place } from '../check/report.js';
import { weaker, type Dependence, type LineageEdge, type LineageGraph, type LineageNode } from './graph.js';

export interface Used {
  kind: LineageNode['kind'];
  name: string;
  /** A table's connection. */
  connection?: string;
}

export interface FileLineage {
  path: string;
  kind: LineageNode['kind'];
  /** Why it cannot be read. */
  fault?: string;
  calls: Place[];
  reads: Used[];
  writes: Used[];
  unknown: { step: string; reason: string }[];
}

export interface TableLineage extends Used {
  writers: Place[];
  readers: Place[];
}

/** A column that another depends on or feeds, or a step at which the trail starts or cannot be followed. */
export interface Related {
  dependence: Dependence;
  /** The table, file or URL. A step has none. */
  dataset?: Used;
  /** The column or field, or why nothing is known. */
  name: string;
  /** The steps between this and the nearest other column on the way, in the order that the data passes them. */
  via: Place[];
  /** How many datasets lie between. */
  distance: number;
}

export interface ColumnLineage {
  table: Used;
  column: string;
  /** If no file names the column, the table may not have it. */
  isNamed: boolean;
  sources: Related[];
  feeds: Related[];
}

const isDependence = (kind: LineageEdge['kind']): kind is Dependence => /^(value|influence|unknown)$/.test(kind);

const unique = <T>(items: readonly T[]): T[] => [
  ...new Map(items.map((item) => [JSON.stringify(item), item])).values(),
];

/** A table's name may be given without its schema. */
export const isNamed = (name: string, wanted: string): boolean =>
  sameName(name, wanted) || ['.', '/'].some((sign) => name.toLowerCase().endsWith(sign + wanted.toLowerCase()));

const usedOf = ({ kind, name, detail }: LineageNode): Used => ({ kind, name, ...(detail && { connection: detail }) });

type Found = Omit<Related, 'name' | 'dataset'> & { node: LineageNode };

interface Trail {
  id: number;
  dependence: Dependence;
  distance: number;
  before?: Trail;
}

export class Questions {
  readonly nodes: LineageNode[];
  readonly #into: LineageEdge[][];
  readonly #outOf: LineageEdge[][];
  readonly #parts: LineageNode[][];

  constructor({ nodes, edges }: LineageGraph) {
    this.nodes = nodes;
    this.#into = nodes.map(() => []);
    this.#outOf = nodes.map(() => []);
    this.#parts = nodes.map(() => []);
    for (const edge of edges) {
      this.#into[edge.to].push(edge);
      this.#outOf[edge.from].push(edge);
    }
    for (const node of nodes) if (node.parent !== undefined) this.#parts[node.parent].push(node);
  }

  before({ id }: LineageNode, kind: LineageEdge['kind']): LineageNode[] {
    return this.#into[id].filter((edge) => edge.kind === kind).map(({ from }) => this.nodes[from]);
  }

  after({ id }: LineageNode, kind: LineageEdge['kind']): LineageNode[] {
    return this.#outOf[id].filter((edge) => edge.kind === kind).map(({ to }) => this.nodes[to]);
  }

  partsOf({ id }: LineageNode, kind: LineageNode['kind']): LineageNode[] {
    return this.#parts[id].filter((part) => part.kind === kind);
  }

  parentOf({ parent }: LineageNode): LineageNode | undefined {
    return parent === undefined ? undefined : this.nodes[parent];
  }

  #placeOf(step: LineageNode): Place {
    return { file: this.parentOf(step)?.name ?? '', step: step.name };
  }

  files(): FileLineage[] {
    const files = this.nodes.filter(({ kind }) => kind === 'job' || kind === 'transformation');
    return files.map((file) => {
      const steps = this.partsOf(file, 'step');
      return {
        path: file.name,
        kind: file.kind,
        fault: file.detail,
        calls: steps.flatMap((step) => this.after(step, 'calls').map(({ name }) => ({ file: name, step: step.name }))),
        reads: unique(steps.flatMap((step) => this.before(step, 'reads').map(usedOf))),
        writes: unique(steps.flatMap((step) => this.after(step, 'writes').map(usedOf))),
        unknown: unique(
          steps.flatMap((step) => this.partsOf(step, 'unknown').map(({ name }) => ({ step: step.name, reason: name }))),
        ),
      };
    });
  }

  #datasetsNamed(wanted: string): LineageNode[] {
    return this.nodes.filter(({ kind, name }) => /^(table|file|url)$/.test(kind) && isNamed(name, wanted));
  }

  tables(wanted: string): TableLineage[] {
    return this.#datasetsNamed(wanted).map((table) => ({
      ...usedOf(table),
      writers: this.before(table, 'writes').map((step) => this.#placeOf(step)),
      readers: this.after(table, 'reads').map((step) => this.#placeOf(step)),
    }));
  }

  columns(table: string, column: string, unnamedIn: readonly number[]): ColumnLineage[] {
    return this.#datasetsNamed(table).flatMap((dataset) =>
      this.partsOf(dataset, 'column')
        .filter(({ name }) => sameName(name, column))
        .map((node) => ({
          table: usedOf(dataset),
          column: node.name,
          isNamed: !unnamedIn.includes(dataset.id),
          sources: this.#described(this.related(node, 'back')),
          feeds: this.#described(this.related(node, 'on')),
        })),
    );
  }

  /** All that can be reached from some nodes, by the shortest way of each kind of dependence, past at most so many datasets. */
  trails(starts: readonly number[], direction: 'back' | 'on', maxDistance = Infinity): Trail[] {
    const trails: Trail[] = starts.map((id) => ({ id, dependence: 'value', distance: 0 }));
    const seen = new Set(starts.map((id) => `${id} value`));
    for (const before of trails) {
      const distance = before.distance + (before.before && this.#isNamedColumn(before.id) ? 1 : 0);
      if (distance > maxDistance) continue;
      for (const { from, to, kind } of (direction === 'back' ? this.#into : this.#outOf)[before.id]) {
        if (!isDependence(kind)) continue;
        const id = direction === 'back' ? from : to;
        const dependence = weaker(before.dependence, kind);
        if (seen.has(`${id} ${dependence}`)) continue;
        seen.add(`${id} ${dependence}`);
        trails.push({ id, dependence, distance, before });
      }
    }
    return trails;
  }

  #isNamedColumn(id: number): boolean {
    return this.nodes[id].kind === 'column' && this.nodes[id].name !== '*';
  }

  /** The columns, first values and unknowns on the trails from a column. One that gives a value is listed only for that. */
  related(start: LineageNode, direction: 'back' | 'on', maxDistance?: number): Found[] {
    const trails = this.trails([start.id], direction, maxDistance).filter(({ id }) => id !== start.id);
    const values = new Set(trails.filter(({ dependence }) => dependence === 'value').map(({ id }) => id));
    return trails.flatMap((trail): Found[] => {
      const { id, dependence, distance } = trail;
      const node = this.nodes[id];
      if (node.kind === 'unknown')
        return [{ node, dependence: 'unknown', distance, via: this.#stepsOn(trail).slice(0, 1) }];
      const isColumn = this.#isNamedColumn(id) && (dependence === 'value' || !values.has(id));
      const isOrigin = direction === 'back' && dependence === 'value' && this.#isMadeFromNothing(node);
      if (!isColumn && !isOrigin) return [];
      const steps = this.#stepsOn(trail);
      return [{ node, dependence, distance, via: direction === 'back' ? steps : steps.toReversed() }];
    });
  }

  #isMadeFromNothing({ kind, id }: LineageNode): boolean {
    return kind === 'field' && this.#into[id].every((edge) => edge.kind === 'influence');
  }

  #described(found: readonly Found[]): Related[] {
    const related = found.map(({ node, ...rest }) => {
      const dataset = node.kind === 'column' ? usedOf(this.parentOf(node) as LineageNode) : undefined;
      return { name: node.name, dataset, ...rest };
    });
    return unique(related);
  }

  /** The steps from a trail's end back to the column before it. */
  #stepsOn(end: Trail): Place[] {
    const steps = new Set<LineageNode>();
    for (let at: Trail | undefined = end; at && (at === end || !this.#isNamedColumn(at.id)); at = at.before) {
      const step = this.parentOf(this.nodes[at.id]);
      if (step?.kind === 'step') steps.add(step);
    }
    return [...steps].map((step) => this.#placeOf(step));
  }
}
