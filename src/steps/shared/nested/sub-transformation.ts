import { activeGraph, type StepNode, type TransformationDefinition } from '../../../document/transformation.js';
import {
  reference,
  Stopped,
  type ChildOptions,
  type Feed,
  type RowWatcher,
  type Step,
  type Transformation,
} from '../../../sdk/index.js';
import { Layout } from '../../../values/layout.js';
import { sameName } from '../../../values/names.js';
import type { Row } from '../../../values/value.js';

export const transformationSetting = reference(
  'transformation',
  { name: 'trans_name', directory: 'directory_path' },
  { label: 'Transformation' },
);

/** A feed gets its name from the step that it comes from. */
type UnnamedFeed = Omit<Feed, 'name'>;

/** Takes what a step of the child puts out. */
export interface Tap {
  from: StepNode;
  /** It is called before any rows, and also if there are none. */
  announce(layout: Layout): void;
  take(rows: Row[]): void;
}

export interface ChildLinks extends Pick<
  ChildOptions,
  'variables' | 'parameters' | 'isPart' | 'passesThrough' | 'onReady'
> {
  feeds: UnnamedFeed[];
  taps: Tap[];
}

/** The step of that name among those that run. */
export function stepIn(definition: TransformationDefinition, name: string): StepNode {
  const found = activeGraph(definition).steps.find((step) => sameName(step.name, name));
  if (!found) throw new Error(`No step "${name}" runs in ${definition.file}.`);
  return found;
}

/** A tap whose rows become the rows of `step`. */
export const tapInto = (step: Step, from: StepNode): Tap => ({
  from,
  announce: (layout) => step.announce(layout),
  take: (rows) => rows.forEach((row) => step.put(row)),
});

/** Makes a child of `step` whose rows stream in and out. Each side holds the other back. */
export function connectChild(
  step: Step,
  definition: TransformationDefinition,
  { feeds, taps, ...inputs }: ChildLinks,
): Transformation {
  const watcherOf = (tap: Tap): RowWatcher => ({
    onRows(rows, layout) {
      tap.announce(layout);
      tap.take(rows);
      step.dispatch();
    },
    ready() {
      if (step.run.sourcesStopped && !step.previousSteps.length) child.stopSources();
      return step.deliver();
    },
  });
  const child = step.child(definition, {
    ...inputs,
    arguments: step.run.arguments,
    log: step.log,
    feeds: feeds.map((feed, i) => Object.assign(feed, { name: `${step.name} (input ${i + 1})` })),
    watchers: taps.map((tap) => [tap.from.name, watcherOf(tap)]),
  });
  child.onFinish(() => {
    for (const tap of taps) {
      const layout = child.copiesOf(tap.from.name).at(0)?.outputLayout;
      if (layout) tap.announce(layout);
    }
  });
  return child;
}

export function failureOf({ definition, failure }: Transformation): string {
  const where = failure?.step === undefined ? '' : ` in its step "${failure.step}"`;
  return `The transformation ${definition.file} failed${where}: ${failure?.message ?? 'it ended with errors.'}`;
}

/** Runs a connected child to its end. If it fails, so does `step`. */
export async function runAsPart(step: Step, child: Transformation, isWanted = (): boolean => true): Promise<void> {
  const fail = (): unknown => isWanted() && step.fail(new Error(failureOf(child)));
  // The step fails at once, since the child cannot end while its input waits for a row of the parent's.
  child.signal.addEventListener('abort', () => child.state === 'failed' && !step.signal.aborted && fail());
  const { ok } = await child.execute();
  if (!ok && !step.signal.aborted) fail();
  if (step.signal.aborted) throw new Stopped();
}

/** Throws unless all of a child's steps can start. They are closed again before any row moves. */
export async function requireStartable(
  step: Step,
  definition: TransformationDefinition,
  { variables, parameters }: Pick<ChildLinks, 'variables' | 'parameters'>,
): Promise<void> {
  const onReady = (): Promise<void> => Promise.resolve(child.stop());
  const child = step.child({ ...definition, logTables: [] }, { variables, parameters, log: step.log, onReady });
  await child.execute();
  if (child.failure) throw new Error(failureOf(child));
}

export interface Part {
  child: Transformation;
  /** Lets the child's rows move, given the layout of each feed, and ends with the child. */
  run(layouts: Layout[]): Promise<void>;
}

/** A wait that other code ends. */
function latch(): { opened: Promise<void>; open: () => void } {
  let open = (): void => undefined;
  const opened = new Promise<void>((resolve) => (open = resolve));
  return { opened, open };
}

/** Starts a child's steps along with the parent's, so that no row of either moves unless all of them can start. */
export async function startPart(
  step: Step,
  definition: TransformationDefinition,
  links: Omit<ChildLinks, 'feeds'> & { feeds: Omit<UnnamedFeed, 'layout'>[] },
): Promise<Part> {
  const feeds = links.feeds.map((feed) => ({ ...feed, layout: Layout.empty }));
  const ready = latch();
  const released = latch();
  function onReady(): Promise<void> {
    ready.open();
    return released.opened;
  }
  const child = connectChild(step, definition, { ...links, feeds, isPart: true, onReady });

  let isWanted = true;
  const ended = runAsPart(step, child, () => isWanted);
  const over = ended.catch(() => undefined);
  step.onClose(() => {
    // The step can end without having run its child.
    isWanted = false;
    if (!child.hasStarted) child.stop();
    released.open();
    return over;
  });

  await Promise.race([ready.opened, ended]);
  return {
    child,
    run(layouts) {
      for (const [i, feed] of feeds.entries()) feed.layout = layouts[i];
      released.open();
      return ended;
    },
  };
}
