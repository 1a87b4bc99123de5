import { constants } from 'node:buffer';
import { JsonParser, NEEDS_MORE, OPEN_ARRAY, OPEN_OBJECT, type Capture, type Shape } from './parser.js';
import type { PathStep } from './select.js';
import type { Json } from './value.js';

/** How to read a document so that only what some paths need is built. */
export interface ReadingPlan {
  /**
   * The keys that lead to the list that all paths loop over. If there is no such list, the whole document is one item.
   */
  loop: string[] | undefined;
  /** The rest of each path, starting at an item. */
  paths: PathStep[][];
  shape: Shape;
  /** Set if every path is only keys, and none is the start of another. An item is then the list of the values found. */
  capture?: Capture;
}

function captureOf(paths: PathStep[][], missing: Capture['missing']): Capture | undefined {
  const top: Capture = { keys: [], targets: [], missing };
  for (const [slot, path] of paths.entries()) {
    let within: Capture | number = top;
    for (const [i, step] of path.entries()) {
      if (step.kind !== 'keys' || step.keys.length > 1 || typeof within === 'number') return undefined;
      const { keys, targets }: Capture = within;
      if (!keys.includes(step.keys[0])) {
        keys.push(step.keys[0]);
        targets.push(i === path.length - 1 ? slot : { keys: [], targets: [], missing });
      }
      within = targets[keys.indexOf(step.keys[0])];
    }
    if (within !== slot) return undefined;
  }
  return top;
}

function shapeOf(paths: PathStep[][]): Shape {
  const tails = new Map<string, PathStep[][]>();
  for (const path of paths) {
    const start = path.findIndex(({ kind }) => kind !== 'indexes' && kind !== 'slice');
    const step = path[start] as PathStep | undefined;
    if (step?.kind !== 'keys') return undefined;
    for (const key of step.keys) tails.set(key, [...(tails.get(key) ?? []), path.slice(start + 1)]);
  }
  return { keys: [...tails.keys()], shapes: [...tails.values()].map(shapeOf) };
}

function loopOf(path: PathStep[]): string[] | undefined {
  const keys: string[] = [];
  for (const step of path) {
    if (step.kind !== 'keys' || step.keys.length > 1) return step.kind === 'all' ? keys : undefined;
    keys.push(step.keys[0]);
  }
  return undefined;
}

export function readingPlan(paths: PathStep[][], leafIsNull = true): ReadingPlan {
  if (paths.flat().some((step) => step.kind === 'filter' && step.usesRoot))
    return { loop: undefined, paths, shape: undefined };
  const loops = paths.map(loopOf);
  const loop = new Set(loops.map((keys) => JSON.stringify(keys))).size === 1 ? loops[0] : undefined;
  const tails = loop ? paths.map((path) => path.slice(loop.length + 1)) : paths;
  return {
    loop,
    paths: tails,
    shape: shapeOf(tails),
    capture: loop && captureOf(tails, leafIsNull ? null : undefined),
  };
}

/** Repeats an action of the parser until it returns true. If the text runs out, it yields for more and tries again. */
function* repeatUntil(parser: JsonParser, action: () => boolean): Generator<void, void> {
  const runsOut = (): boolean => {
    let start = parser.at;
    try {
      while (!action()) start = parser.at;
      return false;
    } catch (error) {
      if (error !== NEEDS_MORE) throw error;
      parser.at = start;
      return true;
    }
  };
  while (runsOut()) yield;
}

function* retrying<T>(parser: JsonParser, action: () => T): Generator<void, T> {
  let result: T | undefined;
  yield* repeatUntil(parser, () => {
    result = action();
    return true;
  });
  return result as T;
}

function readItem(parser: JsonParser, { capture, shape, paths }: ReadingPlan): Json {
  if (!capture) return parser.value(shape);
  const slots = new Array<Json>(paths.length);
  parser.capture(capture, slots);
  return slots;
}

/** Follows `keys` down to the list that the paths loop over, and gives each of its items to `take`. */
function* walk(parser: JsonParser, keys: string[], plan: ReadingPlan, take: (item: Json) => void): Generator<void> {
  const opener = yield* retrying(parser, () => parser.peek());
  if (opener !== OPEN_OBJECT && (opener !== OPEN_ARRAY || keys.length)) {
    yield* retrying(parser, () => parser.value(undefined, false));
    return;
  }
  parser.at++;
  if (!keys.length)
    return yield* repeatUntil(parser, () => {
      if (parser.closes(opener)) return true;
      if (opener === OPEN_OBJECT) parser.key();
      const item = readItem(parser, plan);
      parser.separator(opener);
      take(item);
      return false;
    });
  while (!(yield* retrying(parser, () => parser.closes(opener)))) {
    if ((yield* retrying(parser, () => parser.key())) === keys[0]) yield* walk(parser, keys.slice(1), plan, take);
    else yield* retrying(parser, () => parser.value(undefined, false));
    yield* retrying(parser, () => parser.separator(opener));
  }
}

function* readDocument(parser: JsonParser, plan: ReadingPlan, take: (item: Json) => void): Generator<void> {
  const first = parser.text.charCodeAt(0);
  if (first !== OPEN_OBJECT && first !== OPEN_ARRAY) yield* retrying(parser, () => parser.start());
  if (plan.loop) yield* walk(parser, plan.loop, plan, take);
  else take(yield* retrying(parser, () => readItem(parser, plan)));
  yield* retrying(parser, () => parser.end());
}

/** Gives a document's items to a collector, and yields the collector after each part of a long document. */
export async function* readItems<Collector extends { add: (item: Json) => void }>(
  texts: AsyncIterable<string> | Iterable<string>,
  plan: ReadingPlan,
  collector: Collector,
): AsyncGenerator<Collector> {
  const parser = new JsonParser();
  const reading = readDocument(parser, plan, collector.add);
  const waiting: string[] = [];
  let waitingLength = 0;
  for await (const text of texts) {
    // An unfinished item is read again from its start, so wait until the text has doubled. That keeps the time linear.
    if (plan.loop && waitingLength > parser.text.length - parser.at) {
      parser.refill(waiting.splice(0));
      waitingLength = 0;
      reading.next();
      yield collector;
    }
    waiting.push(text);
    waitingLength += text.length;
    if (waitingLength + parser.text.length - parser.at > constants.MAX_STRING_LENGTH)
      throw new Error(
        `${plan.loop ? 'A value' : 'The paths share no list to stream, and the document'} is over 512 MB.`,
      );
  }
  parser.refill(waiting);
  parser.isWhole = true;
  reading.next();
}
