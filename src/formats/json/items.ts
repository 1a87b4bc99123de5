import type { Capture, Shape } from './parser.js';
import type { PathStep } from './select.js';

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
