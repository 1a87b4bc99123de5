import { constants } from 'node:buffer';
import { JsonParser, NEEDS_MORE, OPEN_ARRAY, OPEN_OBJECT, type Capture, type Shape } from './parser.js';
import type { PathStep } from './select.js';
import type { Json } from './value.js';

/** How to read a document for some paths. */
export interface ReadingPlan {
  /** The keys that lead to the list that all paths loop over. Without them, the one item is the whole document. */
  loop: string[] | undefined;
  /** Each path from an item on. */
  paths: PathStep[][];
  shape: Shape;
  /** Set where each path is a run of keys of its own from an item. An item is then the list of what they find. */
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

/** Repeats a move of the parser until it says that it is done. Yields, to be given more text, wherever that runs out. */
function* until(parser: JsonParser, move: () => boolean): Generator<void, void> {
  const runsOut = (): boolean => {
    let start = parser.at;
    try {
      while (!move()) start = parser.at;
      return false;
    } catch (error) {
      if (error !== NEEDS_MORE) throw error;
      parser.at = start;
      return true;
    }
  };
  while (runsOut()) yield;
}

function* once<T>(parser: JsonParser, move: () => T): Generator<void, T> {
  let result: T | undefined;
  yield* until(parser, () => ((result = move()), true));
  return result as T;
}

function readItem(parser: JsonParser, { capture, shape, paths }: ReadingPlan): Json {
  if (!capture) return parser.value(shape);
  const slots = new Array<Json>(paths.length);
  parser.capture(capture, slots);
  return slots;
}

function* walk(parser: JsonParser, keys: string[], plan: ReadingPlan, take: (item: Json) => void): Generator<void> {
  const opener = yield* once(parser, () => parser.peek());
  if (opener !== OPEN_OBJECT && (opener !== OPEN_ARRAY || keys.length)) {
    yield* once(parser, () => parser.value(undefined, false));
    return;
  }
  parser.at++;
  if (!keys.length)
    return yield* until(parser, () => {
      if (parser.closes(opener)) return true;
      if (opener === OPEN_OBJECT) parser.key();
      const item = readItem(parser, plan);
      parser.separator(opener);
      take(item);
      return false;
    });
  while (!(yield* once(parser, () => parser.closes(opener)))) {
    if ((yield* once(parser, () => parser.key())) === keys[0]) yield* walk(parser, keys.slice(1), plan, take);
    else yield* once(parser, () => parser.value(undefined, false));
    yield* once(parser, () => parser.separator(opener));
  }
}

function* readDocument(parser: JsonParser, plan: ReadingPlan, take: (item: Json) => void): Generator<void> {
  const first = parser.text.charCodeAt(0);
  if (first !== OPEN_OBJECT && first !== OPEN_ARRAY) yield* once(parser, () => parser.start());
  if (plan.loop) yield* walk(parser, plan.loop, plan, take);
  else take(yield* once(parser, () => readItem(parser, plan)));
  yield* once(parser, () => parser.end());
}

/** Gives a document's items to a collector, and yields that between the parts of a long one. */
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
    // An unfinished item is read again from its start, so its text must double first.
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
