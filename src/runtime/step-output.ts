import type { Route } from '../planner/planned-step.js';
import type { Counters } from '../sdk/result.js';
import type { Layout } from '../values/layout.js';
import { sameName } from '../values/names.js';
import { platform } from '../values/platform.js';
import { router, type Destination, type Router } from './router.js';
import { RowBuffer } from './row-buffer.js';

const ALLOWS_NO_NAME = 'KETTLE_ALLOW_EMPTY_FIELD_NAMES_AND_TYPES';

/** The place of the first field without a name, or -1. */
export const unnamedIndex = ({ names }: Layout): number => names.findIndex((name) => !name.trim());

export function requireNames(layout: Layout): void {
  const index = unnamedIndex(layout);
  if (index >= 0 && platform.property(ALLOWS_NO_NAME).toLowerCase() !== 'true')
    throw new Error(`Field ${index + 1} of the output has no name. Name it, or set ${ALLOWS_NO_NAME} to true.`);
}

/** The rows that a step copy puts out, and their ways to the next steps. Every thread routes and counts through this. */
export class StepOutput<Hop extends Destination> {
  readonly routes: Route<Hop>[] = [];
  readonly main = new RowBuffer();
  readonly errors = new RowBuffer();
  /** The outlets that lead to one next step alone, by its name. */
  readonly targets = new Map<string, RowBuffer>();
  readonly #routers = new Map<RowBuffer, Router>();

  constructor(
    private readonly counters: Counters,
    private readonly distributes: boolean,
  ) {}

  /** The route to a next step, whose name may be in another case. */
  routeTo(stepName: string): Route<Hop> | undefined {
    const { routes } = this;
    return routes.find(({ target }) => target === stepName) ?? routes.find(({ target }) => sameName(target, stepName));
  }

  target(stepName: string): RowBuffer {
    const known = this.targets.get(stepName);
    if (known) return known;
    const name = this.routeTo(stepName)?.target;
    if (name === undefined) throw new Error(`No enabled hop leads to the step "${stepName}".`);
    const outlet = this.targets.get(name) ?? new RowBuffer();
    outlet.watched = this.main.watched;
    this.targets.set(name, outlet);
    return outlet;
  }

  /** The routes that an outlet's rows take. */
  routesOf(outlet: object): Route<Hop>[] {
    if (outlet === this.main) return this.routes.filter(({ isErrorHop }) => !isErrorHop);
    if (outlet === this.errors) return this.routes.filter(({ isErrorHop }) => isErrorHop);
    return this.routes.filter(({ target }) => this.targets.get(target) === outlet);
  }

  /** Tells an outlet's next steps its layout, except for some that get a layout of their own. */
  announce(outlet: RowBuffer, layout: Layout, except: readonly string[] = []): void {
    outlet.layout ??= layout;
    for (const { target, hops } of this.routesOf(outlet)) {
      if (!except.includes(target)) for (const hop of hops) hop.announce(layout);
    }
  }

  /** Hands on the rows that were put, without waiting. */
  dispatch(): void {
    this.counters.written += this.#route(this.main);
    for (const outlet of this.targets.values()) this.counters.written += this.#route(outlet);
    this.#route(this.errors);
  }

  #route(outlet: RowBuffer): number {
    const rows = outlet.take();
    if (!rows.length) return 0;
    return (this.#routers.get(outlet) ?? this.#newRouter(outlet))(rows);
  }

  #newRouter(outlet: RowBuffer): Router {
    const layout = outlet.layout ?? this.main.layout;
    if (!layout) throw new Error('The step put out rows before it announced their layout.');
    if (outlet === this.main) requireNames(layout);
    const distributes = outlet === this.main ? this.distributes : !outlet.copiesRows;
    const made = router(this.routesOf(outlet), distributes, layout);
    this.#routers.set(outlet, made);
    return made;
  }
}
