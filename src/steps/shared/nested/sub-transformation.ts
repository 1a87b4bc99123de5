import {
  childRun,
  defineStep,
  reference,
  Stopped,
  type ChildOptions,
  type RowWatcher,
  type Step,
  type StepDefinition,
  type TransformationRun,
} from '../../../sdk/index.js';
import { activeGraph, type StepNode, type TransformationDefinition } from '../../../document/transformation.js';
import { Layout } from '../../../values/layout.js';
import type { Row } from '../../../values/value.js';

export const transformationSetting = reference('transformation', { name: 'trans_name', directory: 'directory_path' });

/** Rows on their way into a step of the child. */
export interface Feed {
  into: StepNode;
  /** Not read before the child's rows move. */
  layout: Layout;
  batches: AsyncIterable<Row[]> | Iterable<Row[]>;
}

/** Takes what a step of the child puts out. */
export interface Tap {
  from: StepNode;
  /** Called before any rows, and also if there are none. */
  announce(layout: Layout): void;
  take(rows: Row[]): void;
}

export interface Plumbing extends Pick<ChildOptions, 'variables' | 'parameters' | 'isPart' | 'onReady'> {
  feeds: Feed[];
  taps: Tap[];
}

/** The step of that name among those that run. */
export function stepIn(definition: TransformationDefinition, name: string): StepNode {
  const found = activeGraph(definition).steps.find((step) => step.name.toLowerCase() === name.toLowerCase());
  if (!found) throw new Error(`No step "${name}" runs in ${definition.file}.`);
  return found;
}

/** A tap whose rows become the rows of `step`. */
export const tapInto = (step: Step, from: StepNode): Tap => ({
  from,
  announce: (layout) => step.announce(layout),
  take: (rows) => rows.forEach((row) => step.put(row)),
});

const feeder = (feed: Feed): StepDefinition =>
  defineStep({
    type: 'Dummy',
    summary: 'Puts out the rows of the enclosing transformation.',
    settings: {},
    layout: () => feed.layout,
    create: ({ step }) => ({
      async run() {
        for await (const rows of feed.batches) await step.send(rows);
      },
    }),
  });

/** A child of `step` whose rows stream in and out, each side holding the other back. */
export function connectChild(
  step: Step,
  definition: TransformationDefinition,
  { feeds, taps, ...inputs }: Plumbing,
): TransformationRun {
  const sources = feeds.map(({ into }, i): StepNode => ({
    ...into,
    name: `${step.name} (input ${i + 1})`,
    copies: '1',
    distributes: true,
    partitioning: undefined,
    errorHandling: undefined,
  }));
  const hops = feeds.map(({ into }, i) => ({
    from: sources[i].name,
    to: into.name,
    enabled: true,
    line: into.xml.line,
  }));
  const watcherOf = (tap: Tap): RowWatcher => ({
    onRows(rows, layout) {
      tap.announce(layout);
      tap.take(rows);
      step.dispatch();
    },
    ready() {
      if (step.run.sourcesStopped && !step.inputHops.length) child.stopSources();
      return step.deliver();
    },
  });
  const child = childRun(
    step.run,
    { ...definition, steps: [...definition.steps, ...sources], hops: [...definition.hops, ...hops] },
    {
      ...inputs,
      arguments: step.run.arguments,
      log: step.log,
      replacements: new Map(feeds.map((feed, i) => [sources[i].name, feeder(feed)])),
      watchers: taps.map((tap) => [tap.from.name, watcherOf(tap)]),
    },
  );
  child.onFinish(() => {
    for (const tap of taps) {
      const layout = child.copiesOf(tap.from.name).at(0)?.main.layout;
      if (layout) tap.announce(layout);
    }
  });
  return child;
}

export function failureOf({ definition, failure }: TransformationRun): string {
  const where = failure?.step === undefined ? '' : ` in its step "${failure.step}"`;
  return `The transformation ${definition.file} failed${where}: ${failure?.message ?? 'it ended with errors.'}`;
}

/** Runs a connected child to its end. If it fails, so does `step`. */
export async function runAsPart(step: Step, child: TransformationRun, isWanted = (): boolean => true): Promise<void> {
  const fail = (): unknown => isWanted() && step.run.fail(step, new Error(failureOf(child)));
  // At once, since the child cannot end while its input waits for a row of the parent's.
  child.signal.addEventListener('abort', () => child.state === 'failed' && !step.signal.aborted && fail());
  const { ok } = await child.execute();
  if (!ok && !step.signal.aborted) fail();
  if (step.signal.aborted) throw new Stopped();
}

/** Throws unless all of a child's steps can start. They are closed again before any row moves. */
export async function requireStartable(
  step: Step,
  definition: TransformationDefinition,
  { variables, parameters }: Pick<Plumbing, 'variables' | 'parameters'>,
): Promise<void> {
  const onReady = (): Promise<void> => Promise.resolve(child.stop());
  const child = childRun(step.run, { ...definition, logTables: [] }, { variables, parameters, log: step.log, onReady });
  await child.execute();
  if (child.failure) throw new Error(failureOf(child));
}

export interface Part {
  child: TransformationRun;
  /** Lets the child's rows move, given the layout of each feed, and ends with the child. */
  run(layouts: Layout[]): Promise<void>;
}

/** Starts a child's steps along with the parent's, so that no row of either moves unless all of them can start. */
export async function startPart(
  step: Step,
  definition: TransformationDefinition,
  plumbing: Omit<Plumbing, 'feeds'> & { feeds: Omit<Feed, 'layout'>[] },
): Promise<Part> {
  const feeds = plumbing.feeds.map((feed) => ({ ...feed, layout: Layout.empty }));
  let [becomeReady, release]: (() => void)[] = [];
  const ready = new Promise<void>((resolve) => (becomeReady = resolve));
  const released = new Promise<void>((resolve) => (release = resolve));
  const onReady = (): Promise<void> => (becomeReady(), released);
  const child = connectChild(step, definition, { ...plumbing, feeds, isPart: true, onReady });
  let isWanted = true;
  const ended = runAsPart(step, child, () => isWanted);
  const over = ended.catch(() => undefined);
  step.onClose(() => {
    // The step can end without having run its child.
    isWanted = false;
    if (!child.hasStarted) child.stop();
    release();
    return over;
  });
  await Promise.race([ready, ended]);
  return {
    child,
    run(layouts) {
      feeds.forEach((feed, i) => (feed.layout = layouts[i]));
      release();
      return ended;
    },
  };
}
