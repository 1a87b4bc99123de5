import { connect, InputStream, type Hop, type Step } from '../../../sdk/index.js';
import type { Row } from '../../../values/value.js';
import { previousSteps } from '../rows/streams.js';

/** The rows of one input path of a Mapping step. */
export class InputPath {
  stream: InputStream;

  /** `borrowed` are hops from steps that other paths name. Their rows are taken only if they have the same fields. */
  constructor(
    private readonly step: Step,
    own: Hop[],
    private readonly borrowed: Hop[],
  ) {
    this.stream = new InputStream(own, step);
  }

  async learnLayout(): Promise<void> {
    await this.stream.learnLayout();
    if (!this.borrowed.length) return;
    const hops = [...this.stream.hops];
    for (const hop of this.borrowed) {
      const other = new InputStream([hop], this.step);
      await other.learnLayout();
      if (other.layout.materialized().matches(this.stream.layout.materialized())) hops.push(hop);
      else hop.abandon();
    }
    this.stream = new InputStream(hops, this.step);
    await this.stream.learnLayout();
  }

  [Symbol.asyncIterator](): AsyncIterator<Row[]> {
    return this.stream[Symbol.asyncIterator]();
  }
}

/**
 * Gives each path hops of its own, as Kettle does, so a step that feeds several paths copies or deals its rows to them.
 * `sources` has the step that each path names, or '' for all previous steps. It must be called before any row moves.
 */
export function inputPaths(step: Step, sources: readonly string[]): InputPath[] {
  const named = sources.map((source) => source && step.stream(source).hops[0].from.name);
  const previous = previousSteps(step);
  const unnamed = previous.filter((name) => !named.includes(name));
  // A named step that deals its rows would lose half of them to a path that has other steps.
  const copying = previous.filter((name) => named.includes(name) && !step.run.copiesOf(name)[0].node.distributes);
  const paths = named.map((name) => {
    if (name) return { own: [name], borrowed: [] };
    return unnamed.length ? { own: unnamed, borrowed: copying } : { own: previous, borrowed: [] };
  });
  const uses = paths.flatMap(({ own, borrowed }) => [...own, ...borrowed]);
  step.run.shared(`input paths of ${step.name}`, () => {
    for (const name of previous) rewire(step, name, uses.filter((each) => each === name).length);
  });
  const free = new Set(step.inputHops);
  const takeHops = (names: string[]): Hop[] =>
    names
      .flatMap((name) => step.run.copiesOf(name))
      .flatMap((writer) => {
        const hop = [...free].find(({ from }) => from === writer);
        return hop && free.delete(hop) ? [hop] : [];
      });
  const made = paths.map(({ own, borrowed }) => new InputPath(step, takeHops(own), takeHops(borrowed)));
  for (const hop of free) hop.abandon();
  return made;
}

/** Makes the ways from a previous step to the Mapping step so many. As in Kettle, they come after its other hops. */
function rewire({ run, name }: Step, source: string, count: number): void {
  const [writers, readers] = [run.copiesOf(source), run.copiesOf(name)];
  const [{ targetSteps, node }] = writers;
  // Rows that are sent to the step by its name take the first path alone.
  if (targetSteps.includes(name) || node.errorHandling?.target.toLowerCase() === name.toLowerCase()) return;
  for (const { routes } of writers) {
    const route = routes.splice(
      routes.findIndex(({ target }) => target === name),
      1,
    );
    if (count) routes.push(...route);
  }
  for (const { inputHops } of count ? [] : readers)
    inputHops.splice(0, Infinity, ...inputHops.filter(({ from }) => from.name !== source));
  for (let made = 1; made < count; made++) connect(writers, readers, run.definition.rowSetSize);
}
