import type { Layout } from '../values/layout.js';
import { sameName } from '../values/names.js';
import type { Row } from '../values/value.js';
import { HopReader } from './hop-reader.js';
import { Hop } from './hop.js';
import type { StepCopy } from './step-copy.js';

/** The rows of one input path of a Mapping step. */
export class InputPath {
  #stream: HopReader;

  /** `borrowed` are hops from steps that other paths name. Their rows are taken only if they have the same fields. */
  constructor(
    private readonly step: StepCopy,
    own: Hop[],
    private readonly borrowed: Hop[],
  ) {
    this.#stream = new HopReader(own, step);
  }

  get layout(): Layout {
    return this.#stream.layout;
  }

  async learnLayout(): Promise<void> {
    await this.#stream.learnLayout();
    if (!this.borrowed.length) return;
    const hops = [...this.#stream.hops];
    for (const hop of this.borrowed) {
      const other = new HopReader([hop], this.step);
      await other.learnLayout();
      if (other.layout.materialized().matches(this.layout.materialized())) hops.push(hop);
      else hop.abandon();
    }
    this.#stream = new HopReader(hops, this.step);
    await this.#stream.learnLayout();
  }

  [Symbol.asyncIterator](): AsyncIterator<Row[]> {
    return this.#stream[Symbol.asyncIterator]();
  }
}

/** Gives each path hops of its own, as Kettle does, so a step that feeds several paths copies or distributes its rows. */
export function inputPaths(step: StepCopy, sources: readonly string[]): InputPath[] {
  const { run, previousSteps } = step;
  const named = sources.map((source) => source && step.stream(source).hops[0].from.name);
  const unnamed = previousSteps.filter((name) => !named.includes(name));
  // A named step that distributes its rows would lose half of them to a path that has other steps.
  const copying = previousSteps.filter((name) => named.includes(name) && !run.copiesOf(name)[0].node.distributes);
  const paths = named.map((name) => {
    if (name) return { own: [name], borrowed: [] };
    return unnamed.length ? { own: unnamed, borrowed: copying } : { own: previousSteps, borrowed: [] };
  });

  const uses = paths.flatMap(({ own, borrowed }) => [...own, ...borrowed]);
  run.shared(`input paths of ${step.name}`, () => {
    for (const name of previousSteps) setRouteCount(step, name, uses.filter((each) => each === name).length);
  });

  const free = new Set(step.inputHops);
  const takeHops = (names: string[]): Hop[] =>
    names
      .flatMap((name) => run.copiesOf(name))
      .flatMap((writer) => {
        const hop = [...free].find(({ from }) => from === writer);
        return hop && free.delete(hop) ? [hop] : [];
      });
  const made = paths.map(({ own, borrowed }) => new InputPath(step, takeHops(own), takeHops(borrowed)));
  for (const hop of free) hop.abandon();
  return made;
}

/** Gives a previous step so many routes to the Mapping step. As in Kettle, they come after its other routes. */
function setRouteCount({ run, name }: StepCopy, source: string, count: number): void {
  for (const { facts, output } of run.copiesOf(source)) {
    // Rows that are sent to the step by its name take the first path alone.
    if (facts.targetSteps.includes(name) || sameName(facts.node.errorHandling?.target ?? '', name)) return;
    const place = output.routes.findIndex(({ target }) => target === name);
    const [route] = output.routes.splice(place, 1);
    if (count) output.routes.push(route);
    else for (const hop of route.hops) hop.to.inputHops.splice(hop.to.inputHops.indexOf(hop), 1);

    for (let made = 1; made < count; made++) {
      const hops = route.hops.map(({ from, to }) => new Hop(from, to, run.definition.rowSetSize));
      for (const hop of hops) hop.to.inputHops.push(hop);
      output.routes.push({ ...route, hops });
    }
  }
}
