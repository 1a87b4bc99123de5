import type { Row, Value } from './value.js';

/**
 * A loop over one function per field calls them all from one place, where V8 can specialise none. Written out, each call
 * has a place of its own. The generated source holds nothing but numbers and names of ours.
 */
export function unrolled<T>(functions: readonly unknown[], body: (names: string[]) => string, isShared = false): T {
  const names = functions.map((_, i) => `f${i}`);
  const source = `const [${names.join()}] = functions; return ${body(names)} // ${isShared ? '' : ++serial}`;
  // eslint-disable-next-line @typescript-eslint/no-implied-eval
  return (new Function('functions', source) as (functions: readonly unknown[]) => T)(functions);
}

/** Keeps V8 from sharing code, and so what it has learnt, between two of these that read alike. */
let serial = 0;

/** Writing out costs more than a few hundred rows save, so it is put off until then. */
export const CALLS_BEFORE_UNROLLING = 200;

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
