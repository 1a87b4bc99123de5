import type { Row, Value } from './value.js';

/**
 * A loop over one function per field calls them all from one call site, where V8 can inline none of them. In generated
 * code, each call has its own site. The generated source holds only numbers and our own names, never a user's text.
 */
export function unrolled<T>(functions: readonly unknown[], body: (names: string[]) => string, isShared = false): T {
  const names = functions.map((_, i) => `f${i}`);
  const source = `const [${names.join()}] = functions; return ${body(names)} // ${isShared ? '' : ++serial}`;
  // eslint-disable-next-line @typescript-eslint/no-implied-eval
  const make = sharedMakers.get(source) ?? (new Function('functions', source) as Maker);
  if (isShared && sharedMakers.size < MOST_SHARED) sharedMakers.set(source, make);
  return make(functions) as T;
}

type Maker = (functions: readonly unknown[]) => unknown;

/** A job may run the same steps thousands of times, each on a few rows. */
const sharedMakers = new Map<string, Maker>();
const MOST_SHARED = 500;

/** Makes each source unique. Otherwise V8 would share code and type feedback between functions with the same source. */
let serial = 0;

/** Generating code costs more than it saves on a few hundred rows, so it waits for this many calls. */
export const CALLS_BEFORE_UNROLLING = 200;

/** Shared code has been optimised already, so code of its own pays only after this many calls. */
export const CALLS_BEFORE_UNSHARING = 2000;

/** Makes a row of what each function gives. */
export function rowMaker<From>(makers: readonly ((from: From) => Value)[]): (from: From) => Row {
  let calls = 0;
  let make = (from: From): Row => {
    if (++calls === CALLS_BEFORE_UNROLLING)
      make = unrolled(makers, (names) => `(from) => [${names.map((name) => `${name}(from)`).join()}]`);
    return makers.map((maker) => maker(from));
  };
  return (from) => make(from);
}

/** Calls each function in turn with the same two arguments. */
export function inTurn<A, B = void>(actions: readonly ((a: A, b: B) => unknown)[]): (a: A, b: B) => void {
  let calls = 0;
  let act = (a: A, b: B): void => {
    if (++calls === CALLS_BEFORE_UNROLLING)
      act = unrolled(actions, (names) => `(a, b) => { ${names.map((name) => `${name}(a, b);`).join(' ')} }`);
    for (const action of actions) action(a, b);
  };
  return (a, b) => act(a, b);
}
