import { isRegExp } from 'node:util/types';
import { memoize } from '../../../values/memoize.js';
import { JavaObject, unwrap } from '../interop/java-object.js';
import type { Global } from './define.js';

const escapeOf = (code: number): string => `\\u${code.toString(16).padStart(4, '0')}`;

/** The ranges of all word characters, or of all others, for a character class. A script's patterns cannot use `\p`. */
const rangesOf = memoize((isWord: boolean): string => {
  const fits = (code: number): boolean => /[\p{L}\d_]/u.test(String.fromCharCode(code)) === isWord;
  let ranges = '';
  for (let code = 0; code <= 0xffff; code++) {
    if (!fits(code)) continue;
    const first = code;
    while (code < 0xffff && fits(code + 1)) code++;
    ranges += `${escapeOf(first)}-${escapeOf(code)}`;
  }
  return ranges;
});

function expanded(letter: string): string {
  const word = `[${rangesOf(true)}]`;
  if (letter === 'w') return word;
  if (letter === 'W') return `[^${rangesOf(true)}]`;
  const [whenAfterWord, otherwise] = letter === 'b' ? ['!', '='] : ['=', '!'];
  return `(?:(?<=${word})(?${whenAfterWord}${word})|(?<!${word})(?${otherwise}${word}))`;
}

/** Rewrites a pattern so that V8 reads it as Rhino does, where `\w` and `\b` know the letters of every alphabet. */
export const rhinoPattern = memoize((pattern: string): string =>
  pattern.replace(/\[(?:\\[^]|[^\\\]])*]|\\[^]/g, (part) => {
    if (part[0] !== '[') return /[wb]/i.test(part[1]) ? expanded(part[1]) : part;
    // A hyphen next to `\w` or `\W` is a literal hyphen.
    return part.replace(/(-?)\\([wW])(-?)|\\[^]/g, (escape, before: string, letter?: string, after?: string) =>
      letter ? `${before && '\\-'}${rangesOf(letter === 'w')}${after && '\\-'}` : escape,
    );
  }),
);

/** Converts the first argument of `RegExp`. */
export function patternFor(value: unknown): unknown {
  const plain = unwrap(value);
  return typeof plain === 'string' ? rhinoPattern(plain) : value;
}

/** The index of the flags argument, in the string methods that take one. */
export const flagsArgumentIndexes = new Map(Object.entries({ replace: 2, match: 1, search: 1 }));

/**
 * Calls a method with one argument more than is standard. For a string method, that argument holds the flags of a
 * pattern that is given as a string.
 */
export function callWithFlags(global: Global, target: unknown, name: string, values: unknown[]): unknown {
  const [pattern] = values;
  const isString = typeof unwrap(target) === 'string' && !(name === 'replace' && target instanceof JavaObject);
  if (isString && !isRegExp(pattern)) {
    const text = String(pattern);
    const source = name === 'replace' ? text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&') : rhinoPattern(text);
    values[0] = new global.RegExp(source, String(values[flagsArgumentIndexes.get(name) as number]));
  }
  return (target as Record<string, (...values: unknown[]) => unknown>)[name](...values);
}
